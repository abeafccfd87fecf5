"""Stores what a reader found, all or nothing, and says what was new."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from evalcore import languages
from evalcore.errors import InvalidInput, listing
from evalcore.exchange import adjudications, judging, launching, round_statuses, score_matching
from evalcore.exchange.merging import Merge
from evalcore.exchange.staging import Staging
from evalcore.formats.bundle import Bundle, Segment, excerpt
from evalcore.formats.columns import key
from evalcore.formats.table import in_words
from evalcore.people.enrolment import enrol_imported
from evalcore.store.bulk import release_memory
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, now

# An import is planned against what is stored, so no other import or undo may come between plan and commit.
ONE_AT_A_TIME = Lock()
_COUNTED = {"segments": "segment", "model_outputs": "output", "answers": "judgment", "outside_scores": "score"}
UNKNOWN_LANGUAGE = (
    "The language is not known. Gap filling and BLEU need it: import the file again with it (--language)."
)


@dataclass
class Imported:
    """What an import added. `id` is None in a preview, and when it added nothing. `added` counts by noun."""

    file: str
    format: str
    datasets: list[str]
    notes: list[str]
    id: int | None = None
    campaign: str | None = None
    preset: str | None = None
    added: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        where = f"campaign '{self.campaign}'" if self.campaign else listing(f"'{name}'" for name in self.datasets)
        if not self.added:
            return f"Nothing was added: {where} already has everything in {self.file}."
        verb = "This will add" if self.id is None else "Added"
        return f"{verb} {in_words(self.added)} to {where}{f', with the preset {self.preset}' if self.preset else ''}."


@dataclass
class Prepared:
    """An import that has been checked against the database. A preview ends here, and an import goes on to `commit`."""

    bundle: Bundle
    staging: Staging
    target: str
    result: Imported
    finish: Callable[[Session, int], None] = lambda db, import_id: None
    new_campaigns: Sequence[str] = ()

    def __post_init__(self) -> None:
        self.staging.seal()
        counts, result = self.staging.counts, self.result
        added = {noun: counts[table] for table, noun in _COUNTED.items()} | result.added
        if not any(added.values()):
            added["attribute value"] = counts["segment_attributes"] + counts["evaluator_attributes"]
        result.added = {noun: count for noun, count in added.items() if count}
        if self.bundle.unread:
            result.notes.append(f"Left out: {'; '.join(self.bundle.unread)}.")

    def commit(self, store: Store) -> Imported:
        self.bundle.segments.clear()  # their texts lie all over the memory that reading took, which the database needs
        release_memory()
        self.bundle.file.progress(1, "Saving")
        if self.result.added:
            self.result.id = store.write(self._write)
        return self.result

    def _write(self, db: Session) -> int:
        (id_,) = db.new_ids(1)
        for name in self.new_campaigns:
            if db.value("SELECT 1 FROM campaigns WHERE name = ?", name):
                raise InvalidInput(f"There is already a campaign '{name}'. Choose another name.")
        result = self.result
        record = {"name": result.file, "sha256": self.bundle.file.digest, "format": result.format}
        record |= {"target": self.target, "added": in_words(result.added)}
        db.insert("imports", [{"id": id_, "imported_at": now(), **record}])
        self.staging.insert(db, id_)
        enrol_imported(db, id_)
        self.finish(db, id_)
        return id_


def store_bundle(store: Store, bundle: Bundle, prepare: Callable[[Session, Bundle], Prepared]) -> Imported:
    with bundle.file.blamed(), ONE_AT_A_TIME:
        release_memory()
        with store.read() as db:
            prepared = prepare(db, bundle)
        return prepared.commit(store)


def prepare_dataset(db: Session, bundle: Bundle, name: str) -> Prepared:
    if bundle.tasks or bundle.judgments:  # a GoURMET set, or a folder of WMT's with texts and their scores
        return prepare_judgments(db, bundle, name, name, None, {}, "imported")
    if not bundle.segments:
        raise InvalidInput("It holds no segments.")
    merge = _merged(db, bundle, name)
    return Prepared(bundle, merge.staging, name, _described(bundle, merge), merge.finish)


def prepare_scores(db: Session, bundle: Bundle, name: str) -> Prepared:
    outputs, staging = score_matching.stored_outputs(db, bundle, name), Staging()
    score_matching.stage(db, bundle, outputs, name, staging)
    datasets = sorted(found.dataset.name for found in outputs.values())
    return Prepared(bundle, staging, name, Imported(bundle.file.name, bundle.format, datasets, bundle.notes))


def prepare_judgments(
    db: Session, bundle: Bundle, name: str, dataset: str, preset: str | None, settings: Mapping[str, Any], origin: str
) -> Prepared:
    if bundle.tasks:
        return _prepare_tasks(db, bundle, name, dataset, preset, settings)
    if not bundle.judgments:
        raise InvalidInput("It holds no judgments.")
    merge = _merged(db, bundle, dataset)
    campaigns = [_judge(db, bundle, merge, name, preset, settings, origin)]
    if status := bundle.round_status:
        bundle.notes.append(f"These judgments are of an {status} round, so their tests allow for repeated looks.")
    adjudicated = adjudications.Incoming(db, bundle, merge, campaigns[0])
    for label, other in bundle.other_campaigns.items():
        campaigns.append(_judge(db, other, merge, f"{name}/{label}", None, {}, origin))
        bundle.notes.append(f"The {label} judgments are in a campaign of their own, '{name}/{label}'.")
    result = _described(bundle, merge)
    result.campaign, result.preset = name, campaigns[0].preset
    result.added["adjudication"] = len(adjudicated.cells)

    def finish(db: Session, import_id: int) -> None:
        for known in (campaign for campaign in campaigns if campaign.id > 0):
            if load_campaign(db, known.name).protocol.settings != known.protocol.settings:
                raise InvalidInput("The campaign's settings were changed during the import. Import the file again.")
        merge.finish(db, import_id)
        if merge.staging.counts["import_rounds"]:
            round_statuses.update(db)
        adjudicated.store(db, import_id)

    return Prepared(bundle, merge.staging, name, result, finish, [c.name for c in campaigns if c.id < 0])


def _prepare_tasks(
    db: Session, bundle: Bundle, name: str, dataset: str, preset: str | None, settings: Mapping[str, Any]
) -> Prepared:
    merge = _merged(db, bundle, dataset)
    result = _described(bundle, merge)
    result.campaign, result.preset = name, preset or bundle.preset
    query = "SELECT i.sha256 FROM campaigns c JOIN imports i ON i.id = c.import_id WHERE c.name = ?"
    if db.value(query, name) == bundle.file.digest:
        result.added = {}
        return Prepared(bundle, Staging(), name, result)
    result.added["screen"] = len(bundle.tasks)

    def finish(db: Session, import_id: int) -> None:
        merge.finish(db, import_id)
        launching.launch(db, bundle, merge, name, str(result.preset), settings, import_id)

    return Prepared(bundle, merge.staging, name, result, finish)


def _merged(db: Session, bundle: Bundle, name: str) -> Merge:
    merge = Merge(db, bundle, name, Staging())
    if bundle.scores:
        score_matching.stage(db, bundle, score_matching.own_outputs(bundle, merge), name, merge.staging)
    return merge


def _judge(
    db: Session, bundle: Bundle, merge: Merge, name: str, preset: str | None, settings: Mapping[str, Any], origin: str
) -> Campaign:
    """Stages the bundle's judgments for the campaign of this name, which may be new."""
    known = judging.imported_campaign(db, name)
    if known and (settings or preset not in (None, known.preset) or bundle.protocol != known.protocol.name):
        _refuse_other_scoring(known, bundle, preset, settings)
    preset, protocol = judging.choose_protocol(bundle, known.preset if known else preset, settings)
    campaign = known or Campaign(merge.staging.new_id(), name, preset, "closed", protocol=protocol, created_at=now())
    judged = judging.Judging(db, bundle, merge, campaign, origin)
    bundle.notes += _look_alikes("evaluators", judged.evaluators)
    # A file that holds every earlier judgment again is a later export of the same round.
    is_whole = not any(judged.earlier.values())
    if bundle.round_status or campaign.round_status:
        merge.staging.add("import_rounds", campaign.id, bundle.round_status, is_whole)
    return campaign


