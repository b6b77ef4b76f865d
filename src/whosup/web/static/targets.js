// The dialogs for damage, effects, events and dice: their pads, and ticking targets by key.
import { dialog } from "./dialog.js";

const firstWord = (form) => form.querySelector("input[name=_]");
const isSelected = (field) => field.selectionEnd - field.selectionStart === field.value.length;

document.addEventListener("click", ({ target }) => {
  // A phone's keyboard would cover the list of conditions, so it comes only when the field is tapped.
  if (target.matches("[data-keyboard-on-tap]")) target.inputMode = "text";
  const button = target.closest("button");
  const { type, set, send, offered } = button?.dataset ?? {};
  if ((type ?? set) === undefined) return;
  const field = firstWord(button.form);
  // An amount that was rolled is replaced by what is tapped, and not added to.
  field.value = set ?? (isSelected(field) ? "" : field.value) + type;
  field.focus();
  if (offered !== undefined) field.select();
  if (send !== undefined) button.form.requestSubmit(button.form.querySelector(".primary"));
});

document.addEventListener("input", ({ target }) => {
  const { form, name, checked } = target;
  const partner = (other) => target.closest(".target").querySelector(`[name=${other}]`) ?? {};
  if (name === "half" && checked) partner("who").checked = true;
  else if (name === "who" && !checked && target.closest(".target")) partner("half").checked = false;
  else if (target.matches("[data-so-many]")) {
    // A number is a wish for a length that has one.
    const lasts = form.querySelector("[data-lasts]");
    if (target.value && !/^\w+ #/.test(lasts.value)) lasts.value = lasts.querySelector('[value*=" #"]').value;
  } else if (target.matches("[data-lasts]")) {
    const number = form.querySelector("[data-so-many]");
    number.value = /^\w+ #/.test(target.value) ? number.value || "1" : "";
  } else if (form?.id === "effect" && target === firstWord(form)) {
    const box = form.querySelector(`[data-letter="${/^(\d+) $/.exec(target.value)?.[1]}"]`);
    if (!box) return;
    box.checked = !box.checked;
    target.value = "";
  }
});

// No target has a letter that an amount can begin with, such as the d of d6.
document.addEventListener("keydown", (event) => {
  const form = dialog.open && document.getElementById("damage");
  if (!form || event.target.matches("select")) return;
  const { key, shiftKey, altKey } = event;
  const held = altKey ? "Alt" : event.ctrlKey || event.metaKey ? "Ctrl" : shiftKey ? "Shift" : "";
  const isTyping = key.length === 1 && ["", "Shift"].includes(held);
  // Shift, and not Caps Lock, is what asks for half.
  const letter = shiftKey ? key.toUpperCase() : key.toLowerCase();
  const isInFormula = /\D/.test(firstWord(form).value) && !isSelected(firstWord(form));
  const target = isTyping && !isInFormula && form.querySelector(`[data-letter="${CSS.escape(letter)}"]`);
  const control = target || (key === "Enter" && form.querySelector(`[data-enter="${held}"]`));
  if (control) {
    event.preventDefault();
    control.click();
  } else if (isTyping && /\w/.test(key)) firstWord(form).focus();
});
