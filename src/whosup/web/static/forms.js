// Reading a form as a command, or as JSON.

export const quote = (text) => `"${text.replace(/["“”„‟＂]/g, '""')}"`;

const isMany = (field) => field.type === "checkbox" && field.hasAttribute("value");

function changed(field) {
  if (field.type === "hidden" || "always" in field.dataset) return true;
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  if (field.type === "select-one") return !field.selectedOptions[0]?.defaultSelected;
  return field.value !== field.defaultValue;
}

const ticked = (form, name) =>
  [...form.elements].filter((field) => field.name === name && field.checked).map((field) => field.value);

function valueOf(field) {
  if (isMany(field)) return ticked(field.form, field.name).join(",");
  if (field.type === "checkbox") return field.checked ? "yes" : "no";
  const soMany = "lasts" in field.dataset && field.form.querySelector("[data-so-many]").value.trim();
  return soMany === false ? field.value.trim() : field.value.replace(/^for #/, `for ${soMany}`);
}

const inputs = (form) => [...form.elements].filter((field) => field.name && field.matches("input, select, textarea"));

// The key=value pairs for what the user changed.
export function pairs(form) {
  const named = inputs(form).filter((field) => !["_", "who"].includes(field.name) && changed(field));
  return [...new Set(named.map((field) => `${field.name}=${quote(valueOf(field))}`))];
}

// A name stays one word, however many it has.
const lasting = (text) => text.match(/^(until) (start|end) (of) (.*)$/)?.slice(1) ?? text.split(" ");

// Fields called _ are the command's words, in order, and those called who are its targets.
export function commands(form, start) {
  const words = inputs(form)
    .filter((field) => field.name === "_")
    .flatMap((field) => ("lasts" in field.dataset ? lasting(valueOf(field)) : [valueOf(field)]));
  const rest = [...words.filter(Boolean).map(quote), ...pairs(form)];
  if (!form.elements.who) return [[start, ...rest].join(" ")];
  // Commas part names, so a name that has one needs a command to itself.
  const names = ticked(form, "who");
  const groups = [names.filter((name) => !name.includes(",")).join(","), ...names.filter((name) => name.includes(","))];
  return groups.filter(Boolean).map((group) => [start, quote(group), ...rest].join(" "));
}

export function json(form, button) {
  const body = button?.name ? { [button.name]: button.value } : {};
  for (const field of inputs(form).filter(changed)) {
    const place = field.closest("[data-stats]") ? (body.stats ??= {}) : body;
    place[field.name] = valueOf(field);
  }
  return body;
}
