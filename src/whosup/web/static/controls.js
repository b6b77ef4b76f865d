// What buttons and forms do, by their attributes:
//   data-do        sends a command; with data-turn, only for the turn on the screen
//   data-post      sends JSON, and follows the answer
//   data-open      shows a page in the dialog, after any command that goes with it has been done
//   data-copy      puts its text on the clipboard
//   data-gathers   on a button, picks the forms whose entries are sent ahead of its command; with
//                  data-instead they are sent in its place, and the user is told those words
//   data-in-runs   on a dialog's form that is often used several times running, as damage is, so that
//                  what is typed while it is being sent is kept for the next time
//   data-together  around forms that are saved together, whichever button in it is pressed, unless
//                  that button has data-alone
import { copy } from "./copy.js";
import { advance, dialog, dialogTurn, open } from "./dialog.js";
import { withExtras } from "./extras.js";
import { commandOf, empty, holdsWork, isComplete, isEdited, json } from "./forms.js";
import { meaningOf } from "./gestures.js";
import { showRefusal } from "./refusals.js";
import { command, post, tell } from "./send.js";
import { tellAsWell } from "./toast.js";
import { turnToken } from "./turn.js";
import { typingAhead } from "./typed-ahead.js";

// Closing would lose what has been typed into another of the dialog's forms.
function closeUnlessEdited(sent) {
  const others = [...dialog.querySelectorAll("form[data-post]")].filter((form) => form !== sent);
  if (!others.some(isEdited)) return dialog.close();
  for (const field of sent?.querySelectorAll("input:not([type=checkbox])") ?? []) field.defaultValue = field.value;
}

// Whether an earlier step of this dialog held work, as a pasted roster does before its preview.
let workInEarlierStep = false;

const hasUnsavedWork = () =>
  dialog.open && (workInEarlierStep || [...dialog.querySelectorAll("form:not([data-sending], [data-sending] *)")].some(holdsWork));

const mayLeave = () => !hasUnsavedWork() || confirm("What you have entered here is not saved. Leave it, and lose your changes?");

export async function follow(answer, stay, sent) {
  if (!answer) return;
  if (answer.go !== undefined) {
    sessionStorage.setItem("say", answer.say ?? "");
    if (answer.go) location.assign(answer.go);
    else location.reload();
    // The control stays busy while the next page loads, and until Back returns to this one.
    return new Promise((resume) => addEventListener("pageshow", resume, { once: true }));
  }
  if (answer.open) {
    workInEarlierStep = hasUnsavedWork();
    await advance(answer.open);
  } else if (!stay) closeUnlessEdited(sent);
  tell(answer.say ?? (stay ? "Done." : ""));
}

// For each thing whose answer is awaited, how often it has been asked for.
const busy = new Map();

// Nothing is sent again while its answer is awaited. Gives true if that held a press back.
async function once(what, work) {
  busy.set(what, (busy.get(what) ?? 0) + 1);
  if (busy.get(what) > 1) return false;
  try {
    await work();
    return busy.get(what) > 1;
  } finally {
    busy.delete(what);
  }
}

// Says when a second press was held back. On a counter, it may have been meant to spend another.
async function runOnce(what, button) {
  const wasRepeated = await once(what, () => runAndClose(button));
  if (wasRepeated && button.isConnected && !("turn" in button.dataset)) tellAsWell("That was pressed again before the answer came, and was sent only once.");
}

// The forms and the button whose commands one press sends, in order.
function sourcesOf(control) {
  const { gathers, instead } = control.dataset;
  if (gathers) {
    const filled = [...document.querySelectorAll(gathers)].filter(isEdited);
    return filled.length && instead ? filled : [...filled, control];
  }
  const group = !("alone" in control.dataset) && control.closest("[data-together]");
  const own = "ifChanged" in control.dataset || !control.dataset.do ? null : control;
  const candidates = group ? [...group.querySelectorAll("[data-do]")] : [control];
  return candidates.filter((source) => source === own || (source.matches("form") && isEdited(source)));
}

