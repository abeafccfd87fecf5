from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore.html_report import blocks
from evalcore.numbers import decimals, fixed
from tests.support import add_dataset, finish

MARKUP = '<img src="x" onerror="alert(1)">{{ 7*7 }}</table>'
TAGS = {"html", "head", "meta", "title", "style", "body", "header", "main", "section", "h1", "h2", "h3", "p", "div"}
TAGS |= {"table", "thead", "tbody", "tr", "th", "td", "b", "bdi", "figure", "ol", "li", "svg", "line", "circle", "text"}


class Report(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.attributes, self.pieces = set(), [], []
        self.feed(page)
        self.text = "|".join(self.pieces)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.pieces += [data.strip()] * bool(data.strip())


@pytest.mark.parametrize("preset", ["mqm-data-to-text", "da-wmt", "gf", "esa", "pe", "pairwise"])
def test_every_protocol_reports_its_ranking_empty_and_full(project, preset):
    project.create_campaign("round", [add_dataset(project)], preset, 3, settings={"segments": 12})
    assert "Nothing has been scored yet" in Report(project.html_report("round")).text
    finish(project, "round")
    report, ranking = Report(project.html_report("round")), project.ranking("round")
    assert ranking.attrs["verdict"] in report.text and project.protocol("round").method() in report.text
    places = decimals(ranking["score"])
    for row in ranking.itertuples():
        assert f"|{row.rank}|{row.cluster}|{row.model}|{fixed(row.score, places)}|" in report.text
    assert "all were simulated" in report.text
    assert not any("nan" in value for _, value in report.attributes) and "|nan" not in report.text


def test_checks_metrics_and_settings_are_reported_and_text_stays_text(project):
    settings = {"segments": 10, "seed": 77, "judgments_per_item": 3, "completion_code": "PAYME"}
    dataset = add_dataset(
        project, name=f"d{MARKUP}".replace("/", ""), models=("alpha", "beta", "gamma", "delta", MARKUP)
    )
    project.create_campaign(MARKUP, [dataset], "mqm-wmt21", ["ana", "ben", "<b>cy"], settings=settings)
    finish(project, MARKUP)
    project.exclude(MARKUP, f"Because {MARKUP}", evaluator="<b>cy")
    page = project.html_report(MARKUP)
    report = Report(page)
    assert (
        report.tags <= TAGS
        and "<b>cy" not in page
        and not {name for name, _ in report.attributes} & {"src", "href", "onerror"}
    )
    assert "url(" not in page and "PAYME" not in page
    assert f"|<b>cy|Because {MARKUP}|" in report.text and f"|{MARKUP}|" in report.text
    alpha = project.agreement(MARKUP).iloc[0]
    assert f"Krippendorff's alpha|{fixed(alpha['value'], 2)}|" in report.text
    bleu = project.metric_scores(dataset, ["bleu"], campaign=MARKUP).iloc[0]
    assert f"|{bleu['model']}|{bleu['score']:.2f}|" in report.text and bleu["signature"] in report.text
    for sentence in (
        "2 evaluators gave 100 judgments of 5 models on 10 segments",
        "(seed 77)",
        "a further 50 judgments",
    ):
        assert sentence in report.text


def test_the_metrics_follow_the_reports_filters(project):
    dataset = add_dataset(project, models=("alpha", "beta", "gamma", "delta"))
    for name, team in {"one": ["Ana", "Bo"], "two": ["Cy"]}.items():
        project.create_campaign(name, [dataset], "da", team, settings={"segments": 12})
        finish(project, name)
    where = {"model!": "delta", "evaluator": "Ana"}
    section = Report(project.html_report(["one", "two"], where=where)).text.rpartition("Automatic metrics")[2]
    section = section.partition("|Methods|")[0]
    assert "|alpha|" in section and "delta" not in section and "two" not in section.split("|")
    found = project.metric_correlations("one", metrics=["chrf"], where=where)
    pearson = found.query("level == 'segment' and statistic == 'pearson'")["value"].item()
    assert f"|{fixed(pearson, 2)}" in section


@given(st.lists(st.floats(-1e6, 1e6).map(lambda value: round(value, 6)), min_size=1, max_size=5))
def test_an_axis_holds_its_values_and_a_few_ticks(values):
    axis = blocks.axis("Score", True, [*values, float("nan")])
    assert all(0 <= axis.at(value) <= 100 for value in [*values, *axis.ticks]) and 2 <= len(axis.ticks) <= 6


@given(st.integers(1, 40))
def test_a_wide_table_is_split_without_losing_a_column(width):
    header = [blocks.Cell(str(n)) for n in range(width + 1)]
    parts = blocks.in_parts(blocks.Table(header, []))
    assert [cell for part in parts for cell in part.header[1:]] == header[1:]
    assert all(part.header[0] == header[0] and len(part.header) <= 10 for part in parts)
