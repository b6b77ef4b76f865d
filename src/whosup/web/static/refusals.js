// Saying why something was refused, in the words of the form that it came from.
import { tell } from "./toast.js";

// A field is known by its name or, if it is one of a command's words, by its data-called.
function fieldCalled(key, forms) {
  const fields = forms.flatMap((form) => [...form.elements]).filter(({ name, dataset }) => key === (dataset.called ?? name));
  return fields.find((field) => field.value !== field.defaultValue) ?? fields[0];
}

const labelOf = (field) => field.labels?.[0]?.querySelector("span")?.firstChild.textContent.trim() ?? field.getAttribute("aria-label");

function pointAt(field) {
  field.closest("details")?.setAttribute("open", "");
  field.setAttribute("aria-invalid", "true");
  field.form.addEventListener("input", () => field.removeAttribute("aria-invalid"), { once: true });
  // Outside a dialog the keyboard belongs to the fight, and the GM may have moved on.
  if (!field.closest("dialog")) return;
  field.focus();
  field.select?.();
}

// `detail` is the cause as someone who types commands is told it, and `form` is the same without their syntax.
export function showRefusal({ detail, form }, forms = []) {
  const field = form?.field && fieldCalled(form.field, forms);
  const label = field && labelOf(field);
  tell(label ? `${label}: ${form.words}` : form && !form.field ? form.words : detail, true);
  if (label) pointAt(field);
}
