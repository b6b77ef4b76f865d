// One gesture does one thing. On every page, a tap or a key is stopped before it reaches a control when:
//   1. it repeats the press just before it, as the second half of a double tap does;
//   2. the control has only just appeared, moved or changed its meaning, so it was not what was aimed at;
//   3. the page is waiting for a dialog, or for the answer to one. Then typed-ahead.js may keep the keys.
// A button with data-repeat, such as a digit, may be tapped as fast as anyone likes.
import { tell } from "./toast.js";
import { turnToken } from "./turn.js";
import { isKeeping, isReplaying, keep, stopKeeping } from "./typed-ahead.js";

// In milliseconds: longer than a double tap, and shorter than a quick run of turns.
const MOMENT = 360;
// In milliseconds: how long someone may pause between two letters of a word.
const PAUSE = 1500;
// In pixels: how far apart the halves of a double tap may land.
const SPOT = 30;
const CONTROLS = "button, a[href], summary, [type=checkbox], [type=radio], [type=file]";

const dialog = document.getElementById("dialog");
// For each control, when it last changed and why: "opened" with its dialog or page, "asked" for by
// this person's last press, or "unasked".
const changes = new WeakMap();
const pageLoad = { at: Date.now(), why: "opened" };
// A double tap's second half may land on the page that the first half led to.
let lastPress = JSON.parse(sessionStorage.getItem("press")) ?? {};
let lastKey = {};
let askedUntil = 0;
// When the turn on the screen last changed. A key pressed just afterwards was meant for the turn before.
let newTurn = {};
let settling;

// When it happened, and not when a busy page got round to it.
const timeOf = (event) => Date.now() - (performance.now() - event.timeStamp);
const isRecent = (earlier, at) => Math.abs(at - earlier.at) < MOMENT;

const orderOf = (control) => control.dataset.do ?? control.dataset.post ?? control.form?.dataset.do ?? control.form?.dataset.post;

export function meaningOf(control) {
  const forThisTurn = control.closest("[data-turn]");
  return [orderOf(control), control.title, forThisTurn && turnToken()].join("\n");
}

// The button that moves the fight on has one key, whatever it is called this turn.
const jobOf = (control) => control.dataset.key?.split(" ")[0] ?? control.textContent;

// Marks the page for as long as a press might be stopped, for whatever drives it by script.
function unsettle() {
  document.body.dataset.settling = "";
  clearTimeout(settling);
  settling = setTimeout(() => delete document.body.dataset.settling, MOMENT);
}

