// Dialogs and forms. What was typed into one is never thrown away without a question.

import { all } from "./common.js";

const CUSTOM = "custom:";

const inputsOf = (root) => all("input[name], textarea", root);
const isChanged = (input) => (input.type === "checkbox" ? input.checked !== input.defaultChecked : input.value !== input.defaultValue);

export const hasTyping = (root) => inputsOf(root).some(isChanged);

// Carry what is half typed in a part of the page over to that part as it is drawn anew.
export function carryTyping(part, next) {
  for (const form of all("form[id]", part)) {
    const sameDocument = next.querySelector(`form#${form.id}[data-api="${form.dataset.api}"]`);
    for (const input of sameDocument ? inputsOf(form).filter(isChanged) : []) {
      const same = inputsOf(sameDocument).find((each) => each.name === input.name);
      if (same) same.value = input.value;
      if (same) sameDocument.classList.add("changed");
    }
  }
}

// Close every dialog but one, unless the owner wants to keep what they typed. Returns whether they are closed.
export function closeDialogs(except) {
  const others = all("dialog[open]").filter((dialog) => dialog !== except);
  if (others.some(hasTyping) && !confirm("Throw away what you typed?")) return false;
  others.forEach(close);
  return true;
}

export function close(dialog) {
  dialog.querySelector("form").reset();
  clearProblem(dialog);
  all(".chosen").forEach((each) => each.classList.remove("chosen"));
  dialog.close();
}

// A name that has a comma of its own stands in quotes, as `typed_lists.py` writes it.
function namesIn(typed) {
  const names = [...typed.matchAll(/\s*"((?:[^"]|"")*)"([^,]*)|[^,]+/g)];
  return names.map(([whole, inQuotes, rest]) => (inQuotes === undefined ? whole : inQuotes.replaceAll('""', '"') + rest));
}

// Of details, only what was changed is sent, so that the rest stays Scanward's to find.
export function fieldsOf(form) {
  const sendsAll = form.dataset.method !== "PATCH" || "sendsAll" in form.dataset;
  const inputs = inputsOf(form).filter((each) => !("notSent" in each.dataset) && (sendsAll || isChanged(each)));
  const valueOf = (input) => (input.type === "checkbox" ? input.checked : "list" in input.dataset ? namesIn(input.value) : input.value);
  const fields = {};
  for (const input of [...inputs, ...all("select[name]", form)]) {
    if (input.name.startsWith(CUSTOM)) fields.custom = { ...fields.custom, [input.name.slice(CUSTOM.length)]: input.value };
    else fields[input.name] = valueOf(input);
  }
  return fields;
}

function clearProblem(root) {
  all("[data-problem]", root).forEach((line) => line.remove());
  all("[aria-invalid]", root).forEach((input) => (input.ariaInvalid = null));
}

// Beside the field that it is about, if it is about one.
export function showProblem(form, text, field) {
  clearProblem(form);
  const line = Object.assign(document.createElement("span"), { className: "banner bad", textContent: text, role: "alert" });
  line.dataset.problem = "";
  const input = field && form.querySelector(`[name="${CSS.escape(field)}"]`);
  (input?.parentNode ?? form).append(line);
  input?.closest("details")?.setAttribute("open", "");
  if (input) input.ariaInvalid = true;
  input?.focus();
}

function editWord(at) {
  const dialog = document.getElementById("word");
  if (!dialog || document.getElementById("editor").open || !closeDialogs()) return;
  const { start, end, text, crop } = document.querySelector(`g[data-word="${at}"]`).dataset;
  all(`[data-word="${at}"]`).forEach((each) => each.classList.add("chosen"));
  const form = dialog.querySelector("form");
  form.dataset.body = JSON.stringify({ ...JSON.parse(form.dataset.body), start: Number(start), end: Number(end) });
  dialog.querySelector("img").src = `${dialog.dataset.image}?box=${crop}`;
  form.elements.text.defaultValue = text;
  dialog.show();
  form.elements.text.select();
}

document.addEventListener("click", ({ target }) => {
  const word = target.closest("[data-word]");
  if (word && getSelection().isCollapsed) editWord(word.dataset.word);
  if (target.closest("[data-cancels]")) closeDialogs();
  const dialog = document.getElementById(target.closest("[data-opens]")?.dataset.opens);
  if (dialog && !dialog.open && closeDialogs()) dialog.matches(".beside") ? dialog.show() : dialog.showModal();
});

// While a dialog is open, every key is for it, even after a click on the scan.
document.addEventListener("keydown", (event) => {
  const dialog = document.querySelector("dialog[open]");
  if (!dialog) return;
  event.stopImmediatePropagation();
  if (event.key === "Escape") {
    event.preventDefault();
    closeDialogs();
  } else if (event.key.length === 1 && !event.ctrlKey && !event.metaKey && !event.target.closest("dialog, input")) {
    inputsOf(dialog)[0].focus();
  }
});

addEventListener("beforeunload", (event) => all("dialog[open], form.fields.changed").some(hasTyping) && event.preventDefault());
