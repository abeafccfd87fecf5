// @ts-check
// What is shown when there is no task to show. The server's outcomes.py decides the state and the code.

import { el } from "./dom.js";
import { message } from "./task.js";
import { t } from "./words.js";

/** @import { Child } from "./forms.js" */
/** @import { Work } from "./work.js" */

const PROLIFIC = "https://app.prolific.com/submissions/complete?cc=";

/** @param {Work} work */
function codeAndWayBack({ completion_code: code }) {
  return (
    code && [
      el("p", {}, t("Your completion code:")),
      el("p", { class: "code", dir: "ltr", translate: "no" }, code),
      el(
        "a",
        { href: PROLIFIC + encodeURIComponent(code), rel: "noreferrer" },
        t("If you came from Prolific, return there"),
      ),
    ]
  );
}

// A crowd worker is never left without a way to settle up with their platform.
/** @param {Work} work */
function settlingUp(work) {
  if (work.completion_code || !work.crowd) return codeAndWayBack(work);
  const advice = work.done
    ? t("There is no completion code. If you came from Prolific, message the organiser there about the work you did.")
    : t("If you came from Prolific and cannot take part, return your submission there.");
  return el("p", {}, advice);
}

/** @param {Work} work */
function corrections({ reviewed }) {
  const link = el("a", { href: `corrections${location.search}` }, t("Corrections to your work"));
  return Boolean(reviewed) && el("p", {}, link);
}

/** @param {Work} work */
function otherWork({ other_work: waiting = 0 }) {
  const link = el("a", { href: `signin${location.search}` }, t("More work is waiting for you in another round"));
  return waiting > 0 && el("p", {}, link);
}

/** @param {Work} work @param {string} heading @param {string} text @param {(work: Work) => Child} settle */
function ending(work, heading, text, settle = settlingUp) {
  return message(heading, text, settle(work), corrections(work), otherWork(work));
}

const nothingYet = () => null;

/** @type {Record<string, (work: Work) => HTMLElement>} */
export const ENDINGS = {
  finished: (work) =>
    ending(
      work,
      t("You have finished"),
      t("Thank you. All your answers are saved, and you can close this page."),
      codeAndWayBack,
    ),
  no_work: (work) =>
    ending(work, t("There is nothing for you to do"), t("No tasks are waiting for you. You can close this page.")),
  held: (work) =>
    ending(
      work,
      t("Waiting for a task"),
      t("Other people hold all the remaining tasks. Keep this page open: it carries on if some come free."),
    ),
  dropped_out: (work) =>
    ending(
      work,
      t("Your remaining tasks went to others"),
      t("They were passed on while you were away, and none is free now. The answers that you gave are saved."),
    ),
  excluded: (work) =>
    ending(
      work,
      t("The organiser has ended your part"),
      t("Your answers are left out of the results, so please stop here. The organiser can see the work that you did."),
    ),
  removed: (work) =>
    ending(work, t("The organiser has ended your part"), t("Thank you. The answers that you gave are saved.")),
  turned_down: (work) =>
    ending(work, t("Thank you for taking the test"), t("The organiser has no further work for you in this round.")),
  screened_out: (work) =>
    ending(work, t("Thank you for your answers"), t("This study is looking for other people, so it ends here.")),
  declined: (work) => ending(work, t("You have left the study"), t("Nothing more will be asked of you.")),
  // The server draws this step in place of the page.
  entering: () =>
    message(
      t("Before you carry on"),
      t("The organiser has something for you to read or answer."),
      el("a", { href: `annotate${location.search}` }, t("Continue")),
    ),
  closed: (work) => ending(work, t("This round has closed"), t("Thank you. There is nothing more to do.")),
  paused: (work) =>
    ending(
      work,
      t("This round is paused"),
      t("Your answers are saved. This page carries on when the round does."),
      nothingYet,
    ),
  waiting: (work) =>
    ending(
      work,
      t("Please wait for the organiser"),
      t("This page carries on when there is work for you. You can also come back later with your link."),
      nothingYet,
    ),
  sending: () => message(t("One moment"), t("Saving your answers and looking for more tasks.")),
  cut: () =>
    message(
      t("Waiting for the server"),
      t("You have not finished yet. This page keeps trying, and carries on by itself."),
    ),
  left: () =>
    message(
      t("You are signed out"),
      t("Open your own link again in this browser to carry on. Anything unsaved is sent then."),
    ),
};
