// Talking to the server, and telling the user what it said.

const SETTLE = 400;
const TRIES = 3;
const dialog = document.getElementById("dialog");
const toast = document.getElementById("toast");
let fading, settling;
let queue = Promise.resolve();

export function tell(words, refused = false) {
  const inDialog = dialog.open && dialog.querySelector(".refusal");
  const place = inDialog || toast;
  place.textContent = words && words[0].toUpperCase() + words.slice(1);
  place.classList.toggle("refused", refused);
  if (inDialog && refused) inDialog.scrollIntoView({ block: "nearest" });
  clearTimeout(fading);
  fading = setTimeout(() => (toast.textContent = ""), refused ? 7000 : 4000);
}

// Gives the answer, or null once the user has been told why there is none.
export async function post(path, body, tries = 1) {
  const isFile = body instanceof Blob;
  const request = {
    method: "POST",
    headers: { "content-type": isFile ? "application/octet-stream" : "application/json" },
    body: isFile ? body : JSON.stringify(body),
  };
  for (let left = tries; left > 0; left--) {
    try {
      const response = await fetch(path, { ...request, signal: tries > 1 ? AbortSignal.timeout?.(4000) : null });
      const answer = await response.json();
      if (response.ok) return answer;
      tell(answer.detail, true);
      return null;
    } catch {
      if (left > 1) await new Promise((resume) => setTimeout(resume, 400));
    }
  }
  tell("The table did not answer. When the connection is back, check whether that was done.", true);
  return null;
}

// A tap just after the turn has changed was meant for the turn before: a double tap, or a second
// device. So a new token is used only once it has been on the screen for a moment.
const shownToken = () => document.getElementById("turn")?.dataset.token;
let token = shownToken();
let latest = token;

document.addEventListener("updated", () => {
  if (shownToken() === latest) return;
  latest = shownToken();
  clearTimeout(settling);
  document.body.dataset.settling = "";
  settling = setTimeout(() => {
    token = latest;
    delete document.body.dataset.settling;
  }, SETTLE);
});

export const turnToken = () => token || latest;

// Commands go one at a time, in order. The id makes it safe to send one again.
export function command(line, turn) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  queue = queue.then(() => post(document.body.dataset.commands, { command: line, id, turn }, TRIES));
  return queue;
}
