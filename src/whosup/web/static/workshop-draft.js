// The workshop's draft: the fields that differ from the page's defaults, kept for each rule over a reload.
// All of a browser's tabs share one draft of a rule, so none can overwrite what another has typed.

export const rule = document.querySelector("#rule [selected]").value;
export const field = (name) => document.querySelector(`main [name="${CSS.escape(name)}"]`);

const key = (name) => `workshop ${name}`;
const SAVED = "workshop-saved";
const stored = (name) => JSON.parse(localStorage.getItem(key(name)) ?? "{}");
let changes = stored(rule);

export const chosen = () => changes;
const isOfAQuestion = (input) => Boolean(input.closest("#studies"));

export const valueOf = (input) => (input.type === "checkbox" ? (input.checked ? "yes" : "no") : input.value);

function defaultOf(input) {
  if (input.type === "checkbox") return input.defaultChecked ? "yes" : "no";
  return input.matches("select") ? (input.querySelector("[selected]") ?? input.options[0]).value : input.defaultValue;
}

function keep(item, text) {
  try {
    localStorage.setItem(item, text);
  } catch {
    // With storage full, the draft lasts as long as the page.
  }
}

const store = (name, values) => keep(key(name), JSON.stringify(values));

export const rememberRule = (name) => keep("workshop", name);
// For a new rule, whose name a deleted one may have had.
export const forgetDraftOf = (name) => store(name, {});
export const hasUnsavedText = (name) => "text" in stored(name);

// A rule that has just been saved starts afresh, here and in any other tab that shows it.
export function noteSaved(name) {
  store(name, carried());
  // The changes now belong to the saved rule, and no longer to the one that it was made from.
  store(rule, carried());
  rememberRule(name);
  keep(SAVED, JSON.stringify({ name, at: Date.now() }));
}

// A setting's slider and its way back follow its field.
function follow(input) {
  const setting = input.closest(".setting");
  setting?.classList.toggle("moved", input.name in changes);
  const slider = setting?.querySelector("[type=range]");
  if (slider) slider.value = input.value || slider.defaultValue;
  if (input.name === "text") document.getElementById("edited").hidden = !("text" in changes);
}

export function note(input) {
  const value = valueOf(input);
  // A picker's default moves with the party, so a choice is kept even while it is the default.
  const isDefault = value === defaultOf(input) && !(isOfAQuestion(input) && input.matches("select"));
  const change = isDefault || (value === "" && input.closest(".setting")) ? undefined : value;
  if (change !== changes[input.name]) {
    if (change === undefined) delete changes[input.name];
    else changes[input.name] = change;
    // Only this field is written. The others may have been changed in another tab.
    store(rule, { ...stored(rule), [input.name]: change });
  }
  follow(input);
}

function put(input, value) {
  if (input.type === "checkbox") input.checked = value === "yes";
  else if (input.value !== value) input.value = value;
  if (input.selectedIndex === -1) input.value = defaultOf(input);
}

// As if the user had typed it. Without a value, the default.
export function set(input, value = defaultOf(input)) {
  put(input, value);
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

export function restore(within) {
  for (const input of within.querySelectorAll("[name]")) {
    // A choice that is not on offer is still kept, for when its combatant or setting is typed back in.
    if (isOfAQuestion(input)) put(input, changes[input.name] ?? defaultOf(input));
    else {
      if (input.name in changes) put(input, changes[input.name]);
      note(input);
    }
  }
}

// Shows what other tabs do to the draft, and then calls `changed`.
export function followOtherTabs(changed) {
  function catchUp() {
    const before = changes;
    changes = stored(rule);
    const fields = [...document.querySelectorAll("main [name]")].filter(({ name }) => changes[name] !== before[name]);
    for (const input of fields) {
      put(input, changes[input.name] ?? defaultOf(input));
      follow(input);
    }
    if (fields.length) changed();
  }
  addEventListener("storage", (event) => {
    if (event.key === key(rule)) catchUp();
    else if (event.key === SAVED && JSON.parse(event.newValue)?.name === rule) location.reload();
  });
  // A page that the Back button brings back has heard of nothing since it was left.
  addEventListener("pageshow", ({ persisted }) => persisted && catchUp());
}

export function forget() {
  for (const input of document.querySelectorAll("main [name]")) set(input);
  store(rule, (changes = {}));
}

// What goes with a rule that has just been saved: all but what is now in its text.
const carried = () =>
  Object.fromEntries(["party", "compare", "action", "span"].map((name) => [name, field(name).value]));

export const named = (prefix, pairs) =>
  Object.fromEntries(pairs.filter(([name]) => name.startsWith(prefix)).map(([name, value]) => [name.slice(prefix.length), value]));

// The width at which charts fill their grid's columns, so that their text is never scaled.
export function chartWidth() {
  const [gap, padding, least] = [12, 26, 400];
  const room = document.getElementById("odds").clientWidth;
  const columns = Math.max(1, Math.floor((room + gap) / (least + gap)));
  return Math.max(240, Math.min(900, Math.floor((room + gap) / columns) - gap - padding));
}

export const draft = () => ({
  rule,
  text: field("text").value,
  ...carried(),
  settings: named("settings.", Object.entries(changes)),
  width: chartWidth(),
});
