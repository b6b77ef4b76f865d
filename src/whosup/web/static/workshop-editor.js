// The workshop's tabs and line-numbered editors, and errors shown beside the field that has them.
import { field } from "./workshop-draft.js";

const PLACES = { text: "Rule text", party: "Party", settings: "Settings" };
const held = document.getElementById("held");
let shown = null;

const sentence = (words) => words[0].toUpperCase() + words.slice(1);

export function inWords({ field: name, line, cause }) {
  const place = [PLACES[name], line && `line ${line}`].filter(Boolean).join(", ");
  return place ? `${place}: ${cause}` : sentence(cause);
}

export function showTab(name) {
  for (const tab of document.querySelectorAll("[data-tab]")) tab.setAttribute("aria-pressed", tab.dataset.tab === name);
  for (const pane of document.querySelectorAll("[data-pane]")) pane.hidden = pane.dataset.pane !== name;
  sessionStorage.setItem("workshop tab", name);
}

export function number(area) {
  const gutter = area.previousElementSibling;
  const numbers = area.value.split("\n").map((_, place) => `${place + 1}\n`);
  const wrong = shown?.field === area.name && shown.line <= numbers.length ? shown.line : null;
  if (wrong) {
    const mark = Object.assign(document.createElement("mark"), { textContent: numbers[wrong - 1] });
    gutter.replaceChildren(numbers.slice(0, wrong - 1).join(""), mark, numbers.slice(wrong).join(""));
  } else gutter.textContent = numbers.join("");
  gutter.scrollTop = area.scrollTop;
}

// Null takes the error away.
export function showError(error) {
  shown = error;
  for (const place of document.querySelectorAll("[id^=error-]")) {
    const name = place.id.replace("error-", "");
    const here = name === error?.field;
    place.textContent = !here ? "" : error.line ? `Line ${error.line}: ${error.cause}` : sentence(error.cause);
    field(name)?.setAttribute("aria-invalid", here);
    document.querySelector(`[data-tab="${name}"]`)?.classList.toggle("wrong", here);
  }
  document.querySelectorAll(".editor textarea").forEach(number);
  held.hidden = !error || error.field === "name";
  if (held.hidden) return;
  const old = document.querySelector("#odds .report").childElementCount ? " The results below are from before." : "";
  held.firstElementChild.textContent = inWords(error).replace(/[^.?]$/, "$&.") + old;
  held.lastElementChild.hidden = !error.field;
}

export function goToError() {
  if (shown.field in PLACES) showTab(shown.field);
  const input = field(shown.field) ?? document.querySelector(".moved [name]");
  input?.focus();
  if (!shown.line) return;
  const rows = input.value.split("\n");
  const start = rows.slice(0, shown.line - 1).reduce((sum, row) => sum + row.length + 1, 0);
  input.setSelectionRange(start, start + (rows[shown.line - 1] ?? "").length);
  input.scrollTop = (shown.line - 4) * parseFloat(getComputedStyle(input).lineHeight);
}

for (const area of document.querySelectorAll(".editor textarea")) {
  area.addEventListener("scroll", () => (area.previousElementSibling.scrollTop = area.scrollTop));
  area.addEventListener("input", () => number(area));
}
for (const tab of document.querySelectorAll("[data-tab]")) tab.addEventListener("click", () => showTab(tab.dataset.tab));
document.getElementById("show-error").addEventListener("click", goToError);
showTab(sessionStorage.getItem("workshop tab") ?? "settings");
