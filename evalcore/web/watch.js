// @ts-check
// Reloads a manager's or viewer's page once it was drawn for access that they no longer have.

{
  const EVERY_MS = 5000;
  const check = async () => {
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
