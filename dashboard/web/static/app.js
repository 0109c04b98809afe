// The server draws every page. This file sends changes to the API, and swaps in parts of the page that changed.

import { all, call, notice } from "./common.js";
import { upload } from "./upload.js";

const drawn = new Map(all("[data-live]").map((part) => [part.id, part.innerHTML]));
let latest = 0;

const isInUse = (part) => part.querySelector("dialog[open]") || part.querySelector("[data-select]:checked") || all("input", part).includes(document.activeElement);

async function refresh(isOwnChange) {
  const turn = ++latest;
  const response = await fetch(location.href).catch(() => null);
  if (response?.redirected) return location.reload();
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn !== latest && !isOwnChange) return;
  for (const part of all("[data-live]")) {
    const next = fresh.getElementById(part.id);
    // A question must not move away from under the key that is about to settle it.
    const mustStay = isInUse(part) || (part.dataset.live === "own" && part.querySelector("[data-holds-still]"));
    if (!next || (!isOwnChange && (mustStay || next.innerHTML === drawn.get(part.id)))) continue;
    drawn.set(part.id, next.innerHTML);
    const focused = part.contains(document.activeElement) && document.activeElement.id;
    part.replaceChildren(...next.childNodes);
    if (focused) document.getElementById(focused)?.focus();
  }
  showSelection();
}

// In the order of ticking. Boxes that the browser ticked, as after Back, come first and in the order of arrival.
let ticks = 0;
const tickedBoxes = () => all("[data-select]:checked").sort((a, b) => (a.tick ?? 0) - (b.tick ?? 0) || a.dataset.select - b.dataset.select);
const selected = () => tickedBoxes().map((box) => Number(box.dataset.select));
const versionOf = (element) => Number(element.dataset.version);

// What the screen showed of the documents that a change is for.
function basisOf(element) {
  const { api } = element.dataset;
  if ("selection" in element.dataset) {
    return { ids: selected(), based_on: Object.fromEntries(tickedBoxes().map((box) => [box.dataset.select, versionOf(box)])) };
  }
  const shown = document.querySelector("[data-document]");
  if (!shown || !`${api}/`.startsWith(`${shown.dataset.document}/`) || /\/(text|word)$/.test(api)) return {};
  return { [api.includes("/pages/") ? "based_on_document" : "based_on"]: versionOf(shown) };
}

function showSelection() {
  const bar = document.getElementById("selection");
  if (!bar) return;
  bar.hidden = !selected().length;
  bar.querySelector("strong").textContent = `${selected().length} selected`;
}

// Only what was changed is sent, so that the rest stays Scanward's to find.
function fieldsOf(form) {
  const isDetails = form.dataset.method === "PATCH";
  const inputs = all("input[name], textarea", form).filter((each) => !isDetails || each.value !== each.defaultValue);
  const valueOf = (input) => ("list" in input.dataset ? input.value.split(",") : input.value);
  return Object.fromEntries(inputs.map((input) => [input.name, valueOf(input)]));
}

// A stale editor keeps what was typed. Saving once more puts it over the newer text.
async function showProblem(form, { error, status }) {
  const line = form.querySelector("[data-problem]");
  line.hidden = false;
  line.textContent = error;
  if (status === 409 && form.dataset.method === "PATCH") {
    for (const each of [...tickedBoxes(), ...all("[data-document]")]) {
      each.dataset.version = (await call(`${each.dataset.document ?? `documents/${each.dataset.select}`}?pages=none`))?.version;
    }
    line.textContent = "This has changed since you opened it. What you typed is still here; save again to put it over the newer details.";
  }
  if (status !== 409 || !form.dataset.api.endsWith("/text")) return;
  const page = await call(form.dataset.api.replace(/\/text$/, ""));
  form.dataset.body = JSON.stringify({ based_on: page.version });
  line.textContent = "This page has changed since you opened it. Your text is still here; save again to replace the newer one.";
}

// A second tap or key that comes this soon after the next doubt appears was meant for the last one.
const TIME_TO_SEE = 350;
let shownAt = 0;
let inHand = null;

async function send(element, fields = {}) {
  const { api, method = "POST", body = "{}", then } = element.dataset;
  const settles = "settles" in element.dataset;
  if (inHand || (settles && element.matches("button") && performance.now() - shownAt < TIME_TO_SEE)) return;
  const inDialog = element.closest("dialog");
  inHand = (async () => {
    const request = { method, body: JSON.stringify({ ...JSON.parse(body), ...basisOf(element), ...fields }) };
    const answer = await call(api, request, inDialog && ((problem) => showProblem(element, problem)));
    if (!answer && inDialog) return;
    inDialog?.close();
    if (answer && (then || /\/(join|merge)$/.test(api))) return void (location.href = then ?? `/documents/${answer.id}`);
    if (answer && api.endsWith("/replace") && !location.pathname.startsWith("/review")) return void (location.href = `/documents/${answer.id}`);
    if (answer?.undone) notice(`Undid ${answer.undone}.`, "good");
    if (answer && location.pathname.startsWith("/review") && (settles || method === "PATCH")) {
      const text = fields.text ?? JSON.parse(body).text;
      notice(text === undefined ? "Saved." : `Settled as “${text}”.`, "good", `${api.match(/^documents\/\d+/)}/undo`);
    }
    await refresh(true);
    if (settles) shownAt = performance.now();
  })();
  await inHand.finally(() => (inHand = null));
}

