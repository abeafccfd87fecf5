// @ts-check
// Starts the evaluator's screen inside the Streamlit page on which staff try a round.

import start from "./main.js";

let started = false;

/** @type {typeof start} */
const embedded = async (_, data, mount, styles) => {
  if (started) return;
  started = true;
  // An evaluator who came by the server's bare address.
  if (!data.staff) return location.replace(`annotate?campaign=${data.campaign}`);
  // Streamlit's hotkeys listen on the document.
  for (const type of ["keydown", "keyup"]) document.body.addEventListener(type, (event) => event.stopPropagation());
  // The screen stands beside Streamlit's root, where no rerun can unmount it, and frame.css hides all else.
  const starting = start(document.body, data, mount, styles);
  // Streamlit's dialogs, such as "Connection error", take clicks and focus from everything without this attribute.
  document.querySelector(".evalcore.screen")?.setAttribute("data-react-aria-top-layer", "true");
  await starting;
};
export default embedded;
