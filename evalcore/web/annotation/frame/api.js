// The calls to the server. Each names the evaluator, so that nothing is done under a colleague's cookie.

const PATIENCE_MS = 45_000;

// `status` is 0 unless the reply is known to be meant: a proxy or a hotel's Wi-Fi can answer anything.
class Failure extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

// Half an emoji, left by a cut-off paste, is no valid JSON string for the server.
const wellFormed = (_, value) => (typeof value === "string" ? value.toWellFormed() : value);

export function connect({ campaign, evaluator }) {
  async function call(route, { query, body, expect }) {
    const url = `api/${route}?${new URLSearchParams({ campaign, evaluator, ...query })}`;
    const post = body && { method: "POST", headers: { "Content-Type": "application/json" } };
    const options = { ...post, body: JSON.stringify(body, wellFormed), signal: AbortSignal.timeout(PATIENCE_MS) };
    const reply = await fetch(url, options);
    const json = await reply.json().catch(() => null);
    if (reply.ok && json && (!expect || Array.isArray(json[expect]))) return json;
    throw new Failure(json?.error || reply.status === 413 ? reply.status : 0, json?.error ?? reply.statusText);
  }

  return {
    work: () => call("work", { expect: "tasks" }),
    earlier: async (before) => (await call("earlier", { query: before && { before }, expect: "tasks" })).tasks,
    submit: async (submissions) =>
      (await call("submit", { body: { submissions }, expect: "acknowledgements" })).acknowledgements,
    signOut: () => call("signout", { body: {} }),
  };
}
