// @ts-check
// Reloads a manager's or viewer's page once it was drawn for access that they no longer have, or has gone blank.

{
  const EVERY_MS = 5000;
  const check = async () => {
    // An error in Streamlit's own script empties the whole page, and nothing else would draw it again.
    if (document.getElementById("root")?.hasChildNodes() === false) location.reload();
    const drawnFor = document.querySelector("[data-access]")?.getAttribute("data-access");
    if (document.hidden || !drawnFor) return;
    const reply = await fetch("api/access").then(
      (response) => (response.ok ? response.json() : null),
      () => null,
    );
    if (reply && reply.access !== drawnFor) location.reload();
  };
  // Streamlit runs this again on every page.
  if (!document.documentElement.dataset.watched) {
    document.documentElement.dataset.watched = "yes";
    setInterval(check, EVERY_MS);
    document.addEventListener("visibilitychange", check);
  }
}
