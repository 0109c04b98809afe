// The server draws every page. This file sends the owner's changes to the API.

import { all, call, counted, notice } from "./common.js";
import { close, closeDialogs, fieldsOf, showProblem } from "./dialogs.js";
import { refresh } from "./live.js";
import { clearSelection, forgetVersions, selection } from "./selection.js";
import "./upload.js";

// In milliseconds. A second tap or key that comes this soon after the next question appears was meant for the last one.
const TIME_TO_SEE = 350;
// A double click's second half comes within this time of a change that its first half made.
const DOUBLE_CLICK = 1000;

let shownAt = 0, sentAt = -DOUBLE_CLICK, inHand = null;

// What the screen showed of the documents that a change is for.
function basisOf(element) {
  const { api } = element.dataset;
  if ("selection" in element.dataset) return selection();
  const shown = document.querySelector("[data-document]");
  if (!shown || element.dataset.basis === "none" || !`${api}/`.startsWith(`${shown.dataset.document}/`) || /\/(text|word)$/.test(api)) return {};
  return { [api.includes("/pages/") ? "based_on_document" : "based_on"]: Number(shown.dataset.version) };
}

// A stale form keeps what was typed. Saving once more puts it over what is newer.
async function report(form, { error, status, field }) {
  const { api, method } = form.dataset;
  if (status !== 409 || !(method === "PATCH" || api.endsWith("/text"))) return showProblem(form, error, field);
  forgetVersions();
  if (api.endsWith("/text")) form.dataset.body = JSON.stringify({ based_on: (await call(api.replace(/\/text$/, "")))?.version });
  else for (const shown of all("[data-document]")) shown.dataset.version = (await call(`${shown.dataset.document}?pages=none`))?.version;
  showProblem(form, "This has changed since you opened it. What you typed is still here; save again to put it over what is newer.");
}

const keptLines = ({ kept = [] }) => kept.map(({ file, documents }) => `A copy stays in ${file} until document ${documents.join(", ")} is purged too.`);

// What a change did, in words, or null if the page itself shows that.
function wordsFor(element, sent, answer) {
  const { says, method } = element.dataset;
  if ("undone" in answer) {
    const extent = answer.changed?.length > 1 ? `, for ${counted(answer.changed.length, "document")}` : "";
    return answer.undone ? `Undid ${answer.undone}${extent}.` : "That had been undone already.";
  }
  if (answer.purged) return [`Destroyed ${counted(answer.purged.length, "document")}.`, ...keptLines(answer)].join(" ");
  if (says) return answer.changed ? [`${says} ${counted(answer.changed.length, "document")}.`, ...keptLines(answer)].join(" ") : says;
  if (!answer.action || (location.pathname.startsWith("/documents/") && !answer.deleted)) return null;
  if (method === "DELETE") return answer.deleted ? "Deleted." : "Removed.";
  return sent.text === undefined ? "Saved." : `Settled as “${sent.text}”.`;
}

// The arguments of the notice that says what a change did, and offers to undo that very action.
function outcomeOf(element, sent, answer) {
  const words = wordsFor(element, sent, answer);
  return words && [words, "good", answer.action];
}

function nextAddress({ api, then }, answer) {
  const leadsToAnother = /\/(join|merge)$/.test(api) || (api.endsWith("/replace") && !location.pathname.startsWith("/review"));
  return then ?? (leadsToAnother ? `/documents/${answer.id}` : null);
}

// The daemon keeps no copy, so this stays until it is closed.
function showSecret(secret) {
  const box = Object.assign(document.createElement("input"), { value: secret, readOnly: true, ariaLabel: "Copy this", className: "secret" });
  box.addEventListener("click", (event) => (event.stopPropagation(), box.select()));
  notice("Copy this now. It is not shown again.", "").append(box, Object.assign(document.createElement("button"), { textContent: "Close" }));
  box.select();
}

// In Review, a field or a page that the owner chose holds for one answer. Then the next question comes.
function forgetTheChosenField() {
  if (location.pathname !== "/review") return;
  const address = new URL(location);
  ["document", "field", "page"].forEach((name) => address.searchParams.delete(name));
  history.replaceState(null, "", address);
}

// Only the scan scrolls, so that the question beside it stays in view.
async function showWhatIsAsked() {
  const viewer = document.querySelector("rect.hit")?.closest(".viewer");
  await viewer?.querySelector("img").decode().catch(() => null);
  const place = viewer?.querySelector("rect.hit").getBoundingClientRect();
  if (place) viewer.scrollTop += place.top - viewer.getBoundingClientRect().top - Math.min(viewer.clientHeight, innerHeight) / 3;
}

