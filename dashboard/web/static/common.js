// Calling the API, and telling the owner what came of it.

export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

const SECONDS_SHOWN = { good: 12, bad: 20 };
const MOST_NOTICES = 3;

// `action` is the id of what the notice tells of, if that can be undone.
export function notice(text, tone, action) {
  const line = Object.assign(document.createElement("p"), { className: `banner ${tone}`, textContent: `${text} ` });
  if (action) {
    all("#notices [data-api]").forEach((old) => old.parentNode.remove());
    const button = Object.assign(document.createElement("button"), { textContent: "Undo that (u)" });
    Object.assign(button.dataset, { api: `actions/${action}/undo`, key: "u" });
    line.append(button);
  }
  line.addEventListener("click", () => setTimeout(() => line.remove()));
  all("#notices :is(.good, .bad)").slice(0, 1 - MOST_NOTICES).forEach((old) => old.remove());
  document.getElementById("notices").append(line);
  if (tone && !action) setTimeout(() => line.remove(), 1000 * SECONDS_SHOWN[tone]);
  return line;
}

export const forScreen = (message) => message.replace(/`([^`]*)`/g, "“$1”");

export async function call(path, options, onProblem) {
  const report = onProblem || (({ error }) => notice(error, "bad"));
  try {
    const response = await fetch(`/api/v1/${path}`, options);
    const answer = await response.json();
    if (response.ok) return answer;
    await report({ ...answer, error: forScreen(answer.error), status: response.status });
  } catch {
    await report({ error: "The daemon did not answer, so nothing was saved. Try again." });
  }
}
