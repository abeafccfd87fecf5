// @ts-check
// Direct Assessment: each output with a scale, a choice or a text box for each question.

/** @import { Mount, Question, Texts } from "../../web/annotation/frame/forms.js" */
/** @typedef {Question & { name: string, kind: string, required: boolean }} Asked */
/** @typedef {Record<"scores" | "choices" | "comments", Record<string, string | number | null>>} Answer */

/** @param {Asked} question @returns {keyof Answer} */
const storedIn = ({ kind }) => (kind === "text" ? "comments" : kind === "choice" ? "choices" : "scores");

/** @type {Mount<{ questions: Asked[], longest_comment: number }, Texts, Answer>} */
export default function mount(root, { form, content, answers, changed, submit, t, ui, readOnly }) {
  const steps = ui.steps(submit);
  /** @param {Asked} question @param {Partial<Answer> | null} [answer] */
  function ask(question, answer) {
    const { name, kind, choices } = question;
    const given = new Map(Object.entries(answer?.[storedIn(question)] ?? {})).get(name) ?? null;
    /** @type {{ changed(): void, done(): void, readOnly: boolean }} */
    const options = { changed, readOnly, done: () => steps.after(step) };
    // A choice is stored in its own words, and a point of a scale as its number.
    const value = kind === "choice" ? choices.indexOf(`${given}`) + 1 || null : given === null ? null : Number(given);
    const step = steps.add(
      kind === "text"
        ? ui.textBox(question, { ...options, value: `${given ?? ""}`, most: form.longest_comment })
        : ui.scale(question, { ...options, value }),
    );
    const read = () => (kind === "choice" ? (choices[Number(step.value()) - 1] ?? null) : step.value());
    return { question, element: step.element, read };
  }
  root.append(ui.inputs(content));
  const rated = content.outputs.map((output, index) => {
    const asked = form.questions.map((question) => ask(question, answers?.[index]));
    const label = content.outputs.length > 1 ? ui.outputLabel(index, content.outputs.length) : t("Text to rate");
    root.append(ui.judged(label, output, ui.passage(output), ...asked.map(({ element }) => element)));
    return asked;
  });
  /** @type {(asked: (typeof rated)[0], part: keyof Answer) => Answer["scores"]} */
  const entries = (asked, part) =>
    Object.fromEntries(
      asked.filter((one) => storedIn(one.question) === part).map((one) => [one.question.name, one.read()]),
    );
  const scales = form.questions.filter((question) => question.kind !== "text");
  return {
    answers: () =>
      rated.map((asked) => ({
        scores: entries(asked, "scores"),
        choices: entries(asked, "choices"),
        comments: entries(asked, "comments"),
      })),
    problem: () => (steps.complete() ? null : t("Answer every question.")),
    focus: steps.focus,
    keys: ui.scaleKeys(scales[0]),
  };
}
