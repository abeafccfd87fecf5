"""Acts as an evaluator, through what a person sees. `output` counts a screen's texts from 0."""

import re

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 740}, "is_mobile": True, "has_touch": True}

# The middle of the first and of the last of some words, in the text as it is drawn.
ENDS = """(text, words) => {
  const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT), places = [];
  let whole = "";
  while (walker.nextNode()) {
    const node = walker.currentNode;
    whole += node.data;
    for (let at = 0; at < node.length; at += 1) places.push(node);
  }
  const start = whole.indexOf(words);
  if (start < 0) throw new Error(`"${words}" is not in "${whole}"`);
  places[start].parentElement.scrollIntoView({block: "nearest"});
  return [start, start + words.length - 1].map((at) => {
    const box = places[at].parentElement.getClientRects()[0];
    return [box.x + box.width / 2, box.y + box.height / 2];
  });
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def card(page, output=0):
    return page.locator(".form .judged").nth(output)


def text(page, output=0):
    """The element that holds an output, or with `output="source"` the source."""
    return (page.locator(".form .inputs") if output == "source" else card(page, output)).locator(".text, .data").first


def shown(page):
    """The texts that are being judged."""
    expect(card(page)).to_be_visible()
    return page.locator(".form .judged > .text").all_text_contents()


def rate(page, *scores):
    """Set the sliders, in order, to these values from 0 to 100."""
    for index, score in enumerate(scores):
        slider = page.get_by_role("slider").nth(index)
        # Home ends any number that is being typed. Digits alone would depend on how quickly they arrive.
        for key in ["Home", str(score // 10), *["ArrowUp"] * (score % 10)] if score < 100 else ["End"]:
            slider.press(key)


def points(page, words, output=0):
    return text(page, output).evaluate(ENDS, words)


def select(page, words, output=0):
    """Drag the mouse over the first occurrence of some words."""
    first, last = points(page, words, output)
    page.mouse.move(*first)
    page.mouse.down()
    page.mouse.move(*last)
    page.mouse.up()


def pick(page, kind, severity):
    """`kind` is an error type, with or without its group, or None where errors have no type."""
    name = f"{kind.rpartition('/')[2]}: {severity}" if kind else severity
    button(page.get_by_role("dialog"), name).click()


def mark(page, words, kind, severity, output=0):
    select(page, words, output)
    pick(page, kind, severity)


def no_errors(page, output=0):
    button(card(page, output), "No errors").click()


def fill_gaps(page, words):
    """One word for each gap, or a single word for them all."""
    gaps = page.locator(".form-gf input")
    expect(gaps.first).to_be_visible()
    for gap, word in zip(gaps.all(), [words] * gaps.count() if isinstance(words, str) else words, strict=True):
        gap.fill(word)


def submit(page):
    """Press the main button, and require that the answer was complete."""
    page.locator(".screen footer .primary").click()
    expect(page.locator(".screen .problem")).to_be_empty(timeout=1000)


def saved(page):
    expect(page.locator(".screen .saved")).to_have_attribute("data-state", "saved")


def progress(page, done, total=r"\d+"):
    expect(page.locator(".screen .count")).to_have_text(re.compile(f"^{done} of {total} done$"))


def finished(page):
    expect(page.get_by_role("heading", name="You have finished")).to_be_visible()


def work_through(page, answer):
    """Call `answer(page)` and submit on every task, pass breaks and comment boxes, and wait for the finish."""
    main, end = page.locator(".screen footer .primary"), page.get_by_role("heading", name="You have finished")
    while True:
        expect(main.or_(end)).to_be_visible()
        if end.is_visible():
            return
        if page.locator(".task > .form").count():
            answer(page)
        submit(page)
