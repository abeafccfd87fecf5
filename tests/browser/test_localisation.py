"""A localisation lead's job, from an empty start."""

import pandas as pd
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from evalcore import Project
from tests.browser import acting, managing
from tests.serving import Server

UNITS = {
    "pay": ("Pay now to complete your order.", "ادفع الآن أو ستندم على طلبك."),
    "basket": ("Your basket is empty.", "سلة التسوق فارغة."),
    "address": ("Enter the address to which we should send your order.", "أدخل العنوان الذي نرسل إليه طلبك."),
    "receipt": ("We have sent a receipt to your email address.", "أرسلنا إيصالاً إلى بريدك الإلكتروني."),
}
XLIFF = """<xliff version="1.2"><file source-language="en" target-language="ar" original="checkout">
<body>{}</body></file></xliff>"""


def faults(page, within):
    found = Axe().run(page, within).response["violations"]
    return [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]


def review(page):
    if "ستندم" not in acting.shown(page)[0]:
        acting.no_errors(page)
        return
    acting.select(page, "أو ستندم على")
    page.keyboard.type("offens4")
    page.get_by_label("Correction").fill("لإتمام")
    assert faults(page, ".evalcore") == []


def test_an_xliff_fails_and_then_passes_after_one_adjudication(tmp_path, visit):
    units = (
        f'<trans-unit id="{id_}"><source>{a}</source><target>{b}</target></trans-unit>' for id_, (a, b) in UNITS.items()
    )
    (xliff := tmp_path / "checkout.xlf").write_text(XLIFF.format("".join(units)), encoding="utf-8")
    with Project(tmp_path / "lead.duckdb") as project:
        link = project.manager_link()
    with Server(project.path) as server:
        lead = visit(server.local(link), "new_campaign")
        managing.go(lead, "New campaign")
        lead.locator("input[type=file]").first.set_input_files(xliff)
        managing.press(lead, "Import")
        managing.design(lead, "Error marking (MQM)", "Localisation scorecard", "Ana")
        (own_link,) = managing.launch(lead, "Checkout")
        ana = visit(server.local(own_link), viewport=acting.PHONE["viewport"])
        acting.work_through(ana, review)

        managing.go(lead, "Results")
        managing.press(lead, "Pass mark")
        lead.get_by_role("spinbutton", name="Pass mark").fill("95")
        managing.tick(lead, "Any Critical error fails")
        managing.press(lead, "Save")
        expect(lead.get_by_text("checkout fails with a score of 13.79, and has a Critical error.")).to_be_visible()
        lead.keyboard.press("Escape")
        expect(managing.grid_row(lead, "fail")).to_be_visible()

        managing.go(lead, "Review")
        lead.get_by_role("radio", name="Accept").press("ArrowLeft")
        managing.choose(lead, "Severity", "Minor")
        lead.get_by_role("textbox", name="Reason").fill("Blunt, but it harms nobody.")
        lead.keyboard.press("Tab")
        managing.settle(lead)
        assert faults(lead, ".judged") == []
        lead.get_by_role("button", name="Save the adjudication").press("Enter")
        expect(lead.get_by_text("No output with errors is waiting")).to_be_visible()

        managing.go(lead, "Results")
        expect(lead.get_by_text("checkout passes with a score of 96.55.")).to_be_visible()
        with lead.expect_download() as download:
            lead.get_by_role("button", name="Download for Excel").click()
        errors = pd.read_excel(download.value.path(), "Errors", engine="calamine")
        assert errors[["Severity", "Correction"]].to_numpy().tolist() == [["Minor", "لإتمام"]]

        ana.reload()
        ana.get_by_role("link", name="Corrections to your work").click()
        expect(ana.get_by_text("Blunt, but it harms nobody.")).to_be_visible()
        assert "checkout" not in ana.content().lower()
        assert faults(ana, "main") == []
        assert ana.evaluate("document.documentElement.scrollWidth <= innerWidth")
