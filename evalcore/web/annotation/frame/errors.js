// The errors of one screen, a list for each output, with undo. A list is null until its output has been judged.

const sameSpot = (a, b) => ["side", "start", "end", "type"].every((field) => a[field] === b[field]);
export const sameError = (a, b) => sameSpot(a, b) && a.severity === b.severity;

export class Errors {
  #past = [];

  constructor(lists, onchange) {
    this.lists = structuredClone(lists);
    this.onchange = onchange;
  }

  get canUndo() {
    return this.#past.length > 0;
  }

  // Marking the same words with the same type again changes that error, and never stacks a second.
  put(outputs, error, replaced) {
    this.#change(() => {
      for (const output of outputs) {
        const list = this.lists[output] ?? [];
        const repeats = (other) => error.start < error.end && sameSpot(other, error); // two things can be missing
        const old = replaced ?? list.find(repeats);
        const made = { ...error, reason: old?.reason ?? "" };
        const kept = list.filter((other) => other === old || !repeats(other));
        this.lists[output] = old ? kept.map((other) => (other === old ? made : other)) : [...kept, made];
      }
    });
  }

  remove(output, error) {
    this.#change(() => {
      const rest = this.lists[output].filter((other) => other !== error);
      this.lists[output] = rest.length ? rest : null;
    });
  }

  declareClean(outputs, clean) {
    this.#change(() => {
      for (const output of outputs) this.lists[output] = clean ? [] : null;
    });
  }

  undo() {
    this.lists = this.#past.pop() ?? this.lists;
    this.onchange();
  }

  #change(edit) {
    this.#past.push(structuredClone(this.lists));
    edit();
    this.onchange();
  }
}
