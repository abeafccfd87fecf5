// @ts-check
// Buttons that fetch a file and save it. The request carries on while the page refreshes, and a failure is shown here.

/** @typedef {{label: string, address: string}} Offer */

/** @param {string} address */
async function save(address) {
  const reply = await fetch(address).catch(() => {
    throw new Error("The server cannot be reached. Check your connection and try again.");
  });
  if (!reply.ok) {
    const { error } = await reply.json().catch(() => ({}));
    throw new Error(error ?? "The file could not be made. The server's log has the details.");
  }
  const link = document.createElement("a");
  link.download = decodeURIComponent(reply.headers.get("Content-Disposition")?.split("''")[1] ?? "");
  link.href = URL.createObjectURL(await reply.blob());
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * @param {Offer} offer
 * @param {string} help
 * @param {HTMLElement} status
 */
function button({ label, address }, help, status) {
  const element = Object.assign(document.createElement("button"), { type: "button", textContent: label, title: help });
  element.dataset.address = address;
  element.addEventListener("click", async () => {
    element.disabled = true;
    status.textContent = "Making the file…";
    status.textContent = await save(address).then(
      () => "",
      (error) => error.message,
    );
    element.disabled = false;
  });
  return element;
}

/** @param {{parentElement: ParentNode, data: {files: Offer[], look: string, help: string}}} component */
export default function draw({ parentElement, data }) {
  // Streamlit keeps the styles in a div of its own.
  const drawn = parentElement.querySelector("[data-contents]");
  const contents = JSON.stringify(data);
  if (drawn?.getAttribute("data-contents") === contents) return;
  const status = document.createElement("p");
  status.setAttribute("role", "status");
  const box = Object.assign(document.createElement("div"), { className: data.look });
  box.dataset.contents = contents;
  box.append(...data.files.map((offer) => button(offer, data.help, status)), status);
  drawn?.remove();
  parentElement.append(box);
}
