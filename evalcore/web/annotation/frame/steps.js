// @ts-check
// The things to answer on one screen, taken in turn with Enter.

/** `value()` is null until it is answered. @typedef {{ value(): unknown, focus(): void, element: Element }} Step */

/** @param {() => void} submit */
export function steps(submit) {
  /** @type {Step[]} */
  const all = [];
  const unanswered = () => all.find((step) => step.value() === null);
  return {
    /** @template {Step} S @param {S} step */
    add(step) {
      all.push(step);
      return step;
    },
    complete: () => !unanswered(),
    focus: () => (unanswered() ?? all[0]).focus(),
    /** @param {Step} step */
    after(step) {
      const next = all[all.indexOf(step) + 1];
      if (!next) return submit();
      next.focus();
      next.element.scrollIntoView({ block: "nearest" });
    },
  };
}
