// @ts-check
// Active time: it stops while the tab is hidden, and a minute after the last sign of life.

const IDLE_MS = 60_000;
const SIGNS = ["pointerdown", "pointermove", "keydown", "input", "wheel"];

export class Clock {
  #counted = 0;
  /** @type {number | null} */
  #since = null;

  constructor() {
    for (const sign of SIGNS) addEventListener(sign, () => this.#wind(), { capture: true, passive: true });
    document.addEventListener("visibilitychange", () => this.#wind());
  }

  get seconds() {
    const running = this.#since === null ? 0 : Math.min(performance.now() - this.#since, IDLE_MS);
    return this.#counted + running / 1000;
  }

  /** @param {number} seconds */
  start(seconds) {
    this.#counted = seconds;
    this.#since = document.hidden ? null : performance.now();
  }

  #wind() {
    this.start(this.seconds);
  }
}
