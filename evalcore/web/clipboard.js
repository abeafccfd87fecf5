// @ts-check
// Browsers offer navigator.clipboard only on https and localhost, and every copy button calls it. On plain http, as on
// an office network, the older copy command does the same job.
if (!navigator.clipboard) {
  const writeText = async (/** @type {string} */ text) => {
    const supply = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", supply, { once: true, capture: true });
    const copied = document.execCommand("copy");
    document.removeEventListener("copy", supply, { capture: true });
    if (!copied) throw new Error("The browser refused to copy.");
  };
  Object.defineProperty(navigator, "clipboard", { value: { writeText } });
}
