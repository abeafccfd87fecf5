// Takes the token out of the address bar and exchanges it for a cookie.

const route = location.pathname.split("/").pop();
const button = document.querySelector("button");

// A crowd platform may put its parameters before the `#`, or append them to the whole link.
const [, token, appended] = location.hash.match(/^#?([A-Za-z0-9]*)[?&]?(.*)$/);
const parameters = new URLSearchParams(`${location.search}&${appended}`);
const participant = ["PROLIFIC_PID", "workerId", "participant"].map((name) => parameters.get(name)).find(Boolean);

function say(text, label, action) {
  document.querySelector("#message").textContent = text;
  Object.assign(button, { hidden: !label, textContent: label, onclick: action });
  button.focus();
}

// The app's own page is blank until its scripts arrive, so on a slow line they are fetched while this one still speaks.
async function preload(next) {
  const page = new DOMParser().parseFromString(await (await fetch(next)).text(), "text/html");
  const parts = page.querySelectorAll("script[src], link[rel=modulepreload], link[rel=stylesheet]");
  const fetched = async (part) => (await fetch(part.getAttribute("src") ?? part.getAttribute("href"))).blob();
  await Promise.all([...parts].map(fetched));
}

async function enter(link, start = false) {
  say("One moment…");
  const again = () => enter(link, start);
  try {
    const reply = await fetch(`api/${route}`, { method: "POST", body: JSON.stringify({ ...link, start }) });
    const { next, ask, error } = await reply.json();
    if (next) {
      say("Loading… The first time, this can take a while on a slow connection.");
      await preload(next).catch(() => {});
      location.replace(next);
    } else if (ask) {
      const welcome = "You are invited to help evaluate some texts. If you take a break, come back in this browser.";
      say(welcome, "Start", () => enter(link, true));
    } else say(error, reply.status >= 429 && "Try again", again);
  } catch {
    say("The server cannot be reached. Check your connection.", "Try again", again);
  }
}

if (route === "signin" || route === "join") {
  // The history entry keeps the link, so that a reload on a poor connection still has it.
  const link = token ? { token, participant } : (history.state ?? { token });
  history.replaceState(link, "", route);
  addEventListener("hashchange", () => location.reload());
  enter(link);
} else say(document.querySelector("#message").textContent, "Back", () => location.assign("./"));