function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return top >= 0 && bottom <= innerHeight;
}

async function change(element, fields) {
  const { api, method = "POST", body = "{}" } = element.dataset;
  const sent = { ...JSON.parse(body), ...basisOf(element), ...fields };
  const isForm = element.matches("form");
  const answer = await call(api, { method, body: JSON.stringify(sent) }, isForm && ((problem) => report(element, problem)));
  if (!answer) return isForm || refresh(true);
  if (element.closest("dialog")) close(element.closest("dialog"));
  if (answer.secret) showSecret(answer.path ? location.origin + answer.path : answer.secret);
  if ("selection" in element.dataset) isForm ? forgetVersions() : clearSelection();
  if (isForm) element.reset();
  const isGivenAway = "owner" in sent && answer.owner && answer.owner !== document.body.dataset.me;
  const outcome = isGivenAway ? [`It is now only for ${answer.owner}.`, "good"] : outcomeOf(element, sent, answer);
  const address = isGivenAway ? "/documents" : nextAddress(element.dataset, answer);
  if (address) {
    sessionStorage.setItem("outcome", JSON.stringify(outcome));
    return void (location.href = address);
  }
  forgetTheChosenField();
  await refresh(true);
  if (outcome) notice(...outcome);
  showWhatIsAsked();
  shownAt = "settles" in element.dataset ? performance.now() : shownAt;
}

async function send(element, fields = {}) {
  const isTooSoon = "settles" in element.dataset && element.matches("button") && performance.now() - shownAt < TIME_TO_SEE;
  if (inHand || isTooSoon || !closeDialogs(element.closest("dialog"))) return;
  if (element.dataset.asks && !confirm(element.dataset.asks)) return;
  sentAt = performance.now();
  inHand = change(element, fields).finally(() => (inHand = null));
}

// By then, another control may lie under the pointer.
document.addEventListener("click", (event) => {
  if (event.detail < 2 || performance.now() - sentAt > DOUBLE_CLICK) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button, g[data-api]");
  if (button?.dataset.api) send(button);
  if (button?.matches("[data-zoom]")) button.parentNode.classList.toggle("zoomed");
  for (const menu of all("details.menu[open]")) {
    const isChosen = target.closest(".items :is(a, button)") && !target.closest("#undo");
    if (!menu.contains(target) || isChosen) menu.open = false;
  }
  if (button?.matches("#stale button") && closeDialogs()) refresh(true);
});

document.addEventListener("submit", (event) => {
  if (!event.target.dataset.api || event.submitter?.hasAttribute("formaction")) return;
  event.preventDefault();
  send(event.target, fieldsOf(event.target));
});

// A choice is finished once it is made. Typing is not, until Enter.
document.addEventListener("change", ({ target }) => {
  if (target.matches(".filters :is(select, [type=checkbox])")) target.form.submit();
  if (target.matches("[data-sends-on-choice] select") && target.value) target.form.requestSubmit();
});

for (const kind of ["input", "reset"]) {
  document.addEventListener(kind, ({ target }) => target.closest("form.fields")?.classList.toggle("changed", kind === "input"));
}

// After Back, a browser would show the controls as they were left, not as this list has them.
addEventListener("pageshow", ({ persisted }) => persisted && all(".filters, [role=search]").forEach((form) => form.reset()));

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    event.target.blur();
    all("details.menu[open]").forEach((menu) => (menu.open = false));
  }
  const isTyping = event.target.closest("input:not([type=checkbox]), select, textarea");
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || isTyping) return;
  const element = all("[data-key]").find((each) => each.dataset.key === event.key && !each.closest("[hidden]"));
  if (!element) return;
  event.preventDefault();
  // A key that comes while a change is on its way was meant for the screen before it, or for a box that has gone.
  if (inHand) return;
  if (element.matches("input")) element.select();
  else if (element.closest(".readings, .look") && !isInView(element)) element.scrollIntoView({ block: "center" });
  else element.click();
});

const outcome = JSON.parse(sessionStorage.getItem("outcome"));
sessionStorage.removeItem("outcome");
if (outcome) notice(...outcome);

const opened = document.querySelector("[data-opened]")?.dataset.opened;
if (opened) call("documents/seen", { method: "POST", body: JSON.stringify({ ids: [Number(opened)] }) });

showWhatIsAsked();
