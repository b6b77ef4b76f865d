// A player's title, address and bid, and when their chime rings.
import { NEXT, ring, UP } from "./chime.js";
import "./controls.js";
import "./live.js";

// "Open in Safari", in a QR app's own browser, passes on the address but not the cookie. So the address
// is the invitation that this phone came by, which lets another browser in but gives it nobody's seat.
if (location.hash) history.replaceState(null, "", `/join/${location.hash.slice(1)}`);

let calledFor = "";
let wasNext = false;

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
  for (const step of document.querySelectorAll(".queue li[data-seat]")) {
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
