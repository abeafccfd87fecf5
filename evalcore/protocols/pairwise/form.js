// @ts-check
// Pairwise comparison: two texts side by side, and one choice.

// By choice. The tie comes last, so that the keys 1 and 2 choose texts 1 and 2.
const RESULTS = [
  ["win", "loss"],
  ["loss", "win"],
  ["tie", "tie"],
];

/** @import { Mount, Texts } from "../../web/annotation/frame/forms.js" */

/** @type {Mount<{ question: string }, Texts, { result: string | null }>} */
export default function mount(root, { form, content, answers, changed, submit, t, ui, readOnly }) {
  const cards = content.outputs.map((output, index) => ui.judged(ui.outputLabel(index, 2), output, ui.passage(output)));
  const choices = [t("Text {n} is better", { n: 1 }), t("Text {n} is better", { n: 2 }), t("They are equally good")];
  const value = RESULTS.findIndex(([first]) => first === answers?.[0]?.result) + 1 || null;
  const choice = ui.scale({ text: form.question, choices }, { value, readOnly, done: submit, changed: chosen });
  const results = () => RESULTS[(choice.value() ?? 0) - 1] ?? [null, null];
  const highlight = () => {
    for (const [index, result] of results().entries()) cards[index].classList.toggle("winner", result === "win");
  };
  function chosen() {
    highlight();
    changed();
  }

  root.append(ui.inputs(content), ui.el("div", { class: "pair" }, cards), choice.element);
  highlight();
  return {
    answers: () => results().map((result) => ({ result })),
    problem: () => (choice.value() ? null : t("Choose one text, or say that they are equally good.")),
    focus: choice.focus,
    keys: [
      ["1, 2", t("Choose the better text")],
      ["3", t("They are equally good")],
      ["Enter", t("Submit")],
    ],
  };
}
