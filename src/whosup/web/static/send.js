// Talking to the server.
import { asking } from "./gestures.js";
import { showRefusal } from "./refusals.js";
import { tell } from "./toast.js";

export { tell };

const TRIES = 3;
let queue = Promise.resolve();

async function send(path, body, tries, refused) {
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
      refused(answer);
      return null;
    } catch {
      if (left > 1) await new Promise((resume) => setTimeout(resume, 400));
    }
  }
  tell("The GM's computer did not answer. When the connection is back, check whether that was done.", true);
  return null;
}

// Gives the answer, or null once the user has been told why there is none.
export const post = (path, body, refused = showRefusal, tries = 1) => asking(send(path, body, tries, refused));

export async function fetchText(path) {
  try {
    const response = await fetch(path);
    if (response.ok) return await response.text();
    tell((await response.json()).detail, true);
  } catch {
    tell("The GM's computer did not answer.", true);
  }
  return null;
}

// Sends one gesture's commands, which are done together or not at all. Gestures go one at a time,
// in order, and the id makes it safe to send one again.
export function command(lines, turn, refused = showRefusal) {
  const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const body = { first: lines.slice(0, -1), command: lines.at(-1), id, turn };
  queue = queue.then(() => post(document.body.dataset.commands, body, refused, TRIES));
  return queue;
}
