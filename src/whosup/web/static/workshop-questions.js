// The workshop's questions: which one is open, which of its fields apply, and what it sends.
import { chosen, field, named, set, valueOf } from "./workshop-draft.js";

const KEY = "workshop question";
const studies = document.getElementById("studies");
const all = (selector, within = studies) => [...within.querySelectorAll(selector)];
const hintsOf = (select) => JSON.parse(select?.selectedOptions[0]?.dataset.hints ?? "{}");

export const formOf = (job) => all("form").find((form) => form.dataset.job === job);

// The leading picker's choice says which of the other fields apply, and what an empty box stands for.
function showHints(group) {
  const lead = group.querySelector("[data-leads]");
  const hints = { ...hintsOf(lead), ...hintsOf(group.querySelector("[data-hint=who] select"))[lead.value] };
  for (const label of all("[data-hint]", group)) {
    label.hidden = !(label.dataset.hint in hints);
    label.querySelector("input")?.setAttribute("placeholder", hints[label.dataset.hint] ?? "");
  }
}

// What is chosen in a closed section still counts, so its heading says what that is.
function summarize(section) {
  const filled = all("label:not([hidden]) > [name]", section).filter(({ value }) => value && value !== "formula");
  const said = filled.map(({ name, value }) => [name.split(".").slice(2).join("."), value].filter(Boolean).join(": "));
  section.querySelector("summary b").textContent = said.join("; ");
}

export function arrange() {
  const open = formOf(sessionStorage.getItem(KEY)) ?? formOf("simulate");
  for (const form of all("form")) form.hidden = form !== open;
  for (const button of all("[data-ask]")) button.setAttribute("aria-pressed", button.dataset.ask === open.dataset.job);
  document.getElementById("fights").hidden = !("fights" in open.dataset);
  for (const label of all("[data-when]")) {
    const [name, ...values] = JSON.parse(label.dataset.when);
    label.hidden = !values.includes(field(name).value);
  }
  all("[data-hinted]").forEach(showHints);
  all("#fights details").forEach(summarize);
}

const optionsIn = (form, pairs) => ({
  ...("fights" in form.dataset && named("fights.", pairs)),
  ...named(`${form.dataset.job}.`, pairs),
});

// Only those that the GM has set, without the defaults.
export const chosenOptions = (form) => optionsIn(form, Object.entries(chosen()));

export function options(form) {
  const shown = optionsIn(form, all("[name]").map((input) => [input.name, valueOf(input)]));
  // Just after a reload the pickers do not list the party yet, but whoever was chosen is still meant.
  return studies.querySelector("[data-unread]") ? { ...shown, ...chosenOptions(form) } : shown;
}

studies.addEventListener("click", ({ target }) => {
  if (!target.dataset.ask) return;
  sessionStorage.setItem(KEY, target.dataset.ask);
  arrange();
  if (target.dataset.ask === "tactics") document.getElementById("bidders").open = true;
});
studies.addEventListener("input", ({ target }) => {
  // A range that was typed for one stat means nothing for the next.
  if ("leads" in target.dataset) all("[data-hint] input", target.closest("[data-hinted]")).forEach((box) => set(box));
  arrange();
});
studies.addEventListener("keydown", ({ key, target }) => {
  // These fields belong to every question, and so are in no one form.
  if (key === "Enter" && target.matches("#fights input")) studies.querySelector("form:not([hidden])").requestSubmit();
});
