"""Against Pearmut: the next task in Chromium, saving, the ranking and memory. Also the size of a first load."""

from math import nan

from benchmarks import rounds
from benchmarks.pearmut import Pearmut
from benchmarks.timing import chromium, megabytes, milliseconds, p50_p95, table
from evalcore import Project
from tests.serving import Server

_SUBMISSIONS = 100
_ROUNDS = 20

# From the click to just after the first frame that holds another text.
_CLICK_TO_PAINT = """(button, text) => new Promise((resolve) => {
  const root = button.getRootNode(), read = () => root.querySelector(text)?.textContent;
  const before = read(), start = performance.now();
  const watcher = new MutationObserver(() => {
    if (!read() || read() === before) return;
    watcher.disconnect();
    requestAnimationFrame(() => {
      const { port1, port2 } = new MessageChannel();
      port1.onmessage = () => resolve(performance.now() - start);
      port2.postMessage(0);
    });
  });
  watcher.observe(root, { childList: true, subtree: true, characterData: true });
  button.click();
})"""


def _painting(browser, link, slider, button, text):
    page = browser.new_context().new_page()
    transferred = []
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    session.on("Network.loadingFinished", lambda event: transferred.append(event["encodedDataLength"]))
    page.goto(link)
    page.locator(text).first.wait_for()
    page.wait_for_timeout(2000)
    first_load, times = sum(transferred) / 1000, []
    for _ in range(_SUBMISSIONS):
        page.locator(slider).first.click()
        page.wait_for_timeout(150)
        times.append(page.locator(button).evaluate(_CLICK_TO_PAINT, text))
    page.context.close()
    return first_load, times


def _measure(painting, rater, ranking, process):
    first_load, paints = painting
    saves, rankings = [], []
    for _ in range(_ROUNDS + 1):
        rater.fetch()
        saves.append(milliseconds(rater.save))
        rankings.append(milliseconds(ranking))
    return {
        "Submit to next task painted, p50, ms": p50_p95(paints)[0],
        "Submit to next task painted, p95, ms": p50_p95(paints)[1],
        "Save acknowledged, p50, ms": p50_p95(saves)[0],
        "Ranking after a new judgment, p50, ms": p50_p95(rankings[1:])[0],
        "The first ranking, ms": rankings[0],
        "Memory, MB": megabytes(process),
        "An evaluator's first load, kB": first_load,
    }


def _ours(browser, path):
    with Server(path) as server, server.project() as project:
        links = project.links(rounds.CAMPAIGN)["link"]
        painting = _painting(browser, links[0], "[role=slider]", ".screen footer .primary", ".form .judged > .text")
        rater = rounds.Rater(server, project, links[1])
        return _measure(painting, rater, lambda: project.ranking(rounds.CAMPAIGN), server.process)


def _theirs(browser, path, options):
    with Project(path) as project:
        peer = Pearmut(options.pearmut, options.scratch, project)
    with peer:
        painting = _painting(browser, peer.link("evaluator-1"), ".output_response input", "#button_next", ".output_tgt")
        return _measure(painting, peer, peer.ranking, peer.process)


def run(options):
    if not options.pearmut:
        print("\nPearmut is left out. To include it, give --pearmut or PEARMUT_PYTHON.")
    # The empty round has a small plan, as a new one would, with enough for each person to do.
    cases = {"an empty round": (rounds.Shape("small", evaluators=4, overlap=2), 1000, False)}
    cases["100,000 judgments"] = (rounds.USUAL, 100_000, True)
    with chromium() as browser:
        for title, (shape, judgments, answered) in cases.items():
            path = rounds.built(options, shape, judgments, answered=answered)
            theirs = _theirs(browser, path, options) if options.pearmut else {}
            rows = [
                (work, own, theirs.get(work, nan), theirs.get(work, nan) / own)
                for work, own in _ours(browser, path).items()
            ]
            table(f"Against Pearmut, with {title}", rows, ["Work", "Evalcore", "Pearmut", "Ratio"])
