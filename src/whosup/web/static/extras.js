// What the GM has typed for the present turn: "Note or modifier", and the total of real dice.
import { isEdited, pairs } from "./forms.js";
import { fetchText, tell } from "./send.js";

const panel = () => document.querySelector("#extras form");
const isNote = (pair) => pair.startsWith("note=");
let unsent, previewed;

// The command with what it can take of that, and words for whatever it cannot.
export function withExtras(line) {
  const [verb] = line.split(" ");
  if (!["act", "pass", "hold"].includes(verb)) return { line };
  const dice = document.querySelector("#real-dice [name=roll]")?.form;
  const forms = [panel(), !/ roll=[^ ]+$/.test(line) && dice].filter((form) => form && isEdited(form));
  const typed = forms.flatMap(pairs);
  const used = verb === "act" ? typed : typed.filter(isNote);
  unsent = undefined;
  const remark = used.length < typed.length ? `Modifiers and dice are for an action, so the ${verb} did not use them.` : "";
  return { line: [line, ...used].join(" "), remark };
}

// Each action's button says where it leads with the modifiers as they now are.
async function preview() {
  const form = panel();
  if (!form) return;
  const modifiers = pairs(form).filter((pair) => !isNote(pair)).join(" ");
  if (!modifiers && previewed?.form !== form) return;
  const mine = (previewed = { form });
  const answer = await fetchText(`${form.dataset.previews}?${new URLSearchParams({ modifiers })}`);
  if (answer === null || previewed !== mine || !form.isConnected) return;
  const places = document.querySelectorAll(".actions .action small");
  JSON.parse(answer).forEach((result, place) => places[place]?.replaceChildren(result));
}

async function fillOnOpening({ target }) {
  if (!target.dataset.fill || !target.open || target.querySelector("form")) return;
  const html = await fetchText(target.dataset.fill);
  if (html !== null && !target.querySelector("form")) target.insertAdjacentHTML("beforeend", html);
}

document.addEventListener("toggle", fillOnOpening, true);
document.addEventListener("input", ({ target }) => {
  if (!target.closest("#extras")) return;
  unsent = target.form;
  preview();
});
document.addEventListener("updated", () => {
  if (unsent && !unsent.isConnected) {
    if (isEdited(unsent)) tell("That turn ended without your note or modifier.", true);
    unsent = undefined;
  }
  preview();
});
