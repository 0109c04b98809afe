// Uploads, each with its progress. `fetch` cannot report that.

import { counted, forScreen, notice } from "./common.js";

let waiting = 0;

addEventListener("beforeunload", (event) => waiting && event.preventDefault());

const chosenOwner = () => document.querySelector("#private:checked")?.value ?? "";

export function post(files, joins, bar, owner = chosenOwner()) {
  const body = new FormData();
  files.forEach((file) => body.append("file", file, file.name.replace(/\p{Cc}/gu, "")));
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { value: loaded, max: total });
  request.open("POST", `/api/v1/documents?${new URLSearchParams({ name: files[0].name, join: Number(joins), owner })}`);
  return new Promise((resolve) => {
    request.onloadend = () => resolve(request.response ?? { error: "the daemon did not answer. Try again." });
    request.send(body);
  });
}

// One notice stands for all the files. The daemon lists those that it refuses.
async function upload(list) {
  const groups = document.getElementById("join")?.checked ? [[...list]] : [...list].map((file) => [file]);
  const line = notice("", "");
  const [label, bar] = ["span", "progress"].map((tag) => line.appendChild(document.createElement(tag)));
  const [stored, problems] = [[], []];
  waiting += 1;
  for (const [at, files] of groups.entries()) {
    label.textContent = `Uploading ${files[0].name} (${at + 1} of ${groups.length})`;
    const { error, documents = [] } = await post(files, files.length > 1, bar);
    if (error) problems.push(error.includes(files[0].name) ? error : `${files[0].name}: ${error}`);
    stored.push(...documents);
  }
  waiting -= 1;
  line.remove();
  const duplicates = stored.filter((each) => each.duplicate).length;
  if (stored.length > 1) notice(`${counted(stored.length - duplicates, "document")} stored${duplicates ? `, and ${duplicates} here already` : ""}.`, "good");
  else if (stored.length) notice(`${stored[0].uploaded_as} is ${duplicates ? "a duplicate of" : "stored as"} document ${stored[0].id}.`, "good");
  if (problems.length) notice(forScreen(problems.length > 1 ? `${problems.length} files were not taken. The first: ${problems[0]}` : problems[0]), "bad");
}

document.addEventListener("change", async ({ target }) => {
  if (target.id !== "upload") return;
  await upload(target.files);
  target.value = "";
});

for (const kind of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(kind, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", kind === "dragover");
    if (kind === "drop") upload(event.dataTransfer.files);
  });
}
