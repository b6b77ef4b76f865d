// The workshop's long jobs: start one from a form with data-job, follow it, cancel it, and show its report.
import { post } from "./send.js";
import { draft, field, rule, set } from "./workshop-draft.js";
import { inWords } from "./workshop-editor.js";
import { chosenOptions, formOf, options } from "./workshop-questions.js";

const POLL = 250;
const KEY = `workshop job ${rule}`;
const INPUTS_KEY = `workshop inputs ${rule}`;
const INPUTS = {
  text: "the rule's text", settings: "the settings", party: "the party", action: "the action",
  compare: "the compared rule", question: "the question's choices",
};
const [running, result, failure, adopt, goFirst, outdated] = ["running", "job", "job-error", "adopt", "go-first", "outdated"].map(
  (id) => document.getElementById(id),
);
let id, best, earlier;

export const jobPath = () => `/workshop/jobs/${id}`;

function drop() {
  id = null;
  sessionStorage.removeItem(KEY);
  running.hidden = result.hidden = true;
}

// The parts of the draft that a job's result rests on. Few questions look at the compared rule.
function inputs(kind) {
  const { text, settings, party, action, compare } = draft();
  const [form, inOrder] = [formOf(kind), (values) => JSON.stringify(Object.entries(values).sort())];
  const question = form ? chosenOptions(form) : {};
  const compares = field(`${kind}.against`) && !question.against;
  return { kind, text, party, action, settings: inOrder(settings), question: inOrder(question), ...(compares && { compare }) };
}

export function markIfOutdated() {
  const then = JSON.parse(sessionStorage.getItem(INPUTS_KEY) ?? "{}");
  const now = { ...then, ...inputs(then.kind) };
  const changed = Object.keys(then).filter((name) => then[name] !== now[name]);
  const listed = new Intl.ListFormat("en").format(changed.map((name) => INPUTS[name]));
  outdated.textContent = `This result is from before you changed ${listed}. Run it again to bring it up to date.`;
  outdated.hidden = !changed.length;
  result.classList.toggle("old", changed.length > 0);
}

function progressInWords({ done, total, behind, unreachable }) {
  if (unreachable) return "The table is not answering…";
  if (behind) return "Waiting for a run in another tab…";
  if (!total) return "Starting…";
  return done < total ? `${done.toLocaleString()} of ${total.toLocaleString()}` : "Drawing…";
}

function showProgress(job) {
  const { done, total } = job;
  const bar = running.querySelector("progress");
  if (total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
  running.querySelector("small").textContent = progressInWords(job);
  earlier = job.behind;
  goFirst.hidden = !earlier;
}

function showReport(job) {
  best = Object.entries(job.best);
  result.querySelector("h2").textContent = job.title;
  result.querySelector(".report").innerHTML = job.html;
  adopt.textContent = `Use ${best.map((pair) => pair.join(" = ")).join(", ")}`;
  adopt.hidden = !best.length;
  running.hidden = true;
  result.hidden = false;
  markIfOutdated();
}

// A long form can push its answer off the screen. Someone who has scrolled elsewhere is left there.
function showInstead(place, show) {
  const { top, bottom } = running.getBoundingClientRect();
  show();
  if (bottom > 0 && top < innerHeight) place.scrollIntoView({ block: "nearest" });
}

async function watch(mine) {
  sessionStorage.setItem(KEY, (id = mine));
  running.hidden = false;
  showProgress({});
  while (id === mine) {
    // While the server is out of reach, the job may well be going on.
    const job = await fetch(jobPath()).then((response) => response.json()).catch(() => null);
    if (id !== mine) return;
    if (job?.state === "done") return showInstead(result.querySelector("header"), () => showReport(job));
    if (!job || job.state === "running") showProgress(job ?? { unreachable: true });
    else {
      failure.textContent = inWords(job.error ?? { cause: job.detail ?? "that run was cancelled" });
      return showInstead(failure, drop);
    }
    await new Promise((resume) => setTimeout(resume, POLL));
  }
}

async function cancel() {
  const mine = id;
  if ((await post(`${jobPath()}/cancel`, {}))?.state !== "cancelled" || (id && id !== mine)) return;
  // They know that they cancelled it, and need not be told.
  drop();
  failure.textContent = "";
}

let starting = false;

document.getElementById("studies").addEventListener("submit", async ({ target: form }) => {
  if (starting) return;
  starting = true;
  if (!running.hidden) await cancel();
  drop();
  failure.textContent = "";
  sessionStorage.setItem(INPUTS_KEY, JSON.stringify(inputs(form.dataset.job)));
  const job = await post("/workshop/jobs", { ...draft(), kind: form.dataset.job, options: options(form) });
  starting = false;
  if (!job) return;
  watch(job.id);
  running.scrollIntoView({ block: "nearest" });
});
document.getElementById("cancel").addEventListener("click", cancel);
goFirst.addEventListener("click", () => post(`/workshop/jobs/${earlier}/cancel`, {}));
document.getElementById("dismiss").addEventListener("click", drop);
adopt.addEventListener("click", () => {
  for (const [name, value] of best) if (field(`settings.${name}`)) set(field(`settings.${name}`), value);
  drop();
});

if (sessionStorage.getItem(KEY)) watch(sessionStorage.getItem(KEY));
