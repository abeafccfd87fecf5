// @ts-check
// One evaluator's records of one kind in localStorage, or in memory where that is full or blocked.
// Each record has a key of its own, so two tabs never overwrite each other's.

/** @import { Browser } from "./work.js" */

/** The kind of record that only copies what the server has. All such records make way when storage is full. */
export const COPY = "copy";

/** @template T @param {() => T} action @returns {T | undefined} */
function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

/** @template Kept */
export class Shelf {
  #storage;
  #prefix;
  #isCopy;
  /** @type {Map<string, string>} */
  #memory = new Map();

  /** @param {Browser} browser @param {string} owner @param {string} kind */
  constructor(browser, owner, kind) {
    this.#storage = browser.storage;
    this.#prefix = `evalcore/${owner}/${kind}/`;
    this.#isCopy = kind === COPY;
  }

  /** Whether closing the tab would lose something. */
  get fragile() {
    return this.#memory.size > 0;
  }

  /** Whether a key of localStorage belongs to this shelf. @param {string | null} key */
  owns(key) {
    return Boolean(key?.startsWith(this.#prefix));
  }

  /** @param {string | number} id @returns {Kept | undefined} */
  get(id) {
    const key = this.#prefix + id;
    return attempt(() => JSON.parse(this.#memory.get(key) ?? this.#storage().getItem(key) ?? "null")) ?? undefined;
  }

  /** @param {string | number} id @param {Kept} record */
  put(id, record) {
    const [key, text] = [this.#prefix + id, JSON.stringify(record)];
    this.#memory.delete(key);
    if (this.#store(key, text)) return;
    if (!this.#isCopy) for (const other of this.#keys()) if (other.split("/")[2] === COPY) this.#drop(other);
    if (this.#store(key, text)) return;
    this.#drop(key);
    this.#memory.set(key, text);
  }

  /** @param {string | number} id */
  remove(id) {
    this.#memory.delete(this.#prefix + id);
    this.#drop(this.#prefix + id);
  }

  /** In an order that is the same in every tab. @returns {Kept[]} */
  all() {
    const keys = new Set([...this.#keys().filter((key) => this.owns(key)), ...this.#memory.keys()]);
    return [...keys].sort().flatMap((key) => this.get(key.slice(this.#prefix.length)) ?? []);
  }

  #keys() {
    return attempt(() => Object.keys(this.#storage()).filter((key) => key.startsWith("evalcore/"))) ?? [];
  }

  /** Whether it worked. @param {string} key @param {string} text */
  #store(key, text) {
    return attempt(() => {
      this.#storage().setItem(key, text);
      return true;
    });
  }

  /** @param {string} key */
  #drop(key) {
    attempt(() => this.#storage().removeItem(key));
  }
}