def _refuse_other_scoring(known: Campaign, bundle: Bundle, preset: str | None, settings: Mapping[str, Any]) -> None:
    if bundle.protocol == known.protocol.name and preset in (None, known.preset):
        wanted = judging.choose_protocol(bundle, known.preset, settings)[1].settings
        if all(getattr(wanted, name) == getattr(known.protocol.settings, name) for name in settings):
            return
    raise InvalidInput(
        f"The campaign '{known.name}' has the preset {known.preset} and settings of its own, which this import "
        "does not share. Choose another name."
    )


def _described(bundle: Bundle, merge: Merge) -> Imported:
    spoken = dict.fromkeys(dataset.language for dataset in merge.datasets.values())
    given, notes, segments = bundle.file.reading.language, bundle.notes, bundle.segments.values()
    if languages.UNKNOWN in spoken:
        notes.append(UNKNOWN_LANGUAGE)
    elif given and list(spoken) != [given]:
        notes.append(f"The file names its own languages, which were kept: {listing(spoken)}.")
    outputs = (entry for segment in segments for entry in segment.outputs.items())
    if empty := Counter(model for model, text in outputs if text is not None and not text.strip()):
        notes.append(f"Empty outputs, kept as such: {listing(f'{n:,} of {model}' for model, n in empty.items())}.")
    for what, lacking in (
        ("source", [segment.name for segment in segments if not (segment.source or "").strip()]),
        ("reference", [segment.name for segment in segments if not segment.references]),
    ):
        if 0 < len(lacking) < len(segments):
            notes.append(f"Segments without a {what} ({len(lacking):,}): {listing(lacking, 5)}.")
    for whose, names in (
        ("segment", {name: None for segment in segments for name in segment.attributes}),
        ("evaluator", {name: None for attributes in bundle.evaluator_attributes.values() for name in attributes}),
    ):
        if names:
            notes.append(f"Kept as attributes of each {whose}, for breakdowns and filters: {listing(names, 30)}.")
    notes += _look_alikes("models", {model for segment in segments for model in segment.outputs})
    notes += _look_alikes("documents", {segment.document for segment in segments if segment.document})
    notes += [] if bundle.has_ids else _split_sources(segments)
    filled = sum(len(rows) for column, rows in merge.fills.items() if column != "refs")
    added = {"reference": merge.added_references, "missing value": filled}
    datasets = [dataset.name for dataset in merge.datasets.values()]
    return Imported(bundle.file.name, bundle.format, datasets, notes, added=added)


def _split_sources(segments: Iterable[Segment]) -> list[str]:
    """Without ids, a source that was retyped in one model's row makes two segments, which are never compared."""
    first: dict[tuple[object, str], Segment] = {}
    twins = [
        segment.source
        for segment in segments
        if segment.source
        and (other := first.setdefault((segment.part, key(segment.source)), segment)).source != segment.source
        and other.outputs.keys().isdisjoint(segment.outputs)
    ]
    note = "Sources that differ from another only in spacing, case or punctuation became segments of their own"
    return [f"{note} ({len(twins):,}), such as {excerpt(twins[0])}."] if twins else []


def _look_alikes(what: str, names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    twins = [f"{first[key(n)]} and {n}" for n in sorted(names) if first.setdefault(key(n), n) != n]
    return [f"These {what} have nearly the same name, and were kept apart: {listing(twins, 5)}."] if twins else []
