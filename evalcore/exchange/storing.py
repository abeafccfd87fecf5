"""Stores what a reader found, all or nothing, and says what was new."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from evalcore import languages
from evalcore.errors import InvalidInput, listing
from evalcore.exchange import judging, launching, score_matching
from evalcore.exchange.merging import Merge
from evalcore.exchange.staging import Staging
from evalcore.formats.bundle import Bundle
from evalcore.formats.columns import key
from evalcore.formats.table import in_words
from evalcore.people.enrolment import enrol_imported
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, now

# An import is planned against what is stored, so no other import or undo may come between plan and commit.
ONE_AT_A_TIME = Lock()
_COUNTED = {
    "segments": "segment", "model_outputs": "output", "import_fills": "missing value", "answers": "judgment",
    "outside_scores": "score",
}  # fmt: skip


@dataclass
class Imported:
    """What an import added. `id` is None when it added nothing; `added` counts by the singular noun."""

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
        if self.id is None:
            return f"Nothing was added: {where} already has everything in {self.file}."
        return f"Added {in_words(self.added)} to {where}{f', with the preset {self.preset}' if self.preset else ''}."


def store_dataset(store: Store, bundle: Bundle, name: str) -> Imported:
    if bundle.tasks:
        return store_ready(store, bundle, name, name, None, {})
    if bundle.judgments:  # as a folder of WMT's does, which holds texts and their scores together
        return store_judgments(store, bundle, name, name, None, {}, "imported")
    if not bundle.segments:
        raise InvalidInput("It holds no segments.")
    with ONE_AT_A_TIME:
        with store.read() as db:
            merge = _merged(db, bundle, name)
        return commit(store, bundle, merge.staging, name, _begun(bundle, merge), merge.finish)


def _merged(db: Session, bundle: Bundle, name: str) -> Merge:
    merge = Merge(db, bundle, name, Staging())
    if bundle.scores:
        score_matching.stage(db, bundle, score_matching.own_outputs(bundle, merge), name, merge.staging)
    return merge


def store_scores(store: Store, bundle: Bundle, name: str) -> Imported:
    staging = Staging()
    with ONE_AT_A_TIME:
        with store.read() as db:
            outputs = score_matching.stored_outputs(db, bundle, name)
            score_matching.stage(db, bundle, outputs, name, staging)
        datasets = sorted(found.dataset.name for found in outputs.values())
        return commit(store, bundle, staging, name, Imported(bundle.file.name, bundle.format, datasets, bundle.notes))


def store_ready(
    store: Store, bundle: Bundle, name: str, dataset: str, preset: str | None, settings: Mapping[str, Any]
) -> Imported:
    with ONE_AT_A_TIME:
        with store.read() as db:
            merge = Merge(db, bundle, dataset, Staging())
            query = "SELECT i.sha256 FROM campaigns c JOIN imports i ON i.id = c.import_id WHERE c.name = ?"
            is_known = db.value(query, name) == bundle.file.digest
        result = _begun(bundle, merge)
        result.campaign, result.preset = name, preset or bundle.preset
        if is_known:
            return result
        result.added["screen"] = len(bundle.tasks)

        def finish(db: Session, import_id: int) -> None:
            merge.finish(db, import_id)
            launching.launch(db, bundle, merge, name, str(result.preset), settings, import_id)

        return commit(store, bundle, merge.staging, name, result, finish)


def store_judgments(
    store: Store, bundle: Bundle, name: str, dataset: str, preset: str | None, settings: Mapping[str, Any], origin: str
) -> Imported:
    if not bundle.judgments:
        raise InvalidInput("It holds no judgments.")
    with ONE_AT_A_TIME:
        with store.read() as db:
            merge = _merged(db, bundle, dataset)
            campaigns = [_judge(db, bundle, merge, name, preset, settings, origin)]
            for label, other in bundle.other_campaigns.items():
                campaigns.append(_judge(db, other, merge, f"{name}/{label}", None, {}, origin))
                bundle.notes.append(f"The {label} judgments are in a campaign of their own, '{name}/{label}'.")
        result = _begun(bundle, merge)
        result.campaign, result.preset = name, campaigns[0].preset

        def finish(db: Session, import_id: int) -> None:
            for known in (campaign for campaign in campaigns if campaign.id > 0):
                if load_campaign(db, known.name).protocol.settings != known.protocol.settings:
                    raise InvalidInput("The campaign's settings were changed during the import. Import the file again.")
            merge.finish(db, import_id)

        return commit(store, bundle, merge.staging, name, result, finish, [c.name for c in campaigns if c.id < 0])


def _judge(
    db: Session, bundle: Bundle, merge: Merge, name: str, preset: str | None, settings: Mapping[str, Any], origin: str
) -> Campaign:
    """Stages the bundle's judgments for the campaign of this name, which may be new."""
    known = judging.imported_campaign(db, name)
    if known and (settings or preset not in (None, known.preset) or bundle.protocol != known.protocol.name):
        _refuse_other_scoring(known, bundle, preset, settings)
    preset, protocol = judging.choose_protocol(bundle, known.preset if known else preset, settings)
    campaign = known or Campaign(merge.staging.new_id(), name, preset, "closed", protocol=protocol, created_at=now())
    bundle.notes += _look_alikes("evaluators", judging.Judging(db, bundle, merge, campaign, origin).evaluators)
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


