"""Fits a file's segments and outputs into the datasets of that name, which may already exist."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

import pyarrow as pa

from evalcore import languages
from evalcore.errors import InvalidInput, listing
from evalcore.exchange.staging import Staging
from evalcore.formats import matching
from evalcore.formats.bundle import Bundle, Part, Segment, comparable, excerpt
from evalcore.formats.table import in_words
from evalcore.store.measures import rescore
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session, from_json, to_json

# A column of `segments`, and the attribute of a `Segment` that holds it.
FACTS = {
    "document": "document",
    "translator": "translator",
    "source": "source",
    "layout": "layout",
    "refs": "references",
}


class Dataset(NamedTuple):
    id: int
    name: str
    language: str
    part: str | None


def family(db: Session, name: str) -> list[Dataset]:
    query = """SELECT id, name, language, part FROM datasets
               WHERE name = $name OR starts_with(name, $name || '/') ORDER BY id"""
    return [Dataset(*row) for row in db.rows(query, name=name)]


def match(part: Part, parts: Collection[Part], existing: list[Dataset]) -> Dataset | None:
    """The dataset that these rows belong to. What either side leaves unsaid is no difference, if only one fits."""

    def fits(one: Part, dataset: Dataset) -> bool:
        language = one.language == dataset.language or languages.UNKNOWN in (one.language, dataset.language)
        return language and (one.dataset in (dataset.part, dataset.name) or None in (one.dataset, dataset.part))

    found = [dataset for dataset in existing if fits(part, dataset)]
    for dataset in found:
        if dataset.language == part.language and part.dataset in (dataset.part, dataset.name):
            return dataset
    if len(found) > 1:
        raise InvalidInput(
            f"These rows could belong to '{found[0].name}' or to '{found[1].name}'. "
            "Name one of them, or give the language or a dataset column."
        )
    return found[0] if found and sum(fits(other, found[0]) for other in parts) == 1 else None


def stored_segments(db: Session, dataset: Dataset, part: Part) -> dict[str, Segment]:
    rows = db.rows(
        """SELECT s.id, s.name, s.document, s.translator, s.source, s.layout, s.refs, o.outputs
           FROM segments s
           LEFT JOIN (SELECT segment_id, list((model, text)) AS outputs FROM model_outputs
                      WHERE segment_id IN (SELECT id FROM segments WHERE dataset_id = $id)
                      GROUP BY ALL) o ON o.segment_id = s.id
           WHERE s.dataset_id = $id ORDER BY s.id""",
        id=dataset.id,
    )
    segments = {
        name: Segment(part, name, None, document, translator, source, from_json(layout), refs, dict(outputs or ()), id_)
        for id_, name, document, translator, source, layout, refs, outputs in rows
    }
    query = """SELECT s.name, a.attribute, a.value FROM segment_attributes a
               JOIN segments s ON s.id = a.segment_id WHERE s.dataset_id = ?"""
    for name, attribute, value in db.rows(query, dataset.id):
        segments[name].attributes[attribute] = value
    return segments


def check_numbering(names: Collection[object], stored: Mapping[str, Segment], dataset: Dataset) -> None:
    """With ids alone to go by, counting from 0 on one side and from 1 on the other would shift every row."""
    first = 0 if "0" in stored else 1
    last = first + len(stored) - 1
    beyond, missing = (last + 1, first) if first == 0 else (0, last)
    if str(beyond) not in names or str(missing) in names or not any(name in stored for name in names):
        return
    if all((s := stored.get(str(n))) and (s.source or s.references) for n in range(first, last + 1)):
        raise InvalidInput(
            f"It has a segment {beyond}, but '{dataset.name}' runs from {first} to {last}, so its ids seem to be off "
            f"by one. Count from {first}, or remove the rows of segment {beyond}."
        )


def scored_on_fills(db: Session, import_id: int) -> list[Campaign]:
    """The campaigns whose errors and edits are measured on texts that this import supplied after the judgments."""
    query = """SELECT DISTINCT campaign_id FROM measures
               WHERE kind IN ('error', 'edit') AND campaign_id IN (
                   SELECT campaign_id FROM items WHERE id < $id AND segment_id IN (
                       SELECT segment_id FROM import_fills WHERE import_id = $id AND field IN ('source', 'text')))"""
    return [load_campaign(db, id_) for id_ in db.column(query, id=import_id)]


def _keep_stored_references(bundle: Bundle, pairs: matching.Pairs) -> None:
    """A table of judgments may quote the reference in another form, which must not change the dataset's BLEU."""
    differing = 0
    for new, known in pairs.items():
        if known.references:
            differing += not {*map(comparable, known.references)}.issuperset(map(comparable, new.references))
            new.references = []
    if differing:
        bundle.unread.append(f"the references of {in_words({'segment': differing})}, which differ from the dataset's")


