// Keys that are typed while the page waits for the server are kept, and typed again when it has answered.
import { tell, tellAsWell } from "./toast.js";
import { turnToken } from "./turn.js";

const dialog = document.getElementById("dialog");
// The keys that are being kept, and those that are being typed again.
let typedAhead, replaying;

export const isKeeping = () => Boolean(typedAhead);
export const isReplaying = () => Boolean(replaying);

export function stopKeeping() {
  typedAhead = undefined;
}

// `turn` is the token of the turn that the key was meant for.
export function keep({ key, shiftKey, ctrlKey, metaKey, altKey }, turn) {
  if (key === "Backspace") typedAhead.pop();
  else typedAhead.push({ key, shiftKey, ctrlKey, metaKey, altKey, turn });
}

// Keeps what is typed until `work` has succeeded and `use` has had its result, and then types it again.
// Both are called off if Escape was pressed meanwhile, or another dialog was asked for.
export async function typingAhead(work, use = () => {}) {
  // Keys that are being typed again may themselves open a dialog, which the rest then wait for.
  const keys = (typedAhead = replaying ?? []);
  const result = await work;
  const isAnyLost = keys.some(({ key }) => key !== "Enter");
  if (typedAhead !== keys) return isAnyLost && tell("What you typed while waiting did nothing.", true);
  typedAhead = undefined;
  if (result) {
    use(result);
    replay(keys);
  } else if (isAnyLost) {
    tellAsWell("What you typed after that did nothing.");
  }
}

// A dialog that has just closed may still have the focus.
function focusedField() {
  const field = document.activeElement;
  return field.matches("input:read-write, textarea") && (dialog.open || !dialog.contains(field)) ? field : null;
}

// Whether a kept key can only do what it was pressed for. Shift+Enter, like most shortcuts, ends a turn.
function isStillMeant({ key, shiftKey, turn }) {
  const field = focusedField();
  const sameTurn = turn === turnToken();
  if (key === "Enter") return field?.form?.matches("[data-enter-ahead]") && (sameTurn || !shiftKey) && field.form.reportValidity();
  if (key.length > 1) return false;
  return field || (!dialog.open && (sameTurn || document.querySelector(`[data-open][data-key="${CSS.escape(key)}"]`)));
}

function pressAgain(press) {
  const keydown = new KeyboardEvent("keydown", { ...press, bubbles: true, cancelable: true });
  if (!(focusedField() ?? document.body).dispatchEvent(keydown)) return;
  const field = focusedField();
  if (press.key === "Enter") field.form.requestSubmit(field.form.querySelector("footer .primary"));
  else if (field) document.execCommand("insertText", false, press.key);
}

function replay(keys) {
  while (keys.length && !typedAhead) {
    const press = keys.shift();
    // A second Enter, pressed because the first was slow.
    if (press.key === "Enter" && !dialog.open && !focusedField()) continue;
    if (!isStillMeant(press)) {
      const name = ["Enter", "Tab"].includes(press.key) ? press.key : "A key";
      const before = dialog.open ? "this had opened" : press.turn === turnToken() ? "the screen was ready" : "the turn changed";
      return tell(`${name} was pressed before ${before}, so it did nothing.`, true);
    }
    replaying = keys;
    pressAgain(press);
    replaying = undefined;
    const inMidWord = press.key !== "Enter" && Boolean(typedAhead || focusedField());
    document.dispatchEvent(new CustomEvent("retyped", { detail: { inMidWord } }));
  }
}
