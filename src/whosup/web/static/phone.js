// A player's title, chime and bid.
import "./controls.js";
import "./live.js";

// Their own turn rings two notes. Being next is one soft note.
const UP = { notes: [660, 880], gain: 0.25, buzz: 150 };
const NEXT = { notes: [440], gain: 0.1, buzz: 40 };

const chime = document.getElementById("chime");
let audio;
let calledFor = "";
let wasNext = false;

chime.checked = localStorage.getItem("chime") === "yes";
chime.addEventListener("change", () => {
  localStorage.setItem("chime", chime.checked ? "yes" : "no");
  ring(UP);
});

// Browsers allow sound only after a touch.
document.addEventListener("click", () => {
  if (chime.checked) (audio ??= new AudioContext()).resume();
});

function ring({ notes, gain, buzz }) {
  if (!chime.checked || !audio) return;
  navigator.vibrate?.(buzz);
  notes.forEach((frequency, place) => {
    const start = audio.currentTime + place * 0.16;
    const tone = new OscillatorNode(audio, { frequency });
    const volume = new GainNode(audio, { gain });
    volume.gain.setTargetAtTime(0, start, 0.12);
    tone.connect(volume).connect(audio.destination);
    tone.start(start);
    tone.stop(start + 0.6);
  });
}

function update() {
  const status = document.querySelector(".status");
  const calling = status.matches(".calling");
  document.title = `${calling ? "▶ " : ""}${status.dataset.title ?? "whosup"}`;
  const call = calling ? status.dataset.title + document.getElementById("turn").dataset.token : "";
  if (call && call !== calledFor) ring(UP);
  calledFor = call;
  const isNext = status.matches(".soon");
  if (isNext && !wasNext) ring(NEXT);
  wasNext = isNext;
  for (const step of document.querySelectorAll(".queue li")) {
    step.classList.toggle("mine", step.dataset.seat === status.dataset.seat);
  }
}

function showCost() {
  const form = document.querySelector(".bid");
  if (!form) return;
  const points = Number(form.elements._.value);
  const cost = points * form.dataset.price;
  const paid = `${cost === points ? "" : `${points} for `}${cost} ${form.dataset.currency}`;
  const allowed = Number.isInteger(points) && points > 0 && points <= form.dataset.most;
  form.querySelector("output").textContent = allowed ? `${paid}, leaving ${form.dataset.purse - cost}` : "";
}

document.addEventListener("click", ({ target }) => {
  const buy = target.closest("[data-points]");
  if (!buy) return;
  buy.form.elements._.value = buy.dataset.points;
  showCost();
});
for (const change of ["input", "emptied", "updated"]) document.addEventListener(change, showCost);
document.addEventListener("updated", update);
update();
