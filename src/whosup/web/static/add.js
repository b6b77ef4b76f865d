// The Add dialog: its Name box searches the library, and the form adds whichever option is marked.
import { follow } from "./controls.js";
import { dialog } from "./dialog.js";
import { Finder } from "./finder.js";
import { empty, json } from "./forms.js";
import { showRefusal } from "./refusals.js";
import { post } from "./send.js";
import { typingAhead } from "./typed-ahead.js";

// Filling in any other field means that the GM is describing someone new.
const FOR_ANYONE = ["_", "copies", "mob", "hidden", "alias"];

const searching = new WeakSet();

function searchFrom(form) {
  const { _: box, copies } = form.elements;
  const area = form.querySelector(".finding");
  const someoneNew = form.querySelector("#someone-new");
  const addButton = form.querySelector("footer .primary");
  // The side is kept from one entry to the next, and must not put the next goblin in the party.
  const touched = new Set();
  let busy = false;
  let byHand = false;

  const describesSomeone = () => Object.keys(json(form)).some((name) => !FOR_ANYONE.includes(name));
  const finder = new Finder({
    box,
    area,
    answers: area.querySelector("[data-kept]"),
    address: () => `${form.dataset.library}/search?${new URLSearchParams({ typed: box.value.trim(), copies: copies.value })}`,
    usual: () => (!describesSomeone() && area.querySelector("[data-likely]")) || someoneNew,
    onChoice(option) {
      const anew = area.querySelector("[data-likely]") ? "Add as someone new" : "Add";
      addButton.textContent = option?.dataset.character ? `Add ${option.querySelector("b").textContent}` : anew;
      for (const key of area.querySelectorAll("[data-copies]")) key.setAttribute("aria-pressed", key.dataset.copies === copies.value);
    },
  });

  async function bring({ group, character, asked }, stay) {
    const stats = Object.fromEntries(Object.entries(json(form)).filter(([name]) => name !== "_" && touched.has(name)));
    if (asked) stats.copies = asked;
    // A form that stays is emptied at once, or the next name would be added to this one.
    const putBack = stay && empty(form);
    if (stay) box.focus();
    const answer = await post(`${form.dataset.library}/bring`, { group, name: character, stats }, (refusal) => showRefusal(refusal, [form]));
    if (!answer && putBack) {
      putBack();
      for (const name of Object.keys(stats)) touched.add(name);
      finder.ask();
    }
    await follow(answer, stay || !form.isConnected);
    return answer;
  }

  async function add(button) {
    const option = await finder.settled();
    if (!option || !form.isConnected || !dialog.open) return;
    const stay = button?.matches("[data-stay]");
    // A form that is emptied as it is sent cannot send the same thing twice.
    if (stay) busy = false;
    if (option !== someoneNew) {
      const bringing = bring(option.dataset, stay);
      // What is typed while a dialog waits to close is the next entry.
      return stay ? bringing : typingAhead(bringing);
    }
    // A form ignores a new submit until the one before has finished.
    await new Promise((resume) => setTimeout(resume));
    byHand = true;
    form.requestSubmit(button);
    byHand = false;
  }

  form.addEventListener("submit", async (event) => {
    const isNew = finder.chosen === someoneNew && (finder.picked || describesSomeone());
    // controls.js sends the form itself.
    if (byHand || isNew || area.hidden) return;
    event.preventDefault();
    event.stopPropagation();
    if (busy) return;
    busy = true;
    await add(event.submitter).finally(() => (busy = false));
  });

  form.addEventListener("input", ({ target }) => {
    touched.add(target.name);
    finder.ask();
  });

  form.addEventListener("emptied", () => {
    touched.clear();
    finder.pick(undefined);
    finder.ask();
  });

  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.shiftKey) return;
    event.preventDefault();
    finder.pick(someoneNew);
    form.requestSubmit();
  });

  // A phone's keyboard stays up, and the dialog stays where it is.
  area.addEventListener("mousedown", (event) => event.target.closest("button") && event.preventDefault());

  area.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.dataset.copies) {
      copies.value = copies.value === button.dataset.copies ? "" : button.dataset.copies;
      finder.ask();
    } else if (button) {
      finder.pick(button);
      if (button !== someoneNew) form.requestSubmit();
    }
  });

  finder.ask();
}

// The dialog gives its Name box the focus as it opens, before any keys that were typed ahead reach it.
function notice() {
  const form = dialog.querySelector("form[data-library]");
  if (!form || searching.has(form)) return;
  searching.add(form);
  searchFrom(form);
}

dialog.addEventListener("focusin", notice);
notice();
