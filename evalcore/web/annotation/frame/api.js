// @ts-check
// The calls to the server. Each names the evaluator, so that nothing is done under a colleague's cookie.

/** @import { Browser, Draft, SharedDraft, Task, Verdict, Work } from "./work.js" */
/** @typedef {ReturnType<typeof connect>} Api */

const PATIENCE_MS = 45_000;
// Browsers finish a request after its page has closed only if it is under 64 kB.
const LONGEST_KEPT_ALIVE = 15_000;

export const INVALID = 400;
export const SIGNED_OUT = 403;
/** The server lacks an answer that it acknowledged, as it does after a backup has been restored. */
export const REWOUND = 409;
export const TOO_LARGE = 413;

class Failure extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** 0 unless the reply is known to be the server's: a hotel's Wi-Fi can answer anything. @param {unknown} failure */
export const statusOf = (failure) => (failure instanceof Failure ? failure.status : 0);

/**
 * Half an emoji, left by a cut-off paste, is no valid JSON string for the server.
 * @type {(key: string, value: unknown) => unknown}
 */
const wellFormed = (_, value) => (typeof value === "string" ? value.replace(/\p{Surrogate}/gu, "\uFFFD") : value);

/** The reply's JSON, which must have the key `expected`. @param {Response} reply @param {string} expected */
export async function read(reply, expected) {
  const json = await reply.json().catch(() => null);
  if (reply.ok && json?.[expected] !== undefined) return json;
  throw new Failure(json?.error || reply.status === TOO_LARGE ? reply.status : 0, json?.error ?? reply.statusText);
}

/** @param {Browser} browser @param {{campaign: number, evaluator: number}} who */
export function connect(browser, { campaign, evaluator }) {
  /** @param {string} route @param {string} expected @param {object} query @param {object} [sent] */
  async function call(route, expected, query, sent) {
    const given = Object.entries({ campaign, evaluator, ...query }).filter(([, value]) => value !== undefined);
    const url = `api/${route}?${new URLSearchParams(given.map(([name, value]) => [name, `${value}`]))}`;
    const body = sent && JSON.stringify(sent, wellFormed);
    const keepalive = route === "draft" && (body ?? "").length < LONGEST_KEPT_ALIVE;
    const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body, keepalive };
    return read(await browser.fetch(url, { ...post, signal: AbortSignal.timeout(PATIENCE_MS) }), expected);
  }

  // `last` is the last submission that the server acknowledged to this browser.
  return {
    /** @type {(query: {last?: string, count?: number}) => Promise<Work>} */
    work: (query) => call("work", "tasks", query),
    /** @type {(before?: number) => Promise<Task[]>} */
    earlier: async (before) => (await call("earlier", "tasks", { before })).tasks,
    /** @type {(submissions: object[], last?: string) => Promise<Verdict[]>} */
    submit: async (submissions, last) =>
      (await call("submit", "acknowledgements", { last }, { submissions })).acknowledgements,
    /**
     * Resolves to the draft that the server now has, or to null if the task no longer needs one.
     * @type {(draft: Draft) => Promise<SharedDraft | null>}
     */
    draft: async ({ assignment, shown, version, answers, note, seconds }) =>
      (await call("draft", "draft", {}, { assignment, shown, draft: { version, answers, note, seconds } })).draft,
    signOut: () => call("signout", "next", {}, {}),
  };
}
