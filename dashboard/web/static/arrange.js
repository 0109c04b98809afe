// Moving, removing and splitting pages. Nothing is sent until Save.

import { all, call } from "./common.js";

const list = document.querySelector(".sheets");
const path = list.dataset.path;
const KEYS = { ",": "earlier", ".": "later", x: "remove", s: "split" };

function act(sheet, action) {
  if (action === "earlier") sheet.previousElementSibling?.before(sheet);
  if (action === "later") sheet.nextElementSibling?.after(sheet);
  if (action === "remove") sheet.classList.toggle("removed");
  if (action === "split") sheet.classList.toggle("starts");
  sheet.querySelector("[data-does=remove]").ariaPressed = sheet.matches(".removed");
  sheet.querySelector("[data-does=split]").ariaPressed = sheet.matches(".starts");
  sheet.focus();
}

// A cut before a page that is removed falls before the next one that stays.
function startsADocument(sheet) {
  const previous = sheet.previousElementSibling;
  return sheet.matches(".starts") || (previous?.matches(".removed") && startsADocument(previous));
}

async function save() {
  const button = document.getElementById("save");
  if (button.disabled) return;
  button.disabled = true;
  const kept = all("li:not(.removed)", list);
  const pages = kept.map((sheet) => Number(sheet.dataset.page));
  const before = kept.flatMap((sheet, at) => (at && startsADocument(sheet) ? [at + 1] : []));
  const ordered = await call(`${path}/order`, { method: "PUT", body: JSON.stringify({ pages, based_on: Number(list.dataset.version) }) });
  if (!ordered) return void (button.disabled = false);
  if (before.length && !(await call(`${path}/split`, { method: "POST", body: JSON.stringify({ before, based_on: ordered.version }) }))) return;
  location.href = `/${path}`;
}

list.addEventListener("click", ({ target }) => target.dataset.does && act(target.closest("li"), target.dataset.does));
list.addEventListener("keydown", ({ key, target }) => {
  const sheet = target.closest("li");
  if (key in KEYS) act(sheet, KEYS[key]);
  if (key === "ArrowLeft") sheet.previousElementSibling?.focus();
  if (key === "ArrowRight") sheet.nextElementSibling?.focus();
});
document.getElementById("save").addEventListener("click", save);
list.firstElementChild?.focus();

const proposed = (await call(`${path}/split`))?.before ?? [];
const proposal = document.getElementById("proposal");
if (proposed.length) {
  proposal.hidden = false;
  proposal.querySelector("span").textContent = `A new document seems to start at page ${proposed.join(", ")}.`;
  proposal.insertAdjacentHTML("beforeend", '<button type="button" data-key="a">Split there <kbd>a</kbd></button>');
  proposal.lastChild.addEventListener("click", () => {
    proposed.forEach((page) => list.querySelector(`[data-page="${page}"]`).classList.add("starts"));
    save();
  });
}
