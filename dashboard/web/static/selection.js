// The ticked documents of a list. They are kept through a redraw, and from one of its pages to the next.

import { all, call } from "./common.js";

const bar = document.getElementById("selection");
const key = `selection ${bar?.dataset.list}`;
// Each id with the version that was shown of it, in the order of ticking.
const ticked = new Map(JSON.parse(sessionStorage.getItem(key)) ?? []);
let lastTicked;
const ofTheList = new URLSearchParams(bar?.dataset.list);
const sorting = `&sort=${ofTheList.get("sort") ?? ""}&trash=${Number(Boolean(bar?.querySelector("[data-api$=undelete]")))}`;

const idOf = (box) => Number(box.dataset.select);

export const hasSelection = () => ticked.size > 0;

export function selection() {
  const seen = [...ticked].filter(([, version]) => version !== null);
  return { ids: [...ticked.keys()], based_on: Object.fromEntries(seen) };
}

export function forgetVersions() {
  ticked.forEach((_, id) => ticked.set(id, null));
}

export function clearSelection() {
  ticked.clear();
  showSelection();
}

export function showSelection() {
  if (!bar) return;
  for (const box of all("[data-select]")) {
    box.checked = ticked.has(idOf(box));
    if (box.checked) ticked.set(idOf(box), Number(box.dataset.version));
  }
  sessionStorage.setItem(key, JSON.stringify([...ticked]));
  bar.hidden = !ticked.size;
  bar.querySelector("strong").textContent = `${ticked.size} selected`;
  // While some are ticked, an export has just those.
  for (const link of all("[data-exports]")) link.search = ticked.size ? `ids=${asRanges([...ticked.keys()])}${sorting}` : link.dataset.exports;
}

// As in "3,7-9", which keeps the address short.
function asRanges(ids) {
  const ranges = [];
  for (const id of ids.sort((one, other) => one - other)) {
    if (ranges.at(-1)?.[1] === id - 1) ranges.at(-1)[1] = id;
    else ranges.push([id, id]);
  }
  return ranges.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join();
}

// A document that has left the list cannot be seen, so it must not stay selected.
export async function dropThoseThatLeft() {
  if (!bar || !ticked.size) return;
  const listed = (await call(`documents/ids?${bar.dataset.list}`, undefined, () => null))?.ids ?? [];
  const staying = new Set([...listed, ...all("[data-select]").map(idOf)]);
  for (const id of ticked.keys()) if (!staying.has(id)) ticked.delete(id);
  showSelection();
}

function tick(box, isRange) {
  const boxes = all("[data-select]");
  const [from, to] = [boxes.findIndex((each) => idOf(each) === lastTicked), boxes.indexOf(box)];
  const range = boxes.slice(Math.min(from, to), Math.max(from, to) + 1);
  for (const each of isRange && from >= 0 ? (from < to ? range : range.reverse()) : [box]) {
    if (box.checked) ticked.set(idOf(each), null);
    else ticked.delete(idOf(each));
  }
  lastTicked = idOf(box);
}

document.addEventListener("click", async ({ target, shiftKey }) => {
  const { selects: does, list } = target.closest("[data-selects]")?.dataset ?? {};
  if (target.dataset.select) tick(target, shiftKey);
  else if (does === "none") ticked.clear();
  else if (does === "all") (await call(`documents/ids?${list}`))?.ids.forEach((id) => ticked.set(id, null));
  else return;
  showSelection();
});

showSelection();
dropThoseThatLeft();
