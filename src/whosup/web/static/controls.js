// What buttons and forms do, by their attributes:
//   data-do     sends a command; with data-turn, only for the turn on the screen
//   data-post   sends JSON, and follows the answer
//   data-open   shows a page in the dialog
import { commands, json, pairs } from "./forms.js";
import { command, post, tell, turnToken } from "./send.js";

export const dialog = document.getElementById("dialog");
let dialogTurn;

export async function fetchHtml(path) {
  try {
    const response = await fetch(path);
    if (response.ok) return await response.text();
    tell((await response.json()).detail, true);
  } catch {
    tell("The table did not answer.", true);
  }
  return null;
}

export async function open(path) {
  const html = await fetchHtml(path);
  if (html === null) return;
  dialog.innerHTML = html;
  dialogTurn = document.getElementById("turn")?.dataset.token;
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  dialog.querySelector(".targets :checked")?.scrollIntoView({ block: "nearest" });
  dialog.querySelector("[autofocus]")?.focus();
  // A dialog that waits for the lab asks again, for as long as it is open.
  const waiting = dialog.querySelector("[data-again]");
  if (waiting) setTimeout(() => waiting.isConnected && dialog.open && open(path), 700);
}

export async function follow(answer, stay) {
  if (!answer) return;
  if (answer.go !== undefined) {
    sessionStorage.setItem("say", answer.say ?? "");
    return answer.go ? location.assign(answer.go) : location.reload();
  }
  if (answer.open) await open(answer.open);
  else if (!stay) dialog.close();
  tell(answer.say ?? (stay ? "Done." : ""));
}

async function run(control, lines, button = control) {
  const extras = document.querySelector("#extras form");
  const turn = "turn" in control.dataset ? turnToken() : undefined;
  let answer;
  for (const line of lines) {
    const more = extras && line.startsWith("act ") ? pairs(extras) : [];
    if (!(answer = await command([line, ...more].join(" "), turn))) return;
  }
  if (control.matches("form")) {
    control.reset();
    if ("stay" in button.dataset) control.querySelector("[autofocus]")?.focus();
    else if (control.contains(document.activeElement)) document.activeElement.blur();
  }
  if ("stay" in button.dataset) return tell(answer.log.join(". "));
  if (dialog.contains(control)) dialog.close();
  tell("");
  if (button.dataset.then) await command([button.dataset.then, ...(extras ? pairs(extras) : [])].join(" "), dialogTurn);
}

const confirmed = (button) => !button?.dataset.confirm || confirm(button.dataset.confirm);

// The second half of a double tap may land on whatever the first has just put there.
function isStray(button, taps) {
  if (!taps || !button.closest("#now, #controls")) return false;
  if (taps > 1 && button.closest(".pad")) return true;
  return "settling" in document.body.dataset && !("turn" in button.dataset);
}

document.addEventListener("click", async ({ target, detail: taps }) => {
  if (target.matches("[data-select]")) target.select();
  const button = target.closest("button");
  if (!button || (button.form && button.type === "submit")) return;
  const { open: path, do: line, post: address } = button.dataset;
  if ("close" in button.dataset) dialog.close();
  else if (path) open(path);
  else if (line && isStray(button, taps)) tell("The screen had just changed, so that tap did nothing.", true);
  else if (line) run(button, [line]);
  else if (address && confirmed(button)) follow(await post(address, {}));
});

const sending = new WeakSet();

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { target: form, submitter: button } = event;
  const { do: start, post: address } = { ...form.dataset, ...button?.dataset };
  if (sending.has(form) || !confirmed(button)) return;
  sending.add(form);
  if (address) follow(await post(address, json(form, button)), "stay" in form.dataset);
  else if ("ifChanged" in form.dataset && !pairs(form).length) dialog.close();
  else if (start) {
    const lines = commands(form, start);
    if (lines.length) await run(form, lines, button ?? form);
    else tell("Pick who it is for.", true);
  }
  sending.delete(form);
});

document.addEventListener("change", async ({ target }) => {
  if (target.closest("[data-on-change]")) target.form.requestSubmit();
  if (target.dataset.upload && target.files[0]) {
    follow(await post(target.dataset.upload, target.files[0]));
    target.value = "";
  }
});

tell(sessionStorage.getItem("say") ?? "");
sessionStorage.removeItem("say");
