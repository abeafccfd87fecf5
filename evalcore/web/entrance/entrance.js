// @ts-check
// Takes the token out of the address bar and exchanges it for a cookie, asking first where there is a choice.

/**
 * @typedef {Record<string, unknown>} Link What is sent: the token, and the choices made so far.
 * @typedef {{ campaign: number, title: string, languages: string[], started: string }} Round
 * @typedef {[label: string, action: () => unknown, detail?: string]} Choice
 * @typedef {{ next?: string, rounds?: Round[], name: string, present?: string, stay: string, returning?: string,
 *   ask?: boolean, wait?: boolean, error: string }} Reply
 */

const WAIT_MS = 15_000;
const route = location.pathname.split("/").pop();

// A crowd platform may put its parameters before the `#`, or append them to the whole link.
const [, token, appended] = location.hash.match(/^#?([A-Za-z0-9]*)[?&]?(.*)$/) ?? [];
const parameters = new URLSearchParams(`${location.search}&${appended}`);
const participant = ["PROLIFIC_PID", "participant", "workerId"].map((name) => parameters.get(name)).find(Boolean);

/** @type {Map<string, string>} */
let wording = new Map();

/** @param {string} english @param {Record<string, string>} values @returns {string} */
function t(english, values = {}) {
  return (wording.get(english) || english).replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
}

/** @param {string} tag @param {unknown} textContent */
function element(tag, textContent, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent, dir: "auto" }, properties);
}

/** The first choice is the usual one. @param {unknown[]} sentences @param {Choice[]} choices */
function say(sentences, ...choices) {
  const buttons = choices.map(([label, onclick, detail]) => {
    const button = element("button", label, { onclick });
    if (detail) button.append(element("small", detail));
    return button;
  });
  document.getElementById("message")?.replaceChildren(...sentences.filter(Boolean).map((text) => element("p", text)));
  document.getElementById("choices")?.replaceChildren(...buttons);
  buttons[0]?.focus();
}

/** @param {string} language */
function inWords(language) {
  try {
    const names = new Intl.DisplayNames([t("en")], { type: "language" });
    const sides = language.split("-").map((side) => names.of(side.replaceAll("_", "-")));
    return sides.join(" → ");
  } catch {
    return language;
  }
}

/** @param {Reply} reply @param {number} status @param {Link} link */
function show(reply, status, link) {
  const { next, rounds, present, name, returning, error } = reply;
  /** @param {Link} more */
  const go = (more) => () => enter({ ...link, ...more });
  if (next) return location.replace(next);
  if (rounds) {
    /** @type {(round: Round) => Choice} */
    const choice = ({ title, campaign, languages, started }) => [
      title,
      go({ campaign }),
      [...languages.map(inWords), started].join(" · "),
    ];
    return say(
      [t("{name}, there is work for you in more than one round. Choose where to start.", { name })],
      ...rounds.map(choice),
    );
  }
  if (returning)
    return say(
      [t("Someone has already joined this study in this browser.")],
      [t("Carry on as {name}", { name: returning }), go({ start: true })],
      [t("I am someone else"), go({ start: true, someone_else: true })],
    );
  if (reply.ask)
    return say(
      [
        t("You are invited to help evaluate some texts. If you take a break, come back in this browser."),
        present && t("{present} is signed in here. If you start, they will be signed out.", { present }),
      ],
      [t("Start"), go({ start: true })],
    );
  if (present)
    return say(
      [t("You are signed in as {present}, and this link belongs to {name}.", { present, name })],
      [t("Stay signed in as {present}", { present }), () => location.replace(reply.stay)],
      [t("Switch to {name}", { name }), go({ replace: true })],
    );
  const leave =
    link.participant &&
    status === 403 &&
    t("If you came from Prolific and cannot take part, return your submission there.");
  if (reply.wait) setTimeout(() => enter(link, true), WAIT_MS);
  return status >= 429 ? say([t(error)], [t("Try again"), go({})]) : say([t(error), leave]);
}

/** @param {Link} link */
async function enter(link, quietly = false) {
  if (!quietly) say(["…"]);
  try {
    const response = await fetch(`api/${route}`, { method: "POST", body: JSON.stringify(link) });
    const reply = await response.json();
    if (reply.wording) wording = new Map(Object.entries(reply.wording));
    document.documentElement.lang = t("en");
    show(reply, response.status, link);
  } catch {
    say([t("The server cannot be reached. Check your connection.")], [t("Try again"), () => enter(link)]);
  }
}

if (route === "signin" || route === "join") {
  const given = token
    ? { token, participant, submission: parameters.get("SESSION_ID") }
    : parameters.has("campaign") && { token: "", signed_in_to: parameters.get("campaign") };
  // The history entry keeps the link, so that a reload on a poor connection still has it.
  const link = given || history.state || {};
  history.replaceState(link, "", route);
  addEventListener("hashchange", () => location.reload());
  enter({ ...link, choose: true });
} else say([document.getElementById("message")?.textContent], ["Back", () => location.assign("./")]);
