// Calling the API, and telling the owner what came of it.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

const SECONDS_SHOWN = { good: 8, bad: 20 };

export function notice(text, tone, undoPath) {
  const line = Object.assign(document.createElement("p"), { className: `banner ${tone}`, textContent: `${text} ` });
  if (undoPath) {
    all("#notices [data-api]").forEach((old) => old.parentNode.remove());
    const undo = Object.assign(document.createElement("button"), { textContent: "Undo that (u)" });
    Object.assign(undo.dataset, { api: undoPath, key: "u" });
    line.append(undo);
  }
  line.addEventListener("click", () => setTimeout(() => line.remove()));
  document.getElementById("notices").append(line);
  if (tone) setTimeout(() => line.remove(), 1000 * SECONDS_SHOWN[tone]);
  return line;
}

export async function call(path, options, onProblem) {
  const report = onProblem || (({ error }) => notice(error, "bad"));
  try {
    const response = await fetch(`/api/v1/${path}`, options);
    const answer = await response.json();
    if (response.ok) return answer;
    await report({ error: answer.error, status: response.status });
  } catch {
    await report({ error: "The daemon did not answer, so nothing was saved. Try again." });
  }
}
