// The turn timer. The server says once how long a turn has run, and the page counts on from there.

// In milliseconds.
const TICK = 200;
const JUMP = 1000;
// In seconds: the warning comes for the last quarter of the turn, but no sooner than this.
const WARNING = 15;

const clockGap = () => Date.now() - performance.now();
const written = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
let turnsSeen = 0;

class TurnTimer extends HTMLElement {
  // When the turn began, by performance.now(), and how that clock stood to the calendar's when we asked.
  #began;
  #gap;
  #ticking;

  connectedCallback() {
    this.setAttribute("role", "timer");
    this.setAttribute("aria-label", "Time left in this turn");
    // Redrawing the region must leave the digits alone.
    this.dataset.keep = "";
    // A turn that comes while the page is open has most likely just begun.
    if (turnsSeen++) this.#began = performance.now();
    this.#ticking = setInterval(() => this.#tick(), TICK);
    this.#tick();
  }

  disconnectedCallback() {
    clearInterval(this.#ticking);
  }

  async #ask() {
    this.#gap = clockGap();
    const asked = performance.now();
    try {
      const response = await fetch(`/timer?turn=${this.dataset.turnToken}`);
      const { elapsed } = await response.json();
      // The server read its clock about halfway between the question and the answer.
      if (typeof elapsed === "number") this.#began = (asked + performance.now()) / 2 - elapsed * 1000;
      this.#draw();
    } catch {
      // The page is redrawn when its connection is back.
      document.addEventListener("updated", () => (this.#gap = undefined), { once: true });
    }
  }

  #tick() {
    // performance.now() may stand still while a device sleeps, and the two clocks then part.
    if (this.#gap === undefined || Math.abs(clockGap() - this.#gap) > JUMP) this.#ask();
    this.#draw();
  }

  #draw() {
    if (this.#began === undefined) return;
    const allowed = Number(this.dataset.seconds);
    const left = Math.ceil(allowed - (performance.now() - this.#began) / 1000);
    const text = left < 0 ? `+${written(-left)}` : written(left);
    if (this.textContent !== text) this.textContent = text;
    this.className = left <= 0 ? "over" : left <= Math.min(WARNING, allowed / 4) ? "ending" : "";
  }
}

customElements.define("turn-timer", TurnTimer);
