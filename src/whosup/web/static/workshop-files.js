// The workshop's rule as a file, and as a handout for the players.
import { follow } from "./controls.js";
import { post, tell } from "./send.js";
import { draft, forgetDraftOf } from "./workshop-draft.js";
import { goToError, showError } from "./workshop-editor.js";

const picker = document.getElementById("rule-file");
const failure = document.getElementById("upload-error");

export function saveAs(blob, name) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Gives nothing if the draft has a mistake, and shows where that is.
async function fromDraft(path) {
  const answer = await post(path, draft());
  if (!answer?.error) return answer;
  showError(answer.error);
  goToError();
}

export async function downloadRule() {
  const file = await fromDraft("/workshop/rule-file");
  if (file) saveAs(new Blob([file.text], { type: "application/toml" }), file.name);
}

export async function printHandout() {
  const answer = await fromDraft("/workshop/handout");
  if (!answer) return;
  document.getElementById("handout")?.remove();
  document.body.append(Object.assign(document.createElement("div"), { id: "handout", innerHTML: answer.html }));
  print();
}

// A phone goes on drawing the page after print() returns, so the handout stays until the draft changes.
document.querySelector("main").addEventListener("input", () => document.getElementById("handout")?.remove());

async function upload(file, name) {
  // One byte past the limit is enough to be refused, so a film picked by mistake is never sent.
  const query = new URLSearchParams({ file: file.name, name });
  const answer = await post(`/workshop/rules?${query}`, file.slice(0, Number(picker.dataset.limit) + 1));
  if (answer?.refused) failure.textContent = answer.refused;
  if (answer?.ask) {
    const other = prompt(answer.ask, answer.suggested)?.trim();
    return other ? upload(file, other) : tell("Nothing was uploaded.");
  }
  if (!answer?.saved) return;
  if (answer.isNew) forgetDraftOf(answer.saved);
  await follow({ go: `/workshop?${new URLSearchParams({ rule: answer.saved })}`, say: answer.say });
}

document.getElementById("upload").addEventListener("click", () => picker.click());
picker.addEventListener("change", async () => {
  const [file] = picker.files;
  failure.textContent = "";
  // Emptied, so that picking the same file again, once it is mended, counts as a change.
  picker.value = "";
  if (file) await upload(file, "");
});
