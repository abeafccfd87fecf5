// @ts-check
// Reads the numbers that people type on a scale, a digit at a time.

// After a longer pause, a digit begins a new number.
const PAUSE_MS = 1500;

/**
 * Returns a function from a digit and its time to the answer that it gives, if any.
 * @param {(digits: string) => number | undefined} read The answer that these digits stand for.
 */
export function numberReader(read) {
  let [digits, last] = ["", -Infinity];
  /** @param {string | null} digit Null for any other action, which ends the number. @param {number} time */
  return (digit, time = 0) => {
    const longer = digits + digit;
    digits = digit === null ? "" : time - last < PAUSE_MS && read(longer) !== undefined ? longer : digit;
    last = time;
    return digits ? read(digits) : undefined;
  };
}

/** One digit jumps to that ten, and more spell the number: 7 is 70, 75 is 75, and 05 is 5. @param {string} digits */
export function sliderValue(digits) {
  if (digits.length === 1) return 10 * Number(digits);
  return digits.length === 2 || digits === "100" ? Number(digits) : undefined;
}

/** The number that chooses each label: its own if they all begin with one, as in "0: Nonsense". @param {string[]} labels */
export function choiceNumbers(labels) {
  const own = labels.map((label) => label.match(/^\s*(\d\d?)(?![.,]?\d)/)?.[1] ?? "");
  return own.every(Boolean) && new Set(own).size === own.length ? own : labels.map((_, index) => `${index + 1}`);
}
