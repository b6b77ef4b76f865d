// Places what is on the timeline. An attribute such as data-x1 holds a count, or "now", and sets x1.

// In percent from the left: where now is pinned, and where the span that is shown ends.
const [NOW, EDGE] = [10, 97];
const lanes = document.getElementById("lanes");

function place() {
  const axis = lanes.querySelector(".axis");
  if (!axis) return;
  const [now, span] = [axis.dataset.now, axis.dataset.span].map(Number);
  for (const name of ["x", "x1", "x2", "cx"]) {
    for (const mark of lanes.querySelectorAll(`[data-${name}]`)) {
      const ahead = mark.dataset[name] === "now" ? 0 : (mark.dataset[name] - now) / span;
      mark.setAttribute(name, `${Math.min(EDGE, Math.max(0, NOW + ahead * (EDGE - NOW)))}%`);
      mark.classList.toggle("beyond", ahead > 1);
    }
  }
}

document.addEventListener("updated", place);
place();
