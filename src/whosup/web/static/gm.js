// The GM's keys and command box.
import { chosen } from "./choosing.js";
import { run } from "./controls.js";
import { dialog, open } from "./dialog.js";
import { withExtras } from "./extras.js";
import "./lanes.js";
import "./live.js";
import "./reorder.js";
import { command, tell } from "./send.js";
import "./targets.js";
import "./timeline.js";

const box = document.getElementById("command");
const typed = [];
let recalled = 0;

box.form.addEventListener("submit", async () => {
  const line = box.value.trim();
  if (!line) return;
  recalled = typed.push(line);
  box.value = "";
  const [verb, topic = ""] = line.toLowerCase().split(/\s+/);
  if (["help", "?"].includes(verb)) return open(`${box.dataset.help}?${new URLSearchParams({ topic })}`);
  // Typing what a button says is pressing it, with the bids or dice that it gathers.
  const button = document.querySelector(`[data-gathers]:not([data-instead])[data-do="${CSS.escape(line.toLowerCase())}"]`);
  if (button && (await run(button))) return;
  const { line: whole, remark = "" } = withExtras(line);
  if (!button && (await command([whole], undefined, ({ detail }) => tell(detail, true)))) tell(remark);
  else box.value ||= line;
});

// While WebKit shows suggestions, Enter only closes them, so "start" would need a second Enter.
box.addEventListener("keydown", (event) => {
  const isWhole = (option) => option.value.trim() === box.value.trim().toLowerCase();
  if (event.key !== "Enter" || ![...box.list.options].some(isWhole)) return;
  event.preventDefault();
  box.form.requestSubmit();
});

box.addEventListener("keydown", (event) => {
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (!step || (box.value && box.value !== typed[recalled])) return;
  event.preventDefault();
  recalled = Math.min(typed.length, Math.max(0, recalled + step));
  box.value = typed[recalled] ?? "";
});

document.addEventListener("click", ({ target }) => {
  const { about } = target.closest("button")?.dataset ?? {};
  if (!about) return;
  const name = target.closest("[data-id]").dataset.id;
  open(`${target.closest(".lanes").dataset[about]}?${new URLSearchParams({ name })}`);
});

// Several rows can have a button with one key. The chosen row's comes first, and only its effect can be ended.
function controlFor(letter) {
  const has = `[data-key~="${CSS.escape(letter)}"]`;
  return chosen()?.querySelector(has) ?? document.querySelector(`${has}:not(.effect)`);
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || dialog.open) return;
  // A dialog that has just closed may still have the focus.
  if (target.matches("input, select, textarea") && !dialog.contains(target)) return key === "Escape" && target.blur();
  if (key === " ") return;
  // The digit itself then lands in the field.
  if (/^\d$/.test(key)) return document.querySelector("[data-dice]")?.focus();
  const letter = event.shiftKey ? key.toUpperCase() : key.toLowerCase();
  const control = key === "/" ? box : controlFor(letter);
  if (!control) return;
  event.preventDefault();
  if (control === box) box.focus();
  else control.click();
});
