// The workshop: the odds follow the draft, which can be downloaded, saved and played.
import { follow } from "./controls.js";
import { fill } from "./morph.js";
import { post, tell } from "./send.js";
import {
  chartWidth, draft, field, followOtherTabs, forget, hasUnsavedText, note, noteSaved, rememberRule, restore, rule, set,
} from "./workshop-draft.js";
import { goToError, showError } from "./workshop-editor.js";
import { downloadRule, printHandout, saveAs } from "./workshop-files.js";
import { jobPath, markIfOutdated } from "./workshop-jobs.js";
import { arrange } from "./workshop-questions.js";

const [SLIDING, TYPING] = [80, 400];
const main = document.querySelector("main");
const odds = document.getElementById("odds");
const picker = document.getElementById("rule");
const tab = crypto.getRandomValues(new Uint32Array(2)).join("-");
const regions = {};
let [asked, answered, timer, width] = [0, 0, null, 0];

const address = (name) => `/workshop?${new URLSearchParams({ rule: name })}`;
const send = (path, body) =>
  fetch(path, { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) });

function show(answer) {
  for (const [id, html] of Object.entries(answer.regions ?? {})) {
    if (regions[id] === html) continue;
    fill(document.getElementById(id), (regions[id] = html));
    restore(document.getElementById(id));
  }
  arrange();
  odds.classList.toggle("old", Boolean(answer.error));
  if (!answer.error) {
    odds.querySelector("h2").textContent = answer.title;
    fill(odds.querySelector(".report"), answer.html);
    odds.querySelector(".warning")?.setAttribute("id", "warnings");
    const link = odds.querySelector("header a");
    link.hidden = !answer.warnings;
    link.textContent = `${answer.warnings} warning${answer.warnings === 1 ? "" : "s"}`;
  } else if (!odds.querySelector(".report").childElementCount) odds.querySelector("h2").textContent = "No odds yet";
  showError(answer.error ?? null);
}

async function preview() {
  const mine = ++asked;
  [timer, width] = [null, chartWidth()];
  const answer = await send(`/workshop/preview?tab=${tab}`, draft())
    .then((response) => response.json())
    .catch(() => ({ detail: "the table did not answer" }));
  if (answer.overtaken || mine < answered) return;
  answered = mine;
  show(answer.detail ? { error: { cause: answer.detail } } : answer);
  if (mine === asked && !timer) odds.setAttribute("aria-busy", false);
}

// A slider is followed as it moves; typing, once it pauses.
function refresh(typing) {
  odds.setAttribute("aria-busy", true);
  markIfOutdated();
  if (typing) clearTimeout(timer);
  if (typing || !timer) timer = setTimeout(preview, typing ? TYPING : SLIDING);
}

main.addEventListener("input", ({ target, inputType }) => {
  if (target.type === "range") return set(target.closest(".setting").querySelector("[name]"), target.value);
  if (!target.name) return;
  note(target);
  if (target.closest("#studies")) markIfOutdated();
  else if (!target.closest("#save")) refresh(Boolean(inputType));
});

async function take(how) {
  const { dataset, value: name } = document.getElementById("source").selectedOptions[0];
  const query = new URLSearchParams({ rule, kind: dataset.kind, name, compare: field("compare").value });
  const answer = await (await fetch(`/workshop/party?${query}`)).json();
  if (answer.detail) return tell(answer.detail, true);
  const party = field("party");
  const text = [how === "add" && party.value.trimEnd(), answer.party].filter(Boolean).join("\n");
  // Typed in this way, Ctrl-Z brings back what was there.
  party.focus();
  party.select();
  if (!document.execCommand("insertText", false, text)) set(party, text);
  party.scrollLeft = 0;
  tell(answer.say ?? "");
}

async function download(button) {
  const file = `report.${button.dataset.download}`;
  const response = await (button.closest("#job") ? fetch(`${jobPath()}/${file}`) : send(`/workshop/${file}`, draft()));
  if (!response.ok) return tell((await response.json()).detail, true);
  saveAs(await response.blob(), `${rule} ${file}`);
}

// The server may have questions. `allowed` holds those that the GM has said yes to.
async function save(play, allowed = {}) {
  const name = field("name").value.trim();
  const answer = await post("/workshop/save", { ...draft(), name, play, ...allowed });
  const loses = answer?.allows === "replace" && name !== rule && hasUnsavedText(name);
  const warning = loses ? " Your unsaved edits to its text will be lost too." : "";
  if (answer?.ask && confirm(answer.ask + warning)) await save(play, { ...allowed, [answer.allows]: true });
  if (answer?.error) {
    showError(answer.error);
    goToError();
  }
  if (!answer?.saved) return;
  noteSaved(answer.saved);
  const started = answer.started ? " The fight has started, with its surprise." : "";
  follow({ go: answer.go ?? address(answer.saved), say: `Saved as ${answer.saved}.${started}` });
}

const waiting = new WeakSet();

async function once(control, work) {
  if (waiting.has(control)) return;
  waiting.add(control);
  await work().catch(() => tell("The table did not answer.", true));
  waiting.delete(control);
}

main.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button) return;
  if ("back" in button.dataset) {
    const input = button.closest(".setting").querySelector("[name]");
    set(input);
    input.focus();
  } else if (button.dataset.take) once(button, () => take(button.dataset.take));
  else if (button.dataset.download) once(button, () => download(button));
  else if (button.id === "print-handout") once(button, printHandout);
  else if (button.id === "download-rule") once(button, downloadRule);
  else if (button.id === "afresh" && confirm("Throw away this draft, and go back to the rule as it is saved?")) {
    forget();
    markIfOutdated();
  }
});
document.getElementById("save").addEventListener("submit", ({ target, submitter }) => {
  once(target, () => save(submitter.value === "play"));
});
picker.addEventListener("change", () => location.assign(address(picker.value)));
addEventListener("pageshow", () => (picker.value = rule));

// Without a rule in the address, go on with the last one.
const last = localStorage.getItem("workshop");
if (picker.dataset.asked === "no" && last !== rule && [...picker.options].some(({ value }) => value === last)) {
  location.replace(address(last));
} else {
  rememberRule(rule);
  restore(main);
  arrange();
  followOtherTabs(() => {
    arrange();
    showError(null);
    refresh(true);
  });
  showError(null);
  preview();
  new ResizeObserver(() => Math.abs(chartWidth() - width) > 24 && refresh(true)).observe(odds);
}
