// Scrolls the lanes to whoever is up, or to the roll that the fight waits for.
import { turnToken } from "./turn.js";

// For so many milliseconds after the GM has touched the lanes, they stay where the GM put them.
const LEFT_ALONE = 4000;
const lanes = document.getElementById("lanes");
let followed;
let touchedAt = 0;

function follow() {
  const lane = lanes.querySelector("[data-current]");
  const current = `${turnToken()} ${lane?.dataset.id}`;
  if (current === followed) return;
  followed = current;
  const typing = lanes.querySelector("input:focus")?.value;
  if (!lane || typing || Date.now() - touchedAt < LEFT_ALONE) return;
  // Not scrollIntoView, which on a small screen would scroll the page and take the turn's buttons away.
  const [box, frame] = [lane, lanes].map((element) => element.getBoundingClientRect());
  const top = frame.top + (lanes.querySelector(".axis")?.offsetHeight ?? 0);
  if (box.top < top || box.bottom > frame.bottom) lanes.scrollTop += box.top - top - (frame.bottom - top - box.height) / 3;
}

for (const touch of ["wheel", "touchmove", "pointerdown"]) {
  lanes.addEventListener(touch, () => (touchedAt = Date.now()), { passive: true });
}
// A GM who moves the fight on wants to see where it went.
document.addEventListener("click", ({ target }) => lanes.contains(target) || (touchedAt = 0));
document.addEventListener("submit", () => (touchedAt = 0));
document.addEventListener("updated", follow);
follow();
