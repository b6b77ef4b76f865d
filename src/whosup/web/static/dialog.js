// The page's one dialog: loading it, and keeping it up to date.
import { changing, dialogShown } from "./gestures.js";
import { fill } from "./morph.js";
import { fetchText } from "./send.js";
import { turnToken } from "./turn.js";
import { typingAhead } from "./typed-ahead.js";

const POLL = 700;

export const dialog = document.getElementById("dialog");
// The turn that was on the screen when the dialog opened.
export let dialogTurn;

function show(path, html) {
  dialog.innerHTML = html;
  dialogTurn = turnToken();
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  dialog.querySelector(".targets :checked")?.scrollIntoView({ block: "nearest" });
  dialog.querySelector("[autofocus]")?.focus();
  dialog.querySelector("[autofocus][data-offered]")?.select();
  dialogShown();
  // A dialog that waits for the lab is loaded again. A part with data-poll is redrawn in place.
  const waiting = dialog.querySelector("[data-again]");
  if (waiting) poll(waiting, path, (next) => show(path, next));
  for (const part of dialog.querySelectorAll("[data-poll]")) {
    let shown;
    poll(part, part.dataset.poll, (next) => next !== shown && changing(() => fill(part, (shown = next))));
  }
}

async function poll(part, path, use) {
  const isShowing = () => part.isConnected && dialog.open;
  while (isShowing()) {
    await new Promise((resume) => setTimeout(resume, POLL));
    const html = isShowing() ? await fetchText(path) : null;
    if (html !== null && isShowing()) use(html);
  }
}

// With `ready`, the page is fetched only when that has come true. Keys are kept from the start.
export function open(path, ready) {
  const loading = ready ? ready.then((done) => (done ? fetchText(path) : null)) : fetchText(path);
  return typingAhead(loading, (html) => show(path, html));
}

// For the next step of a dialog that is open, where keys still belong to what is on the screen.
export async function advance(path) {
  if (!dialog.open) return open(path);
  const html = await fetchText(path);
  if (html !== null && dialog.open) show(path, html);
}
