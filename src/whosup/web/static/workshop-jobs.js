// The workshop's long jobs: start one from a form with data-job, follow it, cancel it, and show its report.
import { post } from "./send.js";
import { draft, field, options, rule, set } from "./workshop-draft.js";
import { inWords } from "./workshop-editor.js";

const POLL = 250;
const KEY = `workshop job ${rule}`;
const [running, result, failure, adopt] = ["running", "job", "job-error", "adopt"].map((id) => document.getElementById(id));
let id, best;

export const jobPath = () => `/workshop/jobs/${id}`;

function drop() {
  id = null;
  sessionStorage.removeItem(KEY);
  running.hidden = result.hidden = true;
}

function showProgress({ done, total }) {
  const bar = running.querySelector("progress");
  if (total) Object.assign(bar, { max: total, value: done });
  else bar.removeAttribute("value");
  const words = !total ? "Starting…" : done < total ? `${done.toLocaleString()} of ${total.toLocaleString()}` : "Drawing…";
  running.querySelector("small").textContent = words;
}

function showReport(job) {
  best = Object.entries(job.best);
  result.querySelector("h2").textContent = job.title;
  result.querySelector(".report").innerHTML = job.html;
  adopt.textContent = `Use ${best.map((pair) => pair.join(" = ")).join(", ")}`;
  adopt.hidden = !best.length;
  running.hidden = true;
  result.hidden = false;
}

async function watch(mine) {
  sessionStorage.setItem(KEY, (id = mine));
  running.hidden = false;
  showProgress({});
  while (id === mine) {
    // While the server is out of reach, the job may well be going on.
    const job = await fetch(jobPath()).then((response) => response.json()).catch(() => null);
    if (id !== mine) return;
    if (job?.state === "done") return showReport(job);
    if (job?.state === "running") showProgress(job);
    else if (job) {
      failure.textContent = job.error ? inWords(job.error) : "";
      return drop();
    }
    await new Promise((resume) => setTimeout(resume, POLL));
  }
}

const cancel = () => post(`${jobPath()}/cancel`, {});
let starting = false;

document.getElementById("studies").addEventListener("submit", async ({ target: form }) => {
  if (starting) return;
  starting = true;
  if (!running.hidden) await cancel();
  drop();
  failure.textContent = "";
  const job = await post("/workshop/jobs", { ...draft(), kind: form.dataset.job, options: options(form) });
  starting = false;
  if (job) watch(job.id);
});
document.getElementById("cancel").addEventListener("click", cancel);
document.getElementById("dismiss").addEventListener("click", drop);
adopt.addEventListener("click", () => {
  for (const [name, value] of best) if (field(`settings.${name}`)) set(field(`settings.${name}`), value);
  drop();
});

if (sessionStorage.getItem(KEY)) watch(sessionStorage.getItem(KEY));
