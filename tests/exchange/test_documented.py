import re

from evalcore.formats import readers
from evalcore.paths import ROOT
from tests.exchange.files import file


def test_every_example_of_a_format_imports(project):
    page = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("importing", "formats"))
    examples = re.findall(r"<!-- (dataset|judgments) -->\n```\w+\n(.*?)```", page, re.DOTALL)
    results = [getattr(project, f"import_{kind}")(file(text), f"n{n}") for n, (kind, text) in enumerate(examples)]
    assert all(result.id for result in results)
    # Files of lines and folders do not fit in one example.
    assert {result.format for result in results} == set(readers.LABELS) - {"lines", "mt-metrics-eval"}
