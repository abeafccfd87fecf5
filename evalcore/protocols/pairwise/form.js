// @ts-check
// Pairwise comparison: two texts side by side, and one choice for each question.

// By choice. The tie comes last, so that the keys 1 and 2 choose texts 1 and 2.
const RESULTS = [
  ["win", "loss"],
  ["loss", "win"],
  ["tie", "tie"],
];

/** @import { Comparing, Mount, Texts } from "../../web/annotation/frame/forms.js" */

/** @type {Mount<Comparing, Texts, { result: string | null, criteria: Record<string, string | null> }>} */
export default function mount(root, { form, content, answers, changed, submit, t, ui, readOnly }) {
  const steps = ui.steps(submit);
  const cards = content.outputs.map((output, index) => ui.judged(ui.outputLabel(index, 2), output, ui.passage(output)));
  const choices = [t("Text {n} is better", { n: 1 }), t("Text {n} is better", { n: 2 }), t("They are equally good")];
  /** @param {string} text @param {string | null} [result] The first text's. */
  function ask(text, result) {
    const value = RESULTS.findIndex(([first]) => first === result) + 1 || null;
    const done = () => steps.after(scale);
    /** @type {ReturnType<typeof ui.scale>} */
    const scale = steps.add(ui.scale({ text, choices }, { value, readOnly, done, changed: chosen }));
    return scale;
  }
  const main = ask(form.question, answers?.[0]?.result);
  // A task that was kept in this browser before an upgrade has no criteria.
  const further = (form.criteria ?? []).map(({ name, text }) => ({
    name,
    scale: ask(text, answers?.[0]?.criteria?.[name]),
  }));
  /** @type {(scale: typeof main, side: number) => string | null} */
  const result = (scale, side) => RESULTS[(scale.value() ?? 0) - 1]?.[side] ?? null;
  const highlight = () => {
    for (const [side, card] of cards.entries()) card.classList.toggle("winner", result(main, side) === "win");
  };
  function chosen() {
    highlight();
    changed();
  }

  root.append(ui.inputs(content), ui.compared(cards), main.element, ...further.map(({ scale }) => scale.element));
  highlight();
  return {
    answers: () =>
      cards.map((_, side) => ({
        result: result(main, side),
        criteria: Object.fromEntries(further.map(({ name, scale }) => [name, result(scale, side)])),
      })),
    problem() {
      if (steps.complete()) return null;
      return further.length ? t("Answer every question.") : t("Choose one text, or say that they are equally good.");
    },
    focus: steps.focus,
    keys: [
      ["1, 2", t("Choose the better text")],
      ["3", t("They are equally good")],
      ["Enter", further.length ? t("Go on, or submit after the last answer") : t("Submit")],
    ],
  };
}