function stop(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function pressOf(event, control) {
  const spot = event.detail ? [event.clientX, event.clientY] : null;
  return { at: timeOf(event), spot, control, job: control && jobOf(control) };
}

const onLastSpot = ({ spot }) => spot && lastPress.spot && Math.hypot(...spot.map((at, axis) => at - lastPress.spot[axis])) < SPOT;

function isRepeat(press) {
  const onPad = [press, lastPress].every(({ control }) => control?.matches("[data-repeat]"));
  return !onPad && isRecent(lastPress, press.at) && (onLastSpot(press) || (press.control && press.control === lastPress.control));
}

function isUnseen(press) {
  const change = changes.get(press.control) ?? pageLoad;
  if (!isRecent(change, press.at) || (change.onlyMoved && !press.spot)) return false;
  if (change.why === "unasked" || (change.why === "asked" && isRecent(lastPress, press.at))) return true;
  // They expected a change, but may have tapped again because it was slow to come.
  return onLastSpot(press) && press.job !== lastPress.job;
}

function judgeClick(event) {
  if (isReplaying()) return;
  const control = event.target.closest(CONTROLS);
  const press = pressOf(event, control);
  if (isRepeat(press)) {
    stop(event);
    lastPress.at = press.at;
  } else if (!control) {
    return;
  } else if (control.closest("[data-sending]")) {
    stop(event);
    tell("This is still being sent. You can close it and go on.");
  } else if (isUnseen(press)) {
    stop(event);
    tell("The screen had just changed, so that did nothing.", true);
  } else {
    lastPress = press;
    if (press.spot) lastKey = {};
  }
  unsettle();
}

// Nor may a second tap take the focus, or open a list.
function judgeMouseDown(event) {
  // Whoever clicks a field means to type there, and not to press the page's keys.
  if (event.target.matches("[data-sending] :is(input, textarea)")) stopKeeping();
  if (isRepeat(pressOf(event, event.target.closest(CONTROLS)))) event.preventDefault();
}

function judgeKey(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  // Enter ends what was being typed, whichever key is held with it.
  if (isReplaying() || key === "Shift" || ((ctrlKey || metaKey || altKey) && key !== "Enter")) return;
  const isText = key.length === 1;
  // A dialog that has just closed may still have the focus.
  const inField = target.matches("input, select, textarea") && !dialog.contains(target);
  const isShortcut = isText && key !== " " && !(isKeeping() || dialog.open || inField);
  const isPress = isShortcut || (key === "Enter" && !target.matches("textarea"));
  const before = lastKey;
  lastKey = { key, at: timeOf(event), typing: isText && !isShortcut };
  const isBounce = isPress && (event.repeat || (isRecent(before, lastKey.at) && key === before.key));
  if (key === "Escape") {
    stopKeeping();
    lastPress = {};
  } else if (isKeeping() && (isText || /^(Enter|Backspace|Tab|Arrow)/.test(key))) {
    stop(event);
    if (!isBounce) keep(event, isRecent(newTurn, lastKey.at) ? null : turnToken());
  } else if (isBounce) {
    stop(event);
  } else if (isShortcut && before.typing && lastKey.at - before.at < (before.stopped ? MOMENT : PAUSE)) {
    // The field that they were typing in has gone, and these are still its letters.
    stop(event);
    Object.assign(lastKey, { typing: true, stopped: true });
    tell("There was nowhere to type that, so it did nothing.", true);
  }
  if (isText || isPress) unsettle();
}

// Pressing the same thing again after changing a field is a new gesture.
function noteInput({ target }) {
  lastKey.key = undefined;
  if (target !== lastPress.control) lastPress = { at: lastPress.at };
}

addEventListener("click", judgeClick, true);
addEventListener("mousedown", judgeMouseDown, true);
addEventListener("keydown", judgeKey, true);
addEventListener("input", noteInput, true);
document.addEventListener("retyped", ({ detail }) => (lastKey.typing = detail.inMidWord));
addEventListener("pagehide", () => sessionStorage.setItem("press", JSON.stringify({ ...lastPress, control: undefined })));
unsettle();

// The change that this request brings is no surprise. It may arrive just before the answer, or just after.
export async function asking(request) {
  askedUntil = Infinity;
  const answer = await request;
  askedUntil &&= answer ? Date.now() + MOMENT : 0;
  return answer;
}

function survey() {
  const senders = [...document.querySelectorAll("button")].filter(orderOf);
  return new Map(senders.map((button) => [button, { meaning: meaningOf(button), box: button.getBoundingClientRect() }]));
}

// Runs `redraw`, and notes which of the buttons that send something are not as they were.
export function changing(redraw) {
  const [before, turn] = [survey(), turnToken()];
  redraw();
  if (turnToken() !== turn) newTurn = { at: Date.now() };
  const change = { at: Date.now(), why: Date.now() < askedUntil ? "asked" : "unasked" };
  askedUntil = 0;
  for (const [button, { meaning, box }] of survey()) {
    const was = before.get(button);
    const moved = was && (Math.abs(box.x - was.box.x) > box.width / 2 || Math.abs(box.y - was.box.y) > box.height / 2);
    if (was?.meaning !== meaning) changes.set(button, change);
    else if (moved) changes.set(button, { ...change, onlyMoved: true });
    else continue;
    unsettle();
  }
}

export function dialogShown() {
  const change = { at: Date.now(), why: "opened" };
  for (const control of dialog.querySelectorAll(CONTROLS)) changes.set(control, change);
  unsettle();
}
