// Photos of one paper. Each is stored and judged as soon as it is taken, and in the end they are made one document.
// Until then they are their taker's alone, since "Only for me" may yet be ticked.

import { all, call, forScreen, notice } from "./common.js";
import { post } from "./upload.js";

const MILLISECONDS_BETWEEN_LOOKS = 400;

const [camera, list, done, onlyForMe] = ["camera", "photos", "photos-done", "private"].map((id) => document.getElementById(id));
let toReplace = null;

const say = (line, text, tone = "") => Object.assign(line, { textContent: `${text} `, className: `banner ${tone}` });
// A phone may reload the page while its camera is open, so the list is kept in the browser.
const KEPT = `photos ${document.body.dataset.me}`;

function showButton() {
  list.hidden = !list.children.length;
  done.hidden = list.hidden || all("li:not([data-judged])", list).length > 0;
  localStorage.setItem(KEPT, JSON.stringify(all("li[data-id]", list).map((line) => [line.dataset.id, "isOurs" in line.dataset])));
}

async function verdictOn(id) {
  for (;;) {
    const verdict = await call(`documents/${id}/scan`);
    if (!verdict) return { faults: ["It could not be checked."], unsure: [] };
    if (verdict.judged) return verdict;
    await new Promise((resolve) => setTimeout(resolve, MILLISECONDS_BETWEEN_LOOKS));
  }
}

async function take(file, line) {
  delete line.dataset.judged;
  showButton();
  const bar = say(line, "Sending").appendChild(document.createElement("progress"));
  const { error, documents } = await post([file], false, bar, onlyForMe?.value ?? "");
  if (error) {
    notice(forScreen(error), "bad");
    line.dataset.id ? offerRetake(line, ["The new photo was not taken."]) : line.remove();
    return showButton();
  }
  const [{ id, duplicate }] = documents;
  if ("isOurs" in line.dataset && line.dataset.id !== String(id)) await call(`documents/${line.dataset.id}`, { method: "DELETE" });
  line.dataset.id = id;
  line.toggleAttribute("data-is-ours", !duplicate);
  await judge(line);
}

async function judge(line) {
  say(line, "Checking the photo…");
  showButton();
  const { faults, unsure } = await verdictOn(line.dataset.id);
  if (faults.length) offerRetake(line, faults);
  else if (unsure.length) offerRetake(line, ["Some print may be lost on this photo. You will be asked to look at it."], "warn");
  else say(line, "This photo is good.", "good").dataset.judged = "";
  offerRemoval(line);
  showButton();
}

function offerRemoval(line) {
  const button = line.appendChild(Object.assign(document.createElement("button"), { textContent: "Remove" }));
  button.addEventListener("click", async () => {
    if ("isOurs" in line.dataset && !(await call(`documents/${line.dataset.id}`, { method: "DELETE" }))) return;
    line.remove();
    showButton();
  });
}

async function restore() {
  const lines = [];
  for (const [id, isOurs] of JSON.parse(localStorage.getItem(KEPT)) ?? []) {
    const found = await call(`documents/${id}?pages=none`, undefined, () => null);
    if (!found || found.deleted) continue;
    lines.push(list.appendChild(document.createElement("li")));
    lines.at(-1).dataset.id = id;
    lines.at(-1).toggleAttribute("data-is-ours", isOurs);
  }
  lines.forEach(judge);
}

function offerRetake(line, faults, tone = "bad") {
  const button = Object.assign(document.createElement("button"), { textContent: "Take it again" });
  button.addEventListener("click", () => ((toReplace = line), camera.click()));
  say(line, forScreen(faults.join(" ")), tone).append(button);
  line.dataset.judged = "";
}

camera.addEventListener("cancel", () => (toReplace = null));
camera.addEventListener("change", () => {
  const [file] = camera.files;
  if (file) take(file, toReplace ?? list.appendChild(document.createElement("li")));
  [toReplace, camera.value] = [null, ""];
});

done.addEventListener("click", async () => {
  const ids = [...new Set(all("li", list).map((line) => Number(line.dataset.id)))];
  const whole = ids.length > 1 ? await call("documents/merge", { method: "POST", body: JSON.stringify({ ids, one_paper: true }) }) : { id: ids[0] };
  if (whole && onlyForMe?.checked === false) await call(`documents/${whole.id}`, { method: "PATCH", body: JSON.stringify({ owner: null }) });
  if (!whole) return;
  localStorage.removeItem(KEPT);
  location.href = `/documents/${whole.id}`;
});

restore();
