// Keeping the page current: the server draws it again, and the parts that changed are swapped in.

import { all } from "./common.js";
import { carryTyping, hasTyping } from "./dialogs.js";
import { dropThoseThatLeft, hasSelection, showSelection } from "./selection.js";

// In milliseconds. Nothing is swapped while the pointer is on its way somewhere.
const PAUSE = 600, RECONNECT = 3000;

const drawn = new Map(all("[data-live]").map((part) => [part.id, part.innerHTML]));
const stale = document.getElementById("stale");
let latest = 0, movedAt = -PAUSE, events, pending;

const hasFocus = (part) => all("input:not([type=checkbox]), select, textarea", part).includes(document.activeElement);
const isInUse = (part) => part.querySelector("dialog[open]") || hasFocus(part) || hasTyping(part);
// A question must not move away from under the key that is about to settle it.
const holdsStill = (part) => part.dataset.live === "own" && part.querySelector("[data-holds-still]");
const order = (part) => all(".item[id]", part).map((item) => item.id).join();

// Returns whether the part is current now.
function update(part, next, isOwnChange) {
  if (!isOwnChange && next.innerHTML === drawn.get(part.id)) return true;
  if (isInUse(part) && (!isOwnChange || part.dataset.live === "choices")) return part.dataset.live === "choices";
  if (!isOwnChange && holdsStill(part)) return false;
  if (!isOwnChange && hasSelection() && order(part) !== order(next)) {
    all(".item[id]", next).forEach((item) => document.getElementById(item.id)?.replaceWith(item));
    return false;
  }
  drawn.set(part.id, next.innerHTML);
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  const opened = all("details[id][open]", part).map((each) => each.id);
  const scrolled = part.querySelector(".viewer")?.scrollTop;
  carryTyping(part, next);
  part.replaceChildren(...next.childNodes);
  part.querySelector(".viewer")?.scrollTo({ top: scrolled });
  opened.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  return true;
}

export async function refresh(isOwnChange) {
  const turn = ++latest;
  const response = await fetch(location.href, { headers: { "Scanward-Redraw": "1" } }).catch(() => null);
  if (response?.redirected || response?.status === 404) return location.reload();
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  if (turn !== latest && !isOwnChange) return;
  const parts = all("[data-live]").filter((part) => fresh.getElementById(part.id));
  stale.hidden = parts.map((part) => update(part, fresh.getElementById(part.id), isOwnChange)).every(Boolean);
  showSelection();
  dropThoseThatLeft();
}

function refreshSoon() {
  pending ??= setTimeout(() => {
    pending = null;
    if (performance.now() - movedAt < PAUSE) refreshSoon();
    else refresh(false);
  }, PAUSE);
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
    refresh(false); // after a sign-out, this leads to the login page
    if (events.readyState === EventSource.CLOSED) setTimeout(() => (refresh(false), listen()), RECONNECT);
  };
  events.addEventListener("documents", refreshSoon);
  if (document.querySelector("[data-live=status]")) events.addEventListener("status", refreshSoon);
}

for (const kind of ["pointermove", "pointerdown"]) document.addEventListener(kind, () => (movedAt = performance.now()));
document.addEventListener("close", refreshSoon, true);
document.addEventListener("visibilitychange", listen);
// A hidden window has no stream that a sign-out could end, so the login page tells it.
new BroadcastChannel("signed-out").onmessage = () => refresh(false);
listen();
