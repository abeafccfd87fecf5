// What is shown when there is no task to show.

import { el } from "./dom.js";
import { message } from "./task.js";
import { t } from "./words.js";

const PROLIFIC = "https://app.prolific.com/submissions/complete?cc=";

function finished({ done, completion_code: code }) {
  if (!done)
    return message(t("There is nothing for you to do"), t("No tasks are waiting for you. You can close this page."));
  return message(
    t("You have finished"),
    t("Thank you. All your answers are saved, and you can close this page."),
    code && [
      el("p", {}, t("Your completion code:")),
      el("p", { class: "code", dir: "ltr", translate: "no" }, code),
      el(
        "a",
        { href: PROLIFIC + encodeURIComponent(code), rel: "noreferrer" },
        t("If you came from Prolific, return there"),
      ),
    ],
  );
}

export const ENDINGS = {
  finished,
  paused: () =>
    message(t("This round is paused"), t("Your answers are saved. This page carries on when the round does.")),
  closed: () => message(t("This round has closed"), t("Thank you. There is nothing more to do.")),
  waiting: () =>
    message(
      t("Please wait for the organiser"),
      t("This page carries on when there is work for you. You can also come back later with your link."),
    ),
  sending: () => message(t("One moment"), t("Saving your answers and looking for more tasks.")),
  cut: () =>
    message(
      t("Waiting for the server"),
      t("You have not finished yet. This page keeps trying, and carries on by itself."),
    ),
  left: () => message(t("You are signed out"), t("Open your link again to carry on.")),
};
