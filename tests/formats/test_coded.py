"""Coded columns, grids and judgments in bulk agree with the same work done row by row."""

import csv
import io
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore.errors import InvalidInput
from evalcore.formats import coded, grid, limits, readers
from evalcore.formats.coded import Column, Growing
from evalcore.formats.source import Reading, Source, Upload

texts = st.sampled_from(["", " ", "a", "a\0b", "a\0c", "\u3000", "é", "#"])


@given(st.lists(st.lists(texts | st.none(), max_size=5), max_size=5), st.data())
def test_a_column_gives_back_its_cells(parts, data):
    growing, cells = Growing(), [cell for part in parts for cell in part]
    for part in parts:
        growing.add(Column.of(part) if data.draw(st.booleans()) else Column.of_texts(pa.array(part, coded.TEXT)))
    rows = data.draw(st.lists(st.sampled_from(range(len(cells))))) if cells else []
    taken, expected = growing.whole().take(np.array(rows, int)), [cells[row] for row in rows]
    assert (list(growing.whole()), list(taken)) == (cells, expected)
    assert list(taken.counts()) == list(Counter(expected).items())
    assert list(taken.map(bool).counts()) == list(Counter(map(bool, expected)).items())


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), max_size=12))
def test_rows_are_grouped_in_the_order_in_which_they_come(rows):
    left, right = np.array(rows, np.int8).reshape(-1, 2).T
    codes, distinct = coded.groups(left, right), list(dict.fromkeys(rows))
    assert codes.tolist() == list(map(distinct.index, rows))
    assert coded.firsts(codes).tolist() == list(map(rows.index, distinct))
    assert coded.turns(codes).tolist() == [rows[:place].count(row) for place, row in enumerate(rows)]
    assert coded.is_determined(right, left) == (len(distinct) == len(dict(rows)))


@given(st.lists(st.lists(texts, max_size=4), max_size=8))
def test_a_grid_keeps_rows_of_any_length_across_batches(rows):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(grid, "_BATCH", 2)
        patch.setattr(coded, "_MOST_WAITING", 20)
        found = grid.Grid(rows)
    assert list(found) == list(enumerate(rows, 1))
    assert found.filled.tolist() == [sum(bool(cell.strip()) for cell in row) for row in rows]


def test_empty_cells_far_to_the_right_are_no_columns():
    wide = "," * (limits.COLUMNS + 50)
    assert Source(Upload("f", f"src,mt{wide}\na,b{wide}\n".encode()), Reading()).table.header == ["src", "mt"]
    with pytest.raises(InvalidInput, match=f"Row 2 has {limits.COLUMNS + 52} cells"):
        _ = Source(Upload("f", f"src,mt\na,b{wide}x\n".encode()), Reading()).table


@pytest.mark.parametrize(("fault", "message"), [(b"Sch\xc3", "Line 3002 is not"), (b'"a"b,c', "Row 3002 has a quote")])
def test_a_fault_far_into_a_file_on_disk_has_its_number(tmp_path, fault, message):
    (path := tmp_path / "f.csv").write_bytes(b"src,mt\n" + '"Grüße, aus der Ferne",Hello\n'.encode() * 3000 + fault)
    with pytest.raises(InvalidInput, match=message):
        _ = Source(path, Reading()).table


@given(st.lists(st.tuples(*map(st.sampled_from, ("12", "ab", "xy", "pq", "17"))), min_size=1, max_size=14))
def test_ratings_in_any_order_are_gathered_as_they_would_be_one_by_one(rows):
    expected, latest = [], {}
    for number, (*whose, question, score) in enumerate(rows, 2):
        if question in latest.get(key := tuple(whose), [question]):
            latest[key] = {}
            expected.append((number, *whose, latest[key]))
        latest[key][question] = float(score)
    csv.writer(text := io.StringIO()).writerows([("segment", "model", "evaluator", "question", "score"), *rows])
    bundle = readers.read_judgments(Source(Upload("f", text.getvalue().encode()), Reading()), None, None, None, {}.get)
    when = bundle.occasions
    shown, answered = ([bundle.judgments[place] for place in places] for places in (when.shown, when.answered))
    assert expected == [
        (row, screen.segment.name, screen.judged[0].model, evaluator, answer.judged[0].answer["scores"])
        for row, screen, evaluator, answer in zip(when.rows, shown, when.evaluators, answered, strict=True)
    ]


def test_a_bad_time_is_blamed_on_the_first_row_that_has_it(monkeypatch):
    monkeypatch.setattr(coded, "_BATCH", 2)
    rows = "".join(f"{n},a,x,5,{time}\n" for n, time in enumerate(["1", "1", "2", "3", "1", "soon", "soon"]))
    file = Source(Upload("f", f"segment,model,evaluator,score,seconds\n{rows}".encode()), Reading())
    with pytest.raises(InvalidInput, match="row 7: The time 'soon'"), file.blamed():
        readers.read_judgments(file, None, None, None, {}.get)
