// Starts the evaluator's screen, and takes the page over from Streamlit.

import { connect } from "./api.js";
import { loadForm, loadStyles } from "./assets.js";
import { el, fill } from "./dom.js";
import { Screen } from "./screen.js";
import { Session } from "./session.js";
import { message } from "./task.js";
import { speak, t } from "./words.js";

const RETRY_MS = 3000;
let started = false;

// The screen stands beside Streamlit's root, where no rerun can unmount it, and frame.css hides all else.
function takeOver() {
  // Streamlit's dialogs, such as "Connection error", take clicks and focus from everything without this attribute.
  const host = el("div", { class: "evalcore screen", "data-react-aria-top-layer": "true" });
  document.body.append(host);
  // Its hotkeys listen on the document.
  for (const type of ["keydown", "keyup"]) document.body.addEventListener(type, (event) => event.stopPropagation());
  return host;
}

async function firstWork(api, host) {
  for (;;) {
    try {
      return await api.work();
    } catch (failure) {
      fill(host, message(t("Waiting for the server"), failure.status ? failure.message : null));
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

export default async function start(_, data) {
  if (started) return;
  started = true;
  const api = connect(data);
  const host = takeOver();
  try {
    const [work] = await Promise.all([firstWork(api, host), loadStyles(document.head, data, "frame")]);
    speak(host, work.campaign.wording);
    document.title = work.campaign.title;
    const session = new Session(api, work);
    session.sync();
    new Screen(host, session, await loadForm(document.head, data, work.campaign.protocol));
  } catch (failure) {
    fill(host, message(t("This page did not load completely"), t("Reload it. None of your work is lost.")));
    reportError(failure);
  }
}
