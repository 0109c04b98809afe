// The server draws every page. This file sends changes to the API, and swaps in parts of the page that changed.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

function notice(text, tone, undoPath) {
  const line = Object.assign(document.createElement("p"), { className: `banner ${tone}`, textContent: `${text} ` });
  if (undoPath) {
    all("#notices [data-api]").forEach((old) => old.parentNode.remove());
    const undo = Object.assign(document.createElement("button"), { textContent: "Undo (u)" });
    Object.assign(undo.dataset, { api: undoPath, key: "u" });
    line.append(undo);
  }
  line.addEventListener("click", () => setTimeout(() => line.remove()));
  document.getElementById("notices").append(line);
  if (tone !== "bad") setTimeout(() => line.remove(), 8000);
  return line;
}

async function call(path, options) {
  try {
    const response = await fetch(`/api/v1/${path}`, options);
    const answer = await response.json();
    if (response.ok) return answer;
    notice(answer.error, "bad");
  } catch {
    notice("The daemon did not answer, so nothing was saved. Try again.", "bad");
  }
}

const drawn = new Map(all("[data-live]").map((part) => [part.id, part.innerHTML]));
let latest = 0;

const isInUse = (part) => part.querySelector("dialog[open]") || all("input", part).some((each) => each === document.activeElement);

async function refresh(isOwnChange) {
  const turn = ++latest;
  const response = await fetch(location.href).catch(() => null);
  if (response?.redirected) return location.reload();
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn !== latest && !isOwnChange) return;
  for (const part of all("[data-live]")) {
    const next = fresh.getElementById(part.id);
    // A doubt must not move away from under the key that is about to settle it.
    const mustStay = isInUse(part) || (part.dataset.live === "own" && part.querySelector(".doubt"));
    if (!next || next.innerHTML === drawn.get(part.id) || (mustStay && !isOwnChange)) continue;
    drawn.set(part.id, next.innerHTML);
    const focused = part.contains(document.activeElement) && document.activeElement.id;
    part.replaceChildren(...next.childNodes);
    if (focused) document.getElementById(focused)?.focus();
  }
}

let isSending = false;

async function send(element, fields = {}) {
  if (isSending) return;
  isSending = true;
  const { api, method = "POST", body = "{}" } = element.dataset;
  const answer = await call(api, { method, body: JSON.stringify({ ...JSON.parse(body), ...fields }) });
  if (answer) element.closest("dialog")?.close();
  if (answer && api.endsWith("/join")) location.href = `/documents/${answer.id}`;
  if (answer && api.endsWith("/settle") && location.pathname === "/review") notice("Settled.", "good", api.replace(/pages.*/, "undo"));
  if (answer || !element.closest("dialog")) await refresh(true);
  isSending = false;
}

async function upload(files) {
  for (const file of [...files]) {
    const line = notice(`Uploading ${file.name}…`, "");
    const answer = await call(`documents?name=${encodeURIComponent(file.name)}`, { method: "POST", body: file });
    line.remove();
    if (answer) notice(`${file.name} is stored as document ${answer.id}.`, "good");
  }
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.dataset.api) send(button);
  if (button?.dataset.opens) document.getElementById(button.dataset.opens).showModal();
});

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api || event.submitter?.formMethod === "dialog") return;
  event.preventDefault();
  send(event.target, Object.fromEntries(new FormData(event.target)));
});

document.addEventListener("change", async ({ target }) => {
  if (target.type === "file") {
    await upload(target.files);
    target.value = "";
  } else if (target.form?.hasAttribute("data-submit-on-change") && !(target.type === "date" && target.value.startsWith("0"))) {
    target.form.submit();
  }
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.closest("input, select, textarea, dialog")) return;
  const element = all("[data-key]").find((each) => each.dataset.key === event.key);
  if (!element) return;
  event.preventDefault();
  if (element.matches("input")) element.select();
  else element.click();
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
    if (events.readyState === EventSource.CLOSED) setTimeout(() => (refresh(false), listen()), 3000);
  };
  events.addEventListener("documents", refreshSoon);
  if (document.querySelector("[data-live=status]")) events.addEventListener("status", refreshSoon);
}

document.addEventListener("visibilitychange", listen);
listen();
document.querySelector("rect.hit")?.closest(".scan").querySelector("img").decode()
  .then(() => document.querySelector("rect.hit").scrollIntoView({ block: "center" }));
