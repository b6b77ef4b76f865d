// Changing the order by dragging a row's grip, or with Shift and an arrow key.
import { choose, chosen, rows } from "./choosing.js";
import { dialog } from "./dialog.js";
import { quote } from "./forms.js";
import { command, tell } from "./send.js";

// In pixels: how near the list's edge a drag begins to scroll it.
const EDGE = 24;
const lanes = document.getElementById("lanes");
const isMovable = (row) => row?.querySelector(".grip");
let dragged, landing, moving;

async function move(row, how, other) {
  // The next key must find the rows where this move has put them.
  if (moving) return;
  moving = true;
  const answer = await command([`move ${quote(row.dataset.id)} ${how} ${quote(other)}`]);
  // A timeline's rows stay put, so it could look as if nothing had happened.
  if (answer && lanes.querySelector(".timed")) tell(`${row.dataset.id} now goes ${how} ${other}.`);
  moving = false;
}

// A timeline's rows keep their places, so there the order is the one that the strip shows.
function namesInOrder() {
  if (!lanes.querySelector(".timed")) return rows().filter(isMovable).map((row) => row.dataset.id);
  const coming = [...document.querySelectorAll(".strip [data-who]")].map((step) => step.dataset.who);
  return [...new Set([lanes.querySelector(".lane.up")?.dataset.id, ...coming])].filter(Boolean);
}

document.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  const elsewhere = event.target.matches("input, select, textarea, #log") && !dialog.contains(event.target);
  if (!step || dialog.open || elsewhere || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const onGrip = event.target.matches(".grip");
  const row = onGrip ? event.target.closest(".lane") : chosen();
  if (!(event.shiftKey || onGrip)) {
    const next = rows()[row ? rows().indexOf(row) + step : 0];
    return next && choose(next);
  }
  const names = namesInOrder();
  const other = isMovable(row) && names.includes(row.dataset.id) && names[names.indexOf(row.dataset.id) + step];
  if (!other) return;
  choose(row);
  move(row, step < 0 ? "before" : "after", other);
});

function mark(row, how) {
  delete landing?.row.dataset.drop;
  landing = row ? { row, how } : undefined;
  if (row) row.dataset.drop = how;
}

function letGo() {
  mark();
  delete dragged?.dataset.dragged;
  dragged = undefined;
}

lanes.addEventListener("pointerdown", (event) => {
  if (!event.target.matches(".grip") || event.button) return;
  event.target.setPointerCapture(event.pointerId);
  dragged = event.target.closest(".lane");
});

lanes.addEventListener("pointermove", ({ clientY }) => {
  if (!dragged) return;
  dragged.dataset.dragged = "";
  const frame = lanes.getBoundingClientRect();
  lanes.scrollTop += (clientY > frame.bottom - EDGE) * EDGE - (clientY < frame.top + EDGE) * EDGE;
  const movable = rows().filter(isMovable);
  const under = movable.find((row) => clientY < row.getBoundingClientRect().bottom) ?? movable.at(-1);
  const box = under?.getBoundingClientRect();
  mark(under !== dragged && under, box && clientY < box.top + box.height / 2 ? "before" : "after");
});

lanes.addEventListener("pointerup", () => {
  if (dragged?.isConnected && landing) move(dragged, landing.how, landing.row.dataset.id);
  letGo();
});
lanes.addEventListener("pointercancel", letGo);
addEventListener("keydown", ({ key }) => key === "Escape" && letGo());
