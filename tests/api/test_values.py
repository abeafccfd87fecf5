import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from io import BytesIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evalcore.api.client import _Results
from evalcore.api.values import Encoder, line, tagged
from evalcore.errors import StorageFailure
from evalcore.formats.source import Upload
from evalcore.protocols import from_preset
from evalcore.protocols.base import Item, Part


def carried(value, stream=True):
    encoder = Encoder(stream=stream)
    text = line({"result": encoder(value)})
    following = BytesIO(b"".join(encoder.following()))
    result = _Results(following, None)(json.loads(text)["result"])
    assert following.read() == b""
    return result


scalars = st.one_of(
    st.none(), st.booleans(), st.integers(), st.floats(), st.text(st.characters()), st.binary(), st.dates(),
    st.datetimes().map(lambda moment: moment.replace(fold=0)), st.decimals(allow_nan=False), st.uuids(),
)  # fmt: skip
keys = st.sampled_from(["$type", "a", 1, None, ("a", 2)])
values = st.recursive(
    scalars, lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(keys, inner), max_leaves=12
)


@given(values, st.booleans())
def test_a_value_arrives_as_it_left(value, stream):
    assert repr(carried(value, stream)) == repr(value)


@given(st.lists(values, max_size=5))
def test_a_column_of_objects_arrives_cell_for_cell(cells):
    arrived = carried(pd.DataFrame({"cells": pd.Series(cells, dtype=object)}))["cells"]
    assert (arrived.dtype, repr(arrived.tolist())) == (object, repr(cells))


FRAME = pd.DataFrame(
    {
        "text": ["a", None, "ü"],
        "object text": pd.Series(["a", None, "b"], dtype=object),
        "string": pd.array(["a", None, "b"], dtype="string"),
        "small": np.array([1, 2, 3], dtype="int8"),
        "nullable": pd.array([2**62, None, 3], dtype="Int64"),
        "float": [0.1, np.nan, np.inf],
        "flag": pd.array([True, None, False], dtype="boolean"),
        "ordered": pd.Categorical(["low", "high", None], ["low", "mid", "high"], ordered=True),
        "when": pd.to_datetime(["2026-01-02 03:04:05.000006", None, "2026-01-03 00:00:00.0"]),
        "zoned": pd.date_range("2026-01-01", periods=3, tz="Europe/Berlin", unit="s"),
        "took": pd.to_timedelta([1, None, 3], unit="s"),
        "nested": [[1, None], {"a": b"x"}, None],
        "days": [date(2026, 1, 2), time(3, 4), Decimal("1.10")],
    }
)
FRAME.attrs = {"verdict": "alpha wins", "notes": ["one"], "labels": {("a", 1): 2.5}}


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.iloc[:0],
        FRAME[[]],
        FRAME.iloc[[2, 0]],
        FRAME.set_index(["text", "small"]),
        FRAME.set_index("ordered"),
        FRAME[["small", "small", "float"]],
        FRAME.iloc[:, :2].set_axis(pd.MultiIndex.from_tuples([("a", 1), ("a", 2)], names=["x", None]), axis=1),
        pd.concat([FRAME] * 100, ignore_index=True),
        pd.DataFrame(),
        pa.table({"no chunks": pa.chunked_array([], pa.string())}).to_pandas(),
    ],
)
def test_a_frame_keeps_its_types_labels_and_attrs_and_can_be_changed(frame):
    arrived = carried(frame)
    pd.testing.assert_frame_equal(arrived, frame, check_exact=True, check_index_type=True, check_column_type=True)
    assert arrived.attrs == frame.attrs
    if arrived.size:
        arrived.iloc[0] = arrived.iloc[-1]


def test_plain_rows_have_null_for_what_is_missing():
    rows = json.loads(line(Encoder(stream=False)(FRAME)))["rows"]
    assert rows[1][:9] == [None, None, None, 2, None, None, None, "high", None]
    assert (rows[0][4], rows[0][8]) == (2**62, "2026-01-02T03:04:05.000006")


def test_records_and_protocols_are_rebuilt():
    protocol = from_preset("mqm-wmt21")
    records = [Item("de-en", references=("a",)), Part("m", 1, 2.5), Upload("a", b"\0"), protocol.settings]
    assert carried(records) == records
    assert carried(protocol).measures() == protocol.measures()
    assert carried([np.float64(0.5), np.int32(2), np.True_, timedelta(1), datetime(2026, 1, 1, tzinfo=UTC)]) == [
        0.5, 2, True, timedelta(1), datetime(2026, 1, 1, tzinfo=UTC),
    ]  # fmt: skip


@pytest.mark.parametrize("name", ["subprocess.Popen", "evalcore.api.client.Path", "evalcore.api.client.Client"])
def test_a_server_can_have_the_client_build_only_records_and_write_no_file_unasked(name):
    with pytest.raises(StorageFailure, match="unknown here"):
        _Results(BytesIO(), None)(tagged("object", name=name, fields={}))
    with pytest.raises(StorageFailure, match="not asked for"):
        _Results(BytesIO(), None)(tagged("file", name="a", data=tagged("bytes", size=0)))
