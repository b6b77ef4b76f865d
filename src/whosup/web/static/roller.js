// A player's dice. The server rolls them into the log, and the result is shown large here.
import { quote } from "./forms.js";
import { command } from "./send.js";

// In milliseconds.
const SHOWN = 12_000;
const REMEMBERED = 4;

const roller = document.getElementById("roller");
const rolled = document.getElementById("rolled");
const form = document.getElementById("formula");
const field = form.querySelector("input");
const toggle = roller.querySelector("[aria-controls]");
const awaited = new Set();
let recent = JSON.parse(localStorage.getItem("formulas")) ?? [];
let fading;

const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });

function show({ dice, result, working }) {
  const card = document.createElement("div");
  card.append(element("b", result), " ", element("span", dice), " ", element("small", working));
  rolled.replaceChildren(card);
  clearTimeout(fading);
  fading = setTimeout(() => rolled.replaceChildren(), SHOWN);
}

// Gives true once the dice have been rolled. A second tap on a slow network rolls nothing more.
async function roll(formula) {
  if (awaited.has(formula)) return false;
  awaited.add(formula);
  const answer = await command([`dice ${quote(formula)}`]);
  awaited.delete(formula);
  if (answer) show(answer.rolled);
  return Boolean(answer);
}

function listRecent() {
  const buttons = recent.map((formula) => {
    const button = Object.assign(element("button", formula), { type: "button" });
    button.setAttribute("aria-label", `Roll ${formula}`);
    button.dataset.roll = formula;
    return button;
  });
  form.querySelector(".recent").replaceChildren(...buttons);
}

roller.addEventListener("click", ({ target }) => target.dataset.roll && roll(target.dataset.roll));
rolled.addEventListener("click", () => rolled.replaceChildren());

toggle.addEventListener("click", () => {
  form.hidden = !form.hidden;
  toggle.setAttribute("aria-expanded", !form.hidden);
  // The keyboard would cover the formulas that they may have come for.
  if (!form.hidden && !recent.length) field.focus();
});

form.addEventListener("submit", async () => {
  const formula = field.value.trim();
  if (!formula || !(await roll(formula))) return;
  if (field.value.trim() === formula) {
    form.reset();
    field.blur();
  }
  if (!recent.includes(formula)) recent = [...recent, formula].slice(-REMEMBERED);
  localStorage.setItem("formulas", JSON.stringify(recent));
  listRecent();
});

listRecent();
