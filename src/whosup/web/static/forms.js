// Reading a form as a command, or as JSON.
import { tell } from "./toast.js";

export const quote = (text) => `"${text.replace(/["“”„‟＂]/g, '""')}"`;

const isMany = (field) => field.type === "checkbox" && field.hasAttribute("value");

function differs(field) {
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.type === "select-one") return !field.selectedOptions[0]?.defaultSelected;
  return field.value !== field.defaultValue;
}

// A weapon stands for a speed (data-sets), and naming one takes away its plus (data-plus) unless that is
// given too. So the speed is left to the weapon, and the plus goes with it, as the form shows it.
function changed(field) {
  if (field.type === "hidden" || "always" in field.dataset) return true;
  const picked = (role) => {
    const pick = field.form.querySelector(`[data-${role}="${CSS.escape(field.name)}"]`);
    return pick?.value && differs(pick);
  };
  return !picked("sets") && (differs(field) || (field.value !== "" && picked("plus")));
}

document.addEventListener("input", ({ target }) => {
  const { form, name, dataset } = target;
  if (!form || !name) return;
  const number = dataset.sets && target.selectedOptions[0].dataset.number;
  if (number && form.elements[dataset.sets]) form.elements[dataset.sets].value = number;
  const pick = form.querySelector(`[data-sets="${CSS.escape(name)}"]`);
  if (pick) pick.value = "";
});

const ticked = (form, name) =>
  [...form.elements].filter((field) => field.name === name && field.checked).map((field) => field.value);

function valueOf(field) {
  if (isMany(field)) return ticked(field.form, field.name).join(",");
  if (field.type === "checkbox") return field.checked ? "yes" : "no";
  // In pasted cells, a tab at the start is an empty cell.
  if (field.type === "textarea") return field.value;
  // A bare roll to hit, such as d20 + 4, or just its bonus, is a test against the target's AC.
  if (field.dataset.against && /^[^<>=%]+$/.test(field.value.trim())) {
    return `${field.value.trim().replace(/^(?=[+-]\s*\d+$)/, "d20 ").replace(/^(?=\d+$)/, "d20 + ")} >= ${field.dataset.against}`;
  }
  const soMany = "lasts" in field.dataset && field.form.querySelector("[data-so-many]").value.trim();
  return soMany === false ? field.value.trim() : field.value.replace(/^(for|in|at) #/, (_, word) => `${word} ${soMany}`);
}

const inputs = (form) => [...form.elements].filter((field) => field.name && field.matches("input, select, textarea"));

export const isEdited = (form) => inputs(form).some((field) => differs(field) && (field.defaultValue || field.value.trim() || field.matches("select")));

// An amount or a search is soon typed again. More fields or letters than these are not.
const FEW_FIELDS = 2;
const FEW_LETTERS = 30;

// Whether losing it would cost the user some work. A sheet looks as if it saved itself, so any change counts there.
export function holdsWork(form) {
  if (form.matches("[data-together] *, :has(textarea)")) return isEdited(form);
  const typed = inputs(form).filter((field) => field.type === "text" && differs(field)).map((field) => field.value.trim()).filter(Boolean);
  return typed.length > FEW_FIELDS || typed.join("").length > FEW_LETTERS;
}

// Whether it can be sent. If not, the user is shown what is missing.
export function isComplete(form) {
  for (const field of inputs(form)) if (field.required && !field.value.trim()) field.value = "";
  const soMany = form.querySelector("[data-so-many]");
  if (soMany) soMany.required = /^\w+ #/.test(form.querySelector("[data-lasts]").value);
  const unticked = form.querySelector("[data-tick-one]:not(:has(:checked))");
  if (unticked) tell(unticked.dataset.tickOne, true);
  form.querySelector(":invalid:not(fieldset)")?.closest("details")?.setAttribute("open", "");
  return !unticked && form.reportValidity();
}

// Makes a form ready for the next entry, but for fields with data-sticky. Gives a way to take that back.
export function empty(form) {
  const stateOf = ({ type, checked, value }) => (type === "checkbox" ? { checked } : { value });
  const held = inputs(form).map((field) => [field, stateOf(field)]);
  const putBack = (fields) => fields.forEach(([field, state]) => Object.assign(field, state));
  form.reset();
  putBack(held.filter(([field]) => "sticky" in field.dataset));
  form.dispatchEvent(new Event("emptied", { bubbles: true }));
  return () => putBack(held);
}

// The key=value pairs for what the user changed.
export function pairs(form) {
  const named = inputs(form).filter((field) => !["_", "who"].includes(field.name) && changed(field));
  return [...new Set(named.map((field) => `${field.name}=${quote(valueOf(field))}`))];
}

// A name stays one word, however many it has.
const lasting = (text) => text.match(/^(until) (start|end) (of) (.*)$/)?.slice(1) ?? text.split(" ");

// In notes, a ¶ stands for a new line.
const oneLine = (text) => text.trim().replace(/\s+/g, (gap) => (gap.includes("\n") ? " ¶ " : " "));

// Fields called _ are the command's words, in order, and those called who are its targets.
export function commandOf(form, start = form.dataset.do) {
  const words = inputs(form)
    .filter((field) => field.name === "_")
    .flatMap((field) => ("lasts" in field.dataset ? lasting(valueOf(field)) : [valueOf(field)]));
  const rest = [...words.filter(Boolean).map((word) => quote(oneLine(word))), ...pairs(form)];
  const targets = form.elements.who ? [quote(ticked(form, "who").join(","))] : [];
  return [start, ...targets, ...rest].join(" ");
}

export function json(form, button) {
  const body = button?.name ? { [button.name]: button.value } : {};
  for (const field of inputs(form).filter(changed)) {
    const place = field.closest("[data-stats]") ? (body.stats ??= {}) : body;
    place[field.name] = valueOf(field);
  }
  return body;
}
