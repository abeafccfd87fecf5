"""The consent page and the questionnaire: what they show, and what becomes of the answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256

import pandas as pd

from evalcore.campaigns.entry.deciding import decide, record
from evalcore.campaigns.entry.steps import Step, read_entry
from evalcore.campaigns.session.evaluator import load_evaluator
from evalcore.campaigns.session.wording import translatable
from evalcore.errors import InvalidInput
from evalcore.protocols.settings import LONGEST_PERSONAL_ANSWER, Settings
from evalcore.store.database import Store
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session
from evalcore.text import is_blank

_CHANGED = translatable("This page has changed since you opened it. Please read it again.")
_UNANSWERED = translatable("Answer every question.")


@dataclass(frozen=True)
class Form:
    """All that the evaluator is shown, so it never says which answers let someone in."""

    step: Step
    consent: str
    questions: list[tuple[str, list[str]]]

    @classmethod
    def of(cls, step: Step, settings: Settings) -> "Form":
        asked = [(question.text, question.choices) for question in settings.questionnaire]
        return cls(step, settings.consent, []) if step == "consent" else cls(step, "", asked)

    @property
    def wording(self) -> str:
        questions = (text + "".join(f"\n- {choice}" for choice in choices) for text, choices in self.questions)
        return self.consent or "\n".join(questions)

    @property
    def version(self) -> str:
        """It comes back with the answers, so that what is recorded is what was read."""
        return sha256(f"{self.step} {self.wording}".encode()).hexdigest()[:16]


def _due(db: Session, campaign: Campaign, evaluator_id: int, step: Step, version: str) -> Form | None:
    """None if the step has been taken, as after a second click. Nobody gets a second try at the questionnaire."""
    status = db.value("SELECT status FROM evaluators WHERE id = ?", evaluator_id)
    if status not in ("active", "candidate") or read_entry(db, campaign, evaluator_id, status).due != step:
        return None
    form = Form.of(step, campaign.protocol.settings)
    if form.version != version:
        raise InvalidInput(_CHANGED)
    return form


def give_consent(store: Store, evaluator_id: int, version: str, agrees: bool) -> None:
    """Record an evaluator's answer to the consent page, with its wording and the time. Declining ends their part."""
    evaluator = load_evaluator(store, evaluator_id)

    def decision(db: Session, campaign: Campaign) -> str | None:
        if form := _due(db, campaign, evaluator_id, "consent", version):
            record(db, evaluator, "consent", agrees, form.wording)
        return "turned_down" if form and not agrees else None

    decide(store, evaluator, decision)


def answer_questionnaire(store: Store, evaluator_id: int, version: str, answers: Sequence[str]) -> None:
    """Store an evaluator's answers as their attributes, and turn them away if one of the answers screens them out."""
    evaluator = load_evaluator(store, evaluator_id)
    answers = [" ".join(answer.split()) for answer in answers]

    def decision(db: Session, campaign: Campaign) -> str | None:
        if not (form := _due(db, campaign, evaluator_id, "questionnaire", version)):
            return None
        questions = campaign.protocol.settings.questionnaire
        if len(answers) != len(questions):
            raise InvalidInput(_UNANSWERED)
        given = list(zip(questions, answers, strict=True))
        for question, answer in given:
            if not (answer in question.choices if question.choices else len(answer) <= LONGEST_PERSONAL_ANSWER):
                raise InvalidInput(_UNANSWERED)
        passed = all(answer in question.admitted for question, answer in given if question.admitted)
        record(db, evaluator, "questionnaire", passed, form.wording)
        stored = {question.name: answer for question, answer in given if not is_blank(answer)}
        query = "DELETE FROM evaluator_attributes WHERE evaluator_id = ? AND list_contains(?::VARCHAR[], attribute)"
        db.run(query, evaluator_id, list(stored))
        rows = [{"evaluator_id": evaluator_id, "attribute": name, "value": value} for name, value in stored.items()]
        db.insert("evaluator_attributes", rows)
        return None if passed else "turned_down"

    decide(store, evaluator, decision)


def admissions(store: Store, campaign: str) -> pd.DataFrame:
    """Each consent, questionnaire and marked test, in order, with its outcome, its time in UTC and its wording."""
    with store.read() as db:
        found = load_campaign(db, campaign)
        return db.frame(
            """SELECT e.name AS evaluator, step,
                      CASE step WHEN 'consent' THEN if(passed, 'agreed', 'declined')
                                WHEN 'questionnaire' THEN if(passed, 'passed', 'screened out')
                                ELSE if(passed, 'admitted', 'turned away') END AS outcome,
                      score, if(step = 'questionnaire', answers, NULL) AS answers, taken_at, wording
               FROM entry_steps s JOIN evaluators e ON e.id = s.evaluator_id
               LEFT JOIN (SELECT evaluator_id,
                                 string_agg(attribute || ': ' || value, '; ' ORDER BY attribute) AS answers
                          FROM evaluator_attributes WHERE list_contains(?::VARCHAR[], attribute)
                          GROUP BY ALL) USING (evaluator_id)
               WHERE s.campaign_id = ? ORDER BY s.id""",
            [question.name for question in found.protocol.settings.questionnaire],
            found.id,
        )
