// @ts-check
// Direct Assessment: each output with a scale for each question.

/** @import { Mount, Question, Texts } from "../../web/annotation/frame/forms.js" */

/** @type {Mount<{ questions: (Question & { name: string })[] }, Texts, { scores: Record<string, number | null> }>} */
export default function mount(root, { form, content, answers, changed, submit, t, ui, readOnly }) {
  const steps = ui.steps(submit);
  /** @param {Question} question @param {number | null} [value] */
  const ask = (question, value) => {
    const scale = steps.add(ui.scale(question, { value, changed, readOnly, done: () => steps.after(scale) }));
    return scale;
  };
  root.append(ui.inputs(content));
  const rated = content.outputs.map((output, index) => {
    const given = new Map(Object.entries(answers?.[index]?.scores ?? {}));
    const scales = form.questions.map((question) => ask(question, given.get(question.name)));
    const label = content.outputs.length > 1 ? ui.outputLabel(index, content.outputs.length) : t("Text to rate");
    root.append(
      ui.judged(
        label,
        output,
        ui.passage(output),
        scales.map((scale) => scale.element),
      ),
    );
    return scales;
  });
  /** @param {(typeof rated)[0]} scales */
  const scores = (scales) =>
    Object.fromEntries(scales.map((scale, index) => [form.questions[index].name, scale.value()]));
  return {
    answers: () => rated.map((scales) => ({ scores: scores(scales) })),
    problem: () => (steps.complete() ? null : t("Answer every question.")),
    focus: steps.focus,
    keys: ui.scaleKeys(form.questions[0]),
  };
}