def _begun(bundle: Bundle, merge: Merge) -> Imported:
    spoken = dict.fromkeys(dataset.language for dataset in merge.datasets.values())
    given, notes = bundle.file.reading.language, bundle.notes
    if languages.UNKNOWN in spoken:
        notes.append(
            "The language is not known. Gap filling and BLEU need it: import the file again with it (--language)."
        )
    elif given and list(spoken) != [given]:
        notes.append(f"The file names its own languages, which were kept: {listing(spoken)}.")
    if empty := Counter(model for s in bundle.segments.values() for model, text in s.outputs.items() if text == ""):
        notes.append(f"Empty outputs, kept as such: {listing(f'{n:,} of {model}' for model, n in empty.items())}.")
    bare = [segment.name for segment in bundle.segments.values() if not (segment.source or "").strip()]
    if 0 < len(bare) < len(bundle.segments):
        notes.append(f"Segments without a source ({len(bare):,}): {listing(bare, 5)}.")
    notes += _look_alikes("models", {model for segment in bundle.segments.values() for model in segment.outputs})
    return Imported(bundle.file.name, bundle.format, [dataset.name for dataset in merge.datasets.values()], notes)


def _look_alikes(what: str, names: Iterable[str]) -> list[str]:
    first: dict[str, str] = {}
    twins = [f"{first[key(n)]} and {n}" for n in sorted(names) if first.setdefault(key(n), n) != n]
    return [f"These {what} have nearly the same name, and were kept apart: {listing(twins, 5)}."] if twins else []


def commit(
    store: Store,
    bundle: Bundle,
    staging: Staging,
    target: str,
    result: Imported,
    finish: Callable[[Session, int], None] = lambda db, id_: None,
    new_campaigns: Iterable[str] = (),
) -> Imported:
    staging.seal()
    if bundle.unread:
        result.notes.append(f"Left out: {'; '.join(bundle.unread)}.")
    bundle.segments.clear()  # their texts lie all over the memory that reading took, and the database needs it now
    bundle.file.progress(1, "Saving")
    result.added = {
        noun: staging.counts[table] for table, noun in _COUNTED.items() if staging.counts[table]
    } | result.added
    if attributes := staging.counts["segment_attributes"] + staging.counts["evaluator_attributes"]:
        result.added = result.added or {"attribute value": attributes}
    if not result.added:
        return result
    record = {"name": result.file, "sha256": bundle.file.digest, "format": result.format, "target": target}

    def write(db: Session) -> int:
        (id_,) = db.new_ids(1)
        for name in new_campaigns:
            if db.value("SELECT 1 FROM campaigns WHERE name = ?", name):
                raise InvalidInput(f"There is already a campaign '{name}'. Choose another name.")
        db.insert("imports", [record | {"id": id_, "imported_at": now(), "added": in_words(result.added)}])
        staging.insert(db, id_)
        enrol_imported(db, id_)
        finish(db, id_)
        return id_

    result.id = store.write(write)
    return result
