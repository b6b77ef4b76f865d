// A box that searches the library as it is typed in, with a list of options that the arrow keys move through.
// Answers may come late or out of order. Only the one to the present question is ever shown or acted on.
import { changing } from "./gestures.js";
import { fill } from "./morph.js";
import { fetchText, tell } from "./send.js";

const UNSEEN = "nothing that was on the screen";

const lettersOf = (typed) => typed.replace(/ x(?=[\d\s]*$)|[\d\s×*]/gi, "");

export class Finder {
  #asked = "";
  #shown = "";
  #answered = Promise.resolve(true);
  // The id of the option that the user has picked. It stays picked while answers still list it.
  #picked;

  // `area` holds the options, and answers are drawn in `answers`, which is in it or the same. `address` gives
  // the URL of the present question, and `usual` the option that holds until the user picks one.
  constructor({ box, area, answers = area, address, usual, onChoice }) {
    Object.assign(this, { box, area, answers, address, usual, onChoice });
    box.addEventListener("keydown", (event) => this.#move(event));
    // Other letters are another search, but typing how many leaves the pick where it is.
    let letters = lettersOf(box.value);
    box.addEventListener("input", () => {
      if (letters !== lettersOf(box.value)) this.#picked = undefined;
      letters = lettersOf(box.value);
    });
  }

  get options() {
    return [...this.area.querySelectorAll("[role=option]")];
  }

  get picked() {
    return this.options.find(({ id }) => id === this.#picked);
  }

  get chosen() {
    return this.#picked ? this.picked : this.usual();
  }

  pick(option) {
    this.#picked = option?.id;
    this.mark();
  }

  mark() {
    const chosen = this.#asked ? this.chosen : undefined;
    for (const option of this.options) option.setAttribute("aria-selected", option === chosen);
    this.box.setAttribute("aria-activedescendant", chosen?.id ?? "");
    this.area.setAttribute("aria-busy", this.#shown !== this.#asked);
    this.onChoice?.(chosen);
  }

  // Call this whenever the question may have changed.
  ask() {
    const address = this.box.value.trim() && this.address();
    this.area.hidden = !address;
    this.box.setAttribute("aria-expanded", Boolean(address));
    if (address !== this.#asked) this.#answered = this.#fetch((this.#asked = address));
    this.mark();
  }

  async #fetch(address) {
    const html = address && (await fetchText(address));
    if (address !== this.#asked) return false;
    if (html === null) {
      // So that the next Enter asks again.
      this.#asked = null;
      return false;
    }
    changing(() => fill(this.answers, html));
    this.#shown = address;
    this.mark();
    return true;
  }

  // The chosen option, once the list is the one for what has been typed. There is none if the user has typed on
  // meanwhile, or had picked something that the list turns out not to have.
  async settled() {
    this.ask();
    const answered = this.#answered;
    if (!(await answered) || answered !== this.#answered) return undefined;
    if (this.#picked && !this.picked) {
      this.pick(undefined);
      tell("The list had not caught up, so that did nothing. Choose again.", true);
      return undefined;
    }
    return this.chosen;
  }

  #move(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step || this.area.hidden) return;
    event.preventDefault();
    const { options } = this;
    const from = options.indexOf(this.chosen);
    const next = options.at(from < 0 ? Math.min(step, 0) : (from + step) % options.length);
    this.#picked = this.#shown ? next?.id : UNSEEN;
    this.mark();
    next?.scrollIntoView({ block: "nearest" });
  }
}
