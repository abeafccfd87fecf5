import datetime as dt
import io
import json
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from evalcore.formats import printing, table_writers
from evalcore.formats.table_writers import csv_text, unguarded, write

MIXED = pd.DataFrame(
    {
        "score": [0.1 + 0.2, np.nan, np.inf],
        "count": pd.array([1, None, 3], "Int64"),
        "any": [np.array([1, 2]), {"a": np.float32("nan")}, Decimal("12345678901234567890.123")],
        "big": [2**70, True, "x"],
        "at": pd.to_datetime(["2024-01-31 14:30", None, None], utc=True),
        "day": [dt.date(2024, 1, 31), None, None],
    }
)


def test_json_is_unrounded_and_valid():
    first, second, third = json.loads(printing.as_json(MIXED), parse_constant=pytest.fail)
    assert first == {
        "score": 0.1 + 0.2, "count": 1, "any": [1, 2], "big": 2**70, "at": "2024-01-31T14:30:00+00:00",
        "day": "2024-01-31",
    }  # fmt: skip
    assert (second["score"], second["count"], second["any"], third["score"]) == (None, None, {"a": None}, None)
    assert third["any"] == "12345678901234567890.123"


@pytest.mark.parametrize("format", table_writers.FORMATS)
def test_every_format_takes_mixed_and_empty_tables(format):
    assert len(write(MIXED, format)) > len(write(MIXED.head(0), format))


def test_no_text_becomes_a_formula():
    table = pd.DataFrame({"=head": ["=1+1", "@SUM(A1)", " -cmd", "a;=1", "-5", "{=1}", "<r><f>1</f></r>"]})
    assert csv_text(table).splitlines()[:6] == ["'=head", "'=1+1", "'@SUM(A1)", "' -cmd", '"a;=1"', "-5"]
    archive = zipfile.ZipFile(io.BytesIO(data := write(table, "xlsx")))
    assert not any(b"<f>" in archive.read(name) for name in archive.namelist())
    assert pd.read_excel(io.BytesIO(data), engine="calamine", dtype=str).equals(table)


@given(st.text("'=+-@1. a", max_size=5))
def test_the_guard_can_be_undone(text):
    assert unguarded(csv_text(pd.DataFrame({"a": [text], "b": [1]})).split("\n")[1][:-2]) == text


def test_latex_and_markdown_escape_text_and_round_numbers():
    table = pd.DataFrame({"my_model": [r"[a]\input{x} 5% | <b>"], "p": [0.00001], "score": [-1.23456]})
    assert r"{[}a{]}\textbackslash{}input\{x\} 5\% \textbar{} \textless{}b\textgreater{} & 1.0e-05 & $-$1.235 \\" in (
        write(table, "latex").decode()
    )
    assert write(table, "markdown").decode().splitlines() == [
        r"| my\_model | p | score |",
        "| --- | ---: | ---: |",
        r"| \[a\]\\input{x} 5% \| \<b\> | 1.0e-05 | -1.235 |",
    ]


def test_text_tables_line_up_and_hold_no_escapes():
    table = pd.DataFrame({"model": ["模型", "a\x1b[2Jb\nc", "عربي", "é"], "score": [1.0, 22.0, 3.0, 4.0]})
    printed = printing.as_text(table)
    assert "\x1b" not in printed
    assert "\u2068عربي\u2069" in printed
    assert len({cell_len(line) for line in printed.splitlines()}) == 1


def test_a_typeset_table_has_the_decimals_that_it_asks_for():
    table = pd.DataFrame({"score": [-71.333, -0.01], "p": [0.5, None]})
    table.attrs["decimals"] = {"score": 1}
    assert "$-$71.3 & 0.500 \\\\\n0.0 &  \\\\" in table_writers.write(table, "latex").decode()
    assert "| -71.3 | 0.500 |" in table_writers.write(table, "markdown").decode()


def test_a_file_name_is_trimmed_by_its_bytes_and_keeps_its_ending(tmp_path):
    name = table_writers.file_name("ሰ" * 90 + ".xlsx")
    (tmp_path / name).touch()
    assert name == "ሰ" * 66 + ".xlsx"
