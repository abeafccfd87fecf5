"""Has post-edited texts rated blind, by people other than their editors."""

from collections.abc import Sequence

from evalcore.campaigns.design.plans import fit, launch
from evalcore.errors import InvalidInput
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session

# Where several people edited the same text, each further version gets a copy of the segment. The copies share a
# document, and documents are resampled, so they are not taken for independent.
_FINISHED = """
CREATE TEMPORARY TABLE finished AS
SELECT dataset_id, segment_id, coalesce(model || ', post-edited', $scratch) AS model, detail ->> 'post_edit' AS text,
       row_number() OVER (PARTITION BY segment_id, model ORDER BY answer_id) AS copy
FROM measure_facts WHERE campaign_id = $id AND counted AND kind = 'edit'
"""


def review_post_edits(store: Store, campaign: str, name: str, evaluators: int | Sequence[str]) -> None:
    """Start a rating campaign called `name`, whose models are the ways in which the texts were made."""

    def start(db: Session) -> None:
        found = load_campaign(db, campaign)
        settings = {"show_source": True, "show_reference": False, "resample": "document", "levels": {}}
        draft = fit(db, _datasets(db, found, name), "da", evaluators, settings | {"bar_editors": campaign})
        launch(db, name, "da", draft.datasets, draft.work)

    store.write(start)


def _datasets(db: Session, campaign: Campaign, name: str) -> list[str]:
    db.run(_FINISHED, id=campaign.id, scratch=campaign.protocol.baseline)
    origins = db.rows(
        "SELECT id, name, language FROM datasets WHERE id IN (SELECT dataset_id FROM finished) ORDER BY id"
    )
    if not origins:
        raise InvalidInput(f"'{campaign.name}' has no finished post-edits yet.")
    names = [name if len(origins) == 1 else f"{name}/{origin}" for _, origin, _ in origins]
    if db.value("SELECT 1 FROM datasets WHERE list_contains(?, name)", names):
        raise InvalidInput(f"There is already a dataset '{name}'. Choose another name.")
    for (origin, _, language), id_, own in zip(origins, db.new_ids(len(origins)), names, strict=True):
        db.insert("datasets", [{"id": id_, "name": own, "language": language}])
        copies = db.frame(
            """SELECT DISTINCT s.id AS origin, f.copy, s.name || if(f.copy = 1, '', ' #' || f.copy) AS name,
                      s.name AS document, s.source, s.layout, s.refs
               FROM finished f JOIN segments s ON s.id = f.segment_id WHERE f.dataset_id = ? ORDER BY origin, copy""",
            origin,
        )
        copies = copies.assign(id=db.new_ids(len(copies)), dataset_id=id_)
        db.insert("segments", copies.drop(columns=["origin", "copy"]))
        texts = db.frame("SELECT segment_id AS origin, copy, model, text FROM finished")
        outputs = texts.merge(copies[["origin", "copy", "id"]]).rename(columns={"id": "segment_id"})
        db.insert("model_outputs", outputs[["segment_id", "model", "text"]])
    db.run("DROP TABLE finished")
    return names
