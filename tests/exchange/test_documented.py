import re

from evalcore.paths import ROOT
from tests.exchange.files import file


def test_every_example_of_a_format_imports(project):
    page = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("importing", "formats"))
    examples = re.findall(r"<!-- (dataset|judgments) -->\n```\w+\n(.*?)```", page, re.DOTALL)
    results = [getattr(project, f"import_{kind}")(file(text), f"n{n}") for n, (kind, text) in enumerate(examples)]
    assert all(result.id for result in results)
    assert {result.format for result in results} == {
        "table", "webnlg", "totto", "wikibio", "gourmet-da", "gourmet-gf", "wmt-mqm", "wmt-da", "appraise",
        "webnlg-ratings",
    }  # fmt: skip