// Sends what a button or a form stands for. Gives false if that was refused.
export async function run(control, button = control) {
  const sources = sourcesOf(control);
  const forms = sources.filter((source) => source.matches("form"));
  if (!forms.every(isComplete)) return false;
  const lines = sources.map((source) => {
    const start = (source === control && button.dataset.do) || source.dataset.do;
    return forms.includes(source) ? commandOf(source, start) : start;
  });
  const { then, stay, instead } = button.dataset;
  if (then) lines.push(then);
  if (!lines.length) return true;
  const { line, remark } = withExtras(lines.pop());
  const turn = then ? dialogTurn : "turn" in control.dataset ? turnToken() : undefined;

  // A form that stays on the screen is emptied at once, or the next entry would be added to this one.
  const inDialog = dialog.contains(control);
  const ownForm = control.form ?? (control.matches("form") ? control : null);
  const putBack = ownForm && (!inDialog || stay !== undefined) ? empty(ownForm) : null;
  const firstField = stay !== undefined && ownForm.querySelector("[autofocus]");
  if (firstField) {
    firstField.focus();
    // What it has kept is sent again by Enter, and replaced by typing.
    firstField.select();
  }
  const asked = [...forms, ...document.querySelectorAll("#extras form")];
  let refusal;
  const answer = await command([...lines, line], turn, (refused) => (refusal = refused));
  const results = ownForm?.querySelector("[data-results]");
  const list = (textContent) => results?.prepend(Object.assign(document.createElement("li"), { textContent }));
  if (!answer) {
    // The next entry may already be on its way, and its answer will clear the refusal.
    if (refusal) list(`Not done: ${refusal.form?.words ?? refusal.detail}`);
    if (inDialog) {
      putBack?.();
      ownForm?.querySelector("[name=_][inputmode=numeric]")?.select();
    }
    if (refusal) showRefusal(refusal, asked);
    return false;
  }
  if (!inDialog) {
    for (const form of forms) if (form !== ownForm) empty(form);
    const focused = document.activeElement;
    if (forms.includes(focused.form) && !focused.value) focused.blur();
  }
  if (results) list(answer.log.join(". "));
  tell(stay !== undefined && !results ? answer.log.join(". ") : remark || (!sources.includes(control) && instead) || "");
  return true;
}

async function runAndClose(control, button = control) {
  if ("stay" in button.dataset || !dialog.contains(control)) return run(control, button);
  const sending = run(control, button);
  const part = control.closest("dialog > *");
  part.toggleAttribute("data-sending", true);
  const answered = sending.then((done) => {
    part.toggleAttribute("data-sending", false);
    if (!done || !dialog.open || !dialog.contains(control)) return done;
    closeUnlessEdited();
    tell(dialog.open ? "Done." : "");
    return done;
  });
  await ("inRuns" in part.dataset ? typingAhead(answered) : answered);
}

const confirmed = (button) => !button?.dataset.confirm || confirm(button.dataset.confirm);

dialog.addEventListener("close", () => (workInEarlierStep = false));
dialog.addEventListener("cancel", (event) => mayLeave() || event.preventDefault());

// A browser lets a page refuse only one cancel in a row, so the key itself is answered.
addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing || !hasUnsavedWork()) return;
  event.preventDefault();
  if (mayLeave()) dialog.close();
});

document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-select]")) target.select();
  const button = target.closest("button");
  if (!button || (button.form && button.type === "submit")) return;
  const { open: path, do: line, post: address } = button.dataset;
  const group = button.closest("[data-together]");
  if ("close" in button.dataset) mayLeave() && dialog.close();
  else if (button.dataset.copy) copy(button);
  else if (path && (group || line)) once(group ?? meaningOf(button), () => open(path, run(button)));
  else if (path) mayLeave() && open(path);
  else if (button.matches("[data-alone]:not(.danger)") && !mayLeave()) return;
  else if (line) runOnce(group ?? meaningOf(button), button);
  else if (address) once(address, async () => confirmed(button) && follow(await post(address, {})));
});

document.addEventListener("submit", (event) => {
  event.preventDefault();
  const { target: form, submitter: button } = event;
  const { do: start, post: address } = { ...form.dataset, ...button?.dataset };
  if (address) {
    const refused = (answer) => showRefusal(answer, [form]);
    const send = async () => follow(await post(address, json(form, button), refused), "stay" in form.dataset, form);
    once("stay" in form.dataset ? (button ?? form) : form, () => (button?.formNoValidate || isComplete(form)) && confirmed(button) && send());
  } else if (start) {
    // A form that is emptied as it is sent cannot send the same thing twice.
    const staysFilled = dialog.contains(form) && !button?.matches("[data-stay]");
    const send = () => runAndClose(form, button ?? form);
    if (staysFilled) once(form.closest("[data-together]") ?? form, send);
    else send();
  }
});

document.addEventListener("change", async ({ target }) => {
  if (target.closest("[data-on-change]")) target.form.requestSubmit();
  if (target.dataset.upload && target.files[0]) {
    const [file] = target.files;
    const reminding = setInterval(() => tell(`Still reading ${file.name}…`), 1500);
    const answer = await post(target.dataset.upload, file);
    clearInterval(reminding);
    target.value = "";
    follow(answer);
  }
});

tell(sessionStorage.getItem("say") ?? "");
sessionStorage.removeItem("say");