async function sendForEach(action) {
  const ids = selected();
  for (const box of tickedBoxes()) {
    const request = { method: action ? "POST" : "DELETE", body: JSON.stringify({ based_on: versionOf(box) }) };
    const answer = await call(`documents/${box.dataset.select}${action && `/${action}`}`, request);
    for (const { file, documents } of answer?.kept ?? []) {
      const others = documents.filter((id) => !ids.includes(id));
      if (others.length) notice(`A copy of document ${answer.id} stays in ${file} until document ${others.join(", ")} is purged too.`, "bad");
    }
  }
  await refresh(true);
}

function open(dialog) {
  all("dialog[open]").forEach((other) => other.close());
  if (dialog.matches(".beside")) dialog.show();
  else dialog.showModal();
}

function editWord(at) {
  const dialog = document.getElementById("word");
  const { start, end, text } = document.querySelector(`g[data-word="${at}"]`).dataset;
  if (!dialog || document.getElementById("editor").open) return;
  all("[data-word]").forEach((each) => each.classList.toggle("chosen", each.dataset.word === at));
  const form = dialog.querySelector("form");
  form.dataset.body = JSON.stringify({ ...JSON.parse(form.dataset.body), start: Number(start), end: Number(end) });
  dialog.show();
  form.elements.text.value = text;
  form.elements.text.select();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button, g[data-api]");
  const word = target.closest("[data-word]");
  if (word && getSelection().isCollapsed) editWord(word.dataset.word);
  if (!button) return;
  if (button.dataset.api) send(button);
  if (button.dataset.opens) open(document.getElementById(button.dataset.opens));
  if ("each" in button.dataset) sendForEach(button.dataset.each);
  if ("cancels" in button.dataset) button.closest("dialog").close();
  if ("zoom" in button.dataset) button.parentNode.classList.toggle("zoomed");
});

// However a dialog is closed, what was typed into it is gone.
document.addEventListener("close", ({ target }) => {
  target.querySelector("form").reset();
  target.querySelector("[data-problem]").hidden = true;
  all(".chosen").forEach((each) => each.classList.remove("chosen"));
  refreshSoon();
}, true);

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api) return;
  event.preventDefault();
  send(event.target, fieldsOf(event.target));
});

document.addEventListener("change", async ({ target }) => {
  if (target.dataset.select) target.tick = ++ticks;
  if (target.type === "file") {
    await upload(target.files);
    target.value = "";
  } else if (target.form?.hasAttribute("data-submit-on-change")) {
    target.form.submit();
  }
  showSelection();
});

// After Back, a browser would show the controls as they were left, not as this list has them.
addEventListener("pageshow", () => all("[data-submit-on-change], [role=search]").forEach((form) => form.reset()));

document.addEventListener("keydown", async (event) => {
  if (event.key === "Escape") {
    event.target.closest("dialog.beside")?.close();
    if (!event.target.closest("dialog")) event.target.blur();
  }
  const isTyping = event.target.closest("input:not([type=checkbox]), select, textarea, dialog");
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isTyping) return;
  const find = () => all("[data-key]").find((each) => each.dataset.key === event.key);
  const settles = "settles" in (find()?.dataset ?? {});
  if (find()) event.preventDefault();
  // Other keys wait for the answer. One that settles would settle a doubt that nobody has seen.
  if (inHand && settles) return;
  if (inHand) await inHand.then(() => new Promise(setTimeout));
  const element = find();
  if (element?.matches("input")) element.select();
  else element?.click();
});

for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", kind === "dragover");
    if (kind === "drop") upload(event.dataTransfer.files);
  });
}

let events, pending;

function refreshSoon() {
  pending ??= setTimeout(() => ((pending = null), refresh(false)), 600);
}

// A browser allows only a few connections to one host, so a hidden tab gives its own up.
function listen() {
  events?.close();
  if (document.hidden) return;
  const offline = document.getElementById("offline");
  events = new EventSource("/api/v1/events");
  events.onopen = () => ((offline.hidden = true), refreshSoon());
  events.onerror = () => {
    offline.hidden = false;
    refresh(false); // after a sign-out, this leads to the login page
    if (events.readyState === EventSource.CLOSED) setTimeout(() => (refresh(false), listen()), 3000);
  };
  events.addEventListener("documents", refreshSoon);
  if (document.querySelector("[data-live=status]")) events.addEventListener("status", refreshSoon);
}

// A hidden window has no stream that a sign-out could end, so the login page tells it.
new BroadcastChannel("signed-out").onmessage = () => refresh(false);
document.addEventListener("visibilitychange", listen);
listen();
document.querySelector("rect.hit")?.closest(".scan").querySelector("img").decode()
  .then(() => document.querySelector("rect.hit").scrollIntoView({ block: "center" }));
