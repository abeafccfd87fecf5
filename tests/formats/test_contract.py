"""What every reader must do. A new format needs only a sample."""

import codecs
import gzip
from random import Random

import pytest

from evalcore import Project
from evalcore.errors import InvalidInput
from evalcore.formats import readers
from evalcore.formats.source import Reading, Source, Upload
from tests.formats.samples import SAMPLES, tarred, zipped

every_format = pytest.mark.parametrize("format", SAMPLES)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Project(tmp_path_factory.mktemp("contract") / "test.duckdb") as opened:
        yield opened


def found(kind, upload, **reading):
    file = Source(upload, Reading(**reading))
    with file.blamed():
        is_dataset = kind == "dataset"
        bundle = (
            readers.read_dataset(file) if is_dataset else readers.read_judgments(file, None, None, None, lambda _: {})
        )
    segments = [(s.part, s.name, s.document, s.source, s.references, s.outputs) for s in bundle.segments.values()]
    judgments = [(j.evaluator, j.judged) for one in (bundle, *bundle.other_campaigns.values()) for j in one.judgments]
    return bundle.format, segments, judgments, bundle.scores


def test_every_format_has_a_sample():
    assert set(SAMPLES) == set(readers.LABELS) - {"table", "lines"}


@every_format
def test_it_is_recognised_stored_once_and_undone(project, format):
    kind, file = SAMPLES[format]
    load = getattr(project, f"import_{kind}")
    result = load(file, format)
    assert (result.format, result.added["segment"] > 0) == (format, True)
    assert load(file, format).id is None
    project.undo_import(result.id, with_campaigns=True)
    assert project.datasets().empty


@every_format
def test_packing_and_encoding_change_nothing(format):
    kind, file = SAMPLES[format]
    ways = [Upload(f"{file.name}.gz", gzip.compress(file.data))]
    if not file.name.endswith(".zip"):
        text, inside = file.data.decode(), {f"x/{file.name}": file.data, "README.md": "Hi", "__MACOSX/._x": ""}
        saved = [codecs.BOM_UTF8 + file.data, text.encode("utf-16"), (text + "\n\n").replace("\n", "\r\n").encode()]
        ways += [zipped(inside), tarred(inside), *(Upload(file.name, data) for data in saved)]
    clean = found(kind, file)
    assert found(kind, file, format=format) == clean
    for number, way in enumerate(ways):
        assert found(kind, way) == clean, number


@every_format
def test_a_damaged_or_foreign_file_is_read_or_refused_and_never_crashes(format):
    kind, file = SAMPLES[format]
    rng, refusals = Random(0), []
    cuts = [sorted(rng.sample(range(len(file.data)), 2)) for _ in range(25)]
    damaged = [file.data[:start] + file.data[end:] for start, end in cuts]
    for data in [b"", *damaged, *(other.data for _, other in SAMPLES.values())]:
        try:
            found(kind, Upload(file.name, data), format=format)
        except InvalidInput as error:
            refusals.append(str(error))
    assert refusals
    assert all(file.name in message or "toy/" in message for message in refusals)
