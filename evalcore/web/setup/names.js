// @ts-check
// Streamlit sends a text area's value only when it loses the focus. A list of names is sent after each pause in the
// typing instead, so that the manager sees how it was understood before reaching for a button.
if (!document.documentElement.dataset.sendsNames) {
  document.documentElement.dataset.sendsNames = "yes";
  let timer = 0;
  document.addEventListener("input", (event) => {
    const box = event.target;
    if (!(box instanceof HTMLTextAreaElement) || !box.closest('[class*="st-key-names-"]')) return;
    clearTimeout(timer);
    if (event instanceof InputEvent && event.isComposing) return;
    const send = new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true });
    timer = setTimeout(() => box.dispatchEvent(send), 700);
  });
}
