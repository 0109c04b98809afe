// Uploads, each with its progress. `fetch` cannot report that.

import { notice } from "./common.js";

let waiting = 0;

addEventListener("beforeunload", (event) => waiting && event.preventDefault());

function post(files, joins, bar) {
  const body = new FormData();
  files.forEach((file) => body.append("file", file, file.name.replace(/\p{Cc}/gu, "")));
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  request.upload.onprogress = ({ loaded, total }) => Object.assign(bar, { value: loaded, max: total });
  request.open("POST", `/api/v1/documents${joins ? "?join=1" : ""}`);
  return new Promise((resolve) => {
    request.onloadend = () => resolve(request.response ?? { error: "the daemon did not answer. Try again." });
    request.send(body);
  });
}

export async function upload(list) {
  const joins = document.getElementById("join")?.checked;
  const jobs = (joins ? [[...list]] : [...list].map((file) => [file])).map((files) => {
    const name = files.map((file) => file.name).join(", ");
    const line = notice(`Uploading ${name}…`, "");
    return { files, name, line, bar: line.appendChild(Object.assign(document.createElement("progress"), { value: 0 })) };
  });
  waiting += jobs.length;
  for (const { files, name, line, bar } of jobs) {
    const { error, documents = [] } = await post(files, joins, bar);
    line.remove();
    waiting -= 1;
    if (error) notice(error.includes(files[0].name) ? error : `${name}: ${error}`, "bad");
    for (const { id, uploaded_as, duplicate } of documents) {
      notice(`${uploaded_as} is ${duplicate ? "a duplicate of" : "stored as"} document ${id}.`, "good");
    }
  }
}
