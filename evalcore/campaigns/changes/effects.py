"""What a change does to a round, in judgments, hours and people."""

from dataclasses import dataclass
from typing import NamedTuple

from evalcore.campaigns.monitoring.shortfall import Shortfall, shortfall
from evalcore.errors import listing
from evalcore.numbers import about, counted
from evalcore.reports.pace import Pace, pace
from evalcore.store.records import Campaign, load_campaign
from evalcore.store.session import Session


@dataclass(frozen=True)
class Effect:
    """`judgments` and `hours` are what the round gains, or below 0 loses. `summary` says it all in sentences."""

    judgments: int
    hours: float
    handed_out: int  # judgments that people now hold beyond what they held before
    unassigned: int  # judgments that nobody on the team can take
    people_needed: int
    summary: str


class Standing(NamedTuple):
    campaign: Campaign
    total: int
    left: int  # judgments still to be made
    due: dict[int, int]  # by evaluator
    languages: set[str]
    models: set[str]
    pace: Pace  # from before a change, since its preview cannot see other rounds' times or the ids that it will give


def standing(db: Session, campaign: str | int) -> Standing:
    found = load_campaign(db, campaign)
    total, left, languages, models = db.rows(
        """SELECT coalesce(sum(total), 0), coalesce(sum(total - done), 0), list(DISTINCT language),
                  (SELECT list(DISTINCT model) FROM items WHERE campaign_id = $1 AND purpose = 'test')
           FROM coverage WHERE campaign_id = $1""",
        found.id,
    )[0]
    due = db.rows(
        """SELECT evaluator_id, count(*) FROM holdings h JOIN live_items i USING (campaign_id, task_id)
           WHERE campaign_id = ? AND state = 'open' AND purpose = 'test' GROUP BY ALL""",
        found.id,
    )
    return Standing(found, total, left, dict(due), set(languages or ()), set(models or ()) - {None}, pace(db, found))


def effect_since(db: Session, before: Standing) -> Effect:
    after = standing(db, before.campaign.id)
    campaign, added = after.campaign, after.left - before.left
    gains = [gain for who, count in after.due.items() if (gain := count - before.due.get(who, 0)) > 0]
    short, hours, said = shortfall(db, campaign), 0.0, []
    if added:
        usual = before.pace
        hours, each = usual.hours(added), counted(round(usual.seconds), "second")
        basis = "at the pace so far" if usual.basis == "measured" else f"if each takes {each}"
        verb = "Adds" if added > 0 else "Saves"
        said.append(f"{verb} {counted(abs(added), 'judgment')}, {about(abs(hours))} of work {basis}.")
    if gains:
        said.append(f"Hands {counted(sum(gains), 'judgment')} to {counted(len(gains), 'evaluator')}.")
    elif freed := sum(before.due.values()) - sum(after.due.values()):
        said += [f"Takes back {counted(freed, 'unfinished judgment')}."] * (freed > -added)
    if before.languages and (new := sorted(after.languages - before.languages)):
        said.append(f"It brings a new language: {listing(new)}. Check that its evaluators can read it.")
    if new := sorted(after.models - before.models):
        said.append(f"Models new to this campaign: {listing(new)}.")
    if added > 0 and campaign.state in ("closed", "archived"):
        said.append("Nothing is handed out until the campaign is opened again.")
    said = said or ["Nobody's work changes."]
    return Effect(added, hours, sum(gains), *short, " ".join(filter(None, [*said, wanting(short)])))


def wanting(short: Shortfall) -> str:
    """A sentence on the work that has nobody, if there is any."""
    if not short.judgments:
        return ""
    people = "1 more person is" if short.people == 1 else f"{short.people:,} more people are"
    work = "1 judgment has" if short.judgments == 1 else f"{short.judgments:,} judgments have"
    return f"{work} nobody, so {people} needed."