def _is_second_reference(pairs: matching.Pairs, stored: Mapping[str, Segment], dataset: Dataset) -> bool:
    """Whether the file's references are another translation of the dataset, and no slip in the one that it has."""
    both = {new: known for new, known in pairs.items() if new.references and known.references}
    others = [
        new
        for new, known in both.items()
        if {*map(comparable, known.references)}.isdisjoint(map(comparable, new.references))
    ]
    if not others:
        return False
    texts = {comparable(text) for known in stored.values() for text in known.references}
    is_shifted = 2 * sum(comparable(new.references[0]) in texts for new in others) > len(others)
    if is_shifted or 2 * len(others) < len(both):
        known = both[others[0]]
        cause = "Most of the file's references are those of other segments" if is_shifted else "The others are the same"
        raise InvalidInput(
            f"Segment '{known.name}' of '{dataset.name}' has the reference {excerpt(known.references[0])}, not "
            f"{excerpt(others[0].references[0])}. {cause}, so this is no second reference. Make the texts agree, "
            "or leave the references out."
        )
    return True


class Merge:
    """Afterwards each of the bundle's segments has its id, and any texts that only the database knew."""

    def __init__(self, db: Session, bundle: Bundle, name: str, staging: Staging) -> None:
        self.staging = staging
        self.fills: dict[str, list[dict[str, object]]] = defaultdict(list)
        self.datasets: dict[Part, Dataset] = {}
        self.added_references = 0  # to segments that were already stored
        self._kept_attributes: Counter[str] = Counter()
        self._with_second_reference: set[Part] = set()
        parts, existing = bundle.parts(), family(db, name)
        pairs: matching.Pairs = {}
        for part in parts:
            if found := match(part, parts, existing):
                pairs |= self._match(bundle, part, found, stored_segments(db, found, part))
                if found.language == languages.UNKNOWN != part.language:
                    found = found._replace(language=part.language)
                    staging.add("import_fills", found.id, None, None, "language", None)
                    self.fills["language"].append({"id": found.id, "value": part.language})
            self.datasets[part] = found or self._create(name, part, parts, existing)
        numbered = [(segment.row or 0, segment) for segment in bundle.segments.values()]
        for segment in bundle.file.walk(numbered, "Storing"):
            if known := pairs.get(segment):
                self._extend(known, segment)
            else:
                self._add(segment)
        for attribute, count in self._kept_attributes.items():
            bundle.unread.append(f"the {attribute} of {in_words({'segment': count})} with another one already stored")

    def _match(self, bundle: Bundle, part: Part, dataset: Dataset, stored: Mapping[str, Segment]) -> matching.Pairs:
        own = [segment for segment in bundle.segments.values() if segment.part == part]
        pairs = matching.match(bundle, own, stored)
        if bundle.has_ids and all(segment.name == known.name for segment, known in pairs.items()):
            check_numbering({s.name for s in own if s in pairs or not (s.source or s.references)}, stored, dataset)
        if bundle.judgments and bundle.format == "table":
            _keep_stored_references(bundle, pairs)
        elif _is_second_reference(pairs, stored, dataset):
            self._with_second_reference.add(part)
        bare = [segment.name for segment in own if segment not in pairs and not (segment.source or segment.references)]
        if 0 < len(bare) == len(own) and any(known.source for known in stored.values()):
            bundle.notes.append(
                f"None of its ids is in '{dataset.name}', so they become segments without texts: {listing(bare, 5)}."
            )
        return pairs

    def _create(self, name: str, part: Part, parts: Collection[Part], existing: list[Dataset]) -> Dataset:
        others = [Part(d.part, d.language) for d in existing] + [other for other in parts if other != part]
        if part.dataset and any(other.dataset != part.dataset for other in others):
            name += f"/{part.dataset}"
            others = [other for other in others if other.dataset == part.dataset]
        if others:
            name += f"/{part.language}"
        if name in [dataset.name for dataset in (*existing, *self.datasets.values())]:
            raise InvalidInput(f"There is already a dataset '{name}', in another language. Choose another name.")
        dataset = Dataset(self.staging.new_id(), name, part.language, part.dataset)
        self.staging.add("datasets", *dataset)
        return dataset

    def _add(self, s: Segment) -> None:
        s.id = self.staging.new_id()
        described = (s.name, s.document, s.source, to_json(s.layout), s.references, s.translator)
        self.staging.add("segments", s.id, self.datasets[s.part].id, *described)
        for model, text in s.outputs.items():
            self.staging.add("model_outputs", s.id, model, text)
        for attribute, value in s.attributes.items():
            self.staging.add("segment_attributes", s.id, attribute, value)

    def _extend(self, known: Segment, new: Segment) -> None:
        lacked = [column for column, fact in FACTS.items() if getattr(new, fact) and not getattr(known, fact)]
        had = len(known.references)
        try:
            known.describe(document=new.document, translator=new.translator, source=new.source)
            self._add_outputs(known, new)
        except InvalidInput as error:
            raise InvalidInput(f"'{self.datasets[new.part].name}' exists and differs. {error}") from None
        if new.part in self._with_second_reference:  # which may equal the first here and there
            known.references += new.references
        else:
            known.add_references(new.references)
        self.added_references += len(known.references) - had
        if 0 < had < len(known.references):
            self._fill(known, "refs", known.references, kept=had)
        for column in lacked:
            value = getattr(new, FACTS[column])
            self._fill(known, column, to_json(value) if column == "layout" else value)
        for attribute, value in new.attributes.items():
            if attribute not in known.attributes:
                self.staging.add("segment_attributes", known.id, attribute, value)
            if known.attributes.setdefault(attribute, value) != value:
                self._kept_attributes[attribute] += 1
        new.id, new.source, new.references, new.outputs = known.id, known.source, known.references, known.outputs

    def _add_outputs(self, known: Segment, new: Segment) -> None:
        for model, text in new.outputs.items():
            if model not in known.outputs:
                self.staging.add("model_outputs", known.id, model, text)
            elif known.outputs[model] is None and text is not None:
                self._fill(known, "text", text, model)
            known.add_output(model, text)

    def _fill(self, segment: Segment, field: str, value: object, model: str | None = None, kept: int = 0) -> None:
        self.staging.add("import_fills", None, segment.id, model, field, kept)
        self.fills[field].append({"id": segment.id, "model": model, "value": value})

    def finish(self, db: Session, import_id: int) -> None:
        """On the writer: supplies the texts that stored rows lacked."""
        ids = [dataset.id for dataset in self.datasets.values() if dataset.id > 0]
        if db.value("SELECT count(*) FROM datasets WHERE list_contains(?::BIGINT[], id)", ids) < len(set(ids)):
            raise InvalidInput("The dataset was removed during the import. Import the file again.")
        for field, rows in self.fills.items():
            table = {"language": "datasets", "text": "model_outputs"}.get(field, "segments")
            same = "t.segment_id = f.id AND t.model = f.model" if field == "text" else "t.id = f.id"
            db.cursor.register("f", pa.Table.from_pylist(rows))
            db.run(f"UPDATE {table} t SET {field} = f.value FROM f WHERE {same}")
            db.cursor.unregister("f")
        for campaign in scored_on_fills(db, import_id) if self.fills else ():
            rescore(db, campaign)
