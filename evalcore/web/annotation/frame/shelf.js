// One evaluator's records of one kind in localStorage, or in memory where that is full or blocked.
// Each record has a key of its own, so two tabs never overwrite each other's.

function attempt(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise;
  }
}

export class Shelf {
  #prefix;
  #memory = new Map();

  constructor(owner, kind) {
    this.#prefix = `evalcore/${owner}/${kind}/`;
  }

  // Whether closing the tab would lose something.
  get fragile() {
    return this.#memory.size > 0;
  }

  get(id) {
    return this.#memory.get(`${id}`) ?? attempt(() => JSON.parse(localStorage.getItem(this.#prefix + id)), null);
  }

  put(id, record) {
    this.remove(id);
    try {
      localStorage.setItem(this.#prefix + id, JSON.stringify(record));
    } catch {
      this.#memory.set(`${id}`, structuredClone(record));
    }
  }

  remove(id) {
    this.#memory.delete(`${id}`);
    attempt(() => localStorage.removeItem(this.#prefix + id));
  }

  all() {
    const keys = attempt(() => Object.keys(localStorage), []).filter((key) => key.startsWith(this.#prefix));
    const ids = new Set([...keys.map((key) => key.slice(this.#prefix.length)), ...this.#memory.keys()]);
    return [...ids].flatMap((id) => this.get(id) ?? []);
  }

  // Calls back with each record that another tab puts here, and with null for each that it removes.
  watch(listener) {
    addEventListener("storage", ({ key, newValue }) => {
      if (key?.startsWith(this.#prefix)) listener(JSON.parse(newValue));
    });
  }
}
