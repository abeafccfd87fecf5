// @ts-check
// Ranking: each text gets a rank, or is marked as the best or the worst, for each question.

/** @import { Comparing, Mount, Texts } from "../../web/annotation/frame/forms.js" */
/** @typedef {{ rank: number | null, criteria: Record<string, number | null>, among?: number }} Answer */

const [BEST, NEITHER, WORST] = [1, 2, 3];

/**
 * Equal outputs stand on the screen once, so `positions` says which text each answer is about.
 * @type {Mount<Comparing & { best_and_worst: boolean }, Texts & { positions: number[] }, Answer>}
 */
export default function mount(root, { form, content, answers, changed, submit, t, ui, readOnly }) {
  const { outputs, positions } = content;
  const picks = form.best_and_worst;
  const steps = ui.steps(submit);
  const ends = { 1: t("{n} (best)", { n: 1 }), [outputs.length]: t("{n} (worst)", { n: outputs.length }) };
  const choices = picks ? [t("Best"), t("Neither"), t("Worst")] : outputs.map((_, at) => ends[at + 1] ?? `${at + 1}`);
  const questions = [{ name: null, text: form.question }, ...form.criteria];

  /** Each text's choice so far. A stored answer holds mean places, such as 1.5. @param {string | null} name */
  function chosen(name) {
    const own = outputs.map((_, position) => answers?.[positions.indexOf(position)]);
    const ranks = own.map((answer) => (name === null ? answer?.rank : answer?.criteria?.[name]) ?? null);
    if (!own[0]?.among) return ranks;
    return ranks.map((rank) => {
      const [better, worse] = [-1, 1].map((sign) => ranks.filter((other) => sign * (Number(other) - Number(rank)) > 0));
      return rank && (picks && better.length ? (worse.length ? NEITHER : WORST) : better.length + 1);
    });
  }

  // By question, then by text.
  const scales = questions.map(({ name, text }) => {
    const row = chosen(name).map((value) => {
      const done = () => steps.after(scale);
      /** @type {ReturnType<typeof ui.scale>} */
      const scale = ui.scale({ text, choices }, { value, readOnly, done, changed: () => settle(row, scale) });
      return scale;
    });
    return row;
  });
  /** Only one text can be the best, or the worst. @param {(typeof scales)[0]} row @param {(typeof scales)[0][0]} last */
  function settle(row, last) {
    for (const other of picks ? row : []) if (other !== last && other.value() === last.value()) other.show(NEITHER);
    changed();
  }

  const alone = outputs.length === 1;
  const cards = outputs.map((output, index) => {
    const asked = scales.map((row) => steps.add(row[index]).element);
    const same = ui.el("p", { class: "muted" }, t("All the texts were the same, so there is nothing to rank."));
    return ui.judged(ui.outputLabel(index, outputs.length), output, ui.passage(output), alone ? same : asked);
  });
  root.append(ui.inputs(content), ui.compared(cards));

  /** @param {(typeof scales)[0]} row */
  const picked = (row) => [BEST, WORST].every((end) => row.some((scale) => scale.value() === end));
  /** @type {(row: (typeof scales)[0], position: number) => number | null} */
  const rank = (row, position) => (alone ? BEST : (row[position].value() ?? (picks && picked(row) ? NEITHER : null)));
  return {
    answers: () =>
      positions.map((position) => ({
        rank: rank(scales[0], position),
        criteria: Object.fromEntries(form.criteria.map(({ name }, at) => [name, rank(scales[at + 1], position)])),
      })),
    problem() {
      if (alone || (picks ? scales.every(picked) : steps.complete())) return null;
      return picks ? t("Choose one text as the best and another as the worst.") : t("Give every text a rank.");
    },
    focus: steps.focus,
    keys: [
      [`1 … ${choices.length}`, picks ? t("Choose an answer") : t("Give this text a rank")],
      ["Enter", t("Go on, or submit after the last answer")],
    ],
  };
}
