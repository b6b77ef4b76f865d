// The chosen row, whose card is shown beside the list. Each new turn goes back to whoever is up.
import { changing } from "./gestures.js";
import { fill } from "./morph.js";
import { fetchText } from "./send.js";
import { turnToken } from "./turn.js";

const lanes = document.getElementById("lanes");
const [ofTheTurn, ofTheChosen] = ["card", "chosen"].map((id) => document.getElementById(id));
let choice, latest;

export const rows = () => [...lanes.querySelectorAll(".lanes .lane")];
const picked = () => rows().find((row) => row.dataset.id === choice?.name);
export const chosen = () => picked() ?? lanes.querySelector("[data-current]");

async function show() {
  const row = picked();
  if (!row) choice = undefined;
  for (const each of rows()) each.toggleAttribute("data-chosen", each === row);
  const mine = (latest = {});
  const html = row && (await fetchText(`${row.parentNode.dataset.card}?${new URLSearchParams({ name: choice.name })}`));
  if (latest !== mine || html === null) return;
  changing(() => {
    fill(ofTheChosen, html ?? "");
    ofTheTurn.hidden = Boolean(html);
  });
}

export function choose(row) {
  choice = { name: row.dataset.id, turn: turnToken() };
  row.scrollIntoView({ block: "nearest" });
  show();
}

lanes.addEventListener("click", ({ target }) => {
  const row = target.closest(".lanes .lane[data-id]");
  if (row && !target.closest("button:not(.name), input")) choose(row);
});

document.addEventListener("updated", () => {
  if (!choice) return;
  if (choice.turn !== turnToken()) choice = undefined;
  show();
});
