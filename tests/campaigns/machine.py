"""A round under any sequence of managers' and evaluators' actions, and what must hold after each of them.

The checks work from the stored rows and from what evaluators were sent, not from the views that they test.
"""

import sys
from collections import Counter, defaultdict
from contextlib import suppress
from itertools import count
from random import Random
from typing import get_args

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from evalcore.campaigns.entry.forms import Form
from evalcore.errors import EvalcoreError
from evalcore.protocols.settings import Settings
from evalcore.store.records import load_items
from tests.support import finish, rows, table

PRESETS = ["da", "da-likert", "da-wmt", "esa", "mqm-wmt21", "gf", "pe", "pairwise", "ranking"]
POLICIES = get_args(Settings.model_fields["assignment"].annotation)
MODELS = ["alpha", "beta", "gamma"]
OPTIONS = [
    {"context": 1}, {"practice": 1}, {"feedback": True}, {"work_limit": 9}, {"bar_translators": True},
    {"qualification": 1}, {"qualification": 1, "qualification_mark": 50}, {"damaged_share": 0.4},
    {"repeat_share": 0.4}, {"double_share": 0.3}, {"baseline": "alpha"}, {"together": True},
    {"merge_identical": False}, {"consent": "I agree."}, {"budget": 8}, {"goal": "gate", "baseline": "alpha"},
    {"questionnaire": [{"text": "Fluent?", "name": "fluent", "choices": ["Yes", "No"], "admitted": ["Yes"]}]},
]  # fmt: skip
# Models repeat each other: a row of the table, and the row whose output it takes.
_REPEATED = {1: 0, 5: 3, 7: 6, 8: 6, 11: 10, 13: 12, 17: 15, 19: 18, 23: 22}
picks = st.integers(0, 11)
_numbers = count()


def add_texts(project):
    texts = table(segments=9, models=MODELS, documents=4)
    for row, like in _REPEATED.items():
        texts.loc[row, "output"] = texts.loc[like, "output"]
    project.import_frame(texts.assign(translator=["evaluator-1"] * 3 + ["Other"] * 24), "news", "de-en")


class Round(RuleBasedStateMachine):
    """Rounds share one `project`, which has had `add_texts`. `presets` and `assignments` narrow what is tried."""

    def __init__(self, project, presets=PRESETS, assignments=POLICIES):
        super().__init__()
        self.project, self.presets, self.assignments = project, presets, assignments
        self.name, self.id = f"round-{next(_numbers)}", None
        self.browsers = defaultdict(dict)  # by evaluator: the tasks that they were sent and have not answered
        self.shown = defaultdict(set)  # by evaluator and segment: the tasks that they were sent
        self.acknowledged = {}  # by submission: its status
        self.steps, self.checked = 0, None  # the states that were checked, and the last one's version

    @initialize(data=st.data(), people=st.integers(1, 4), each=st.sampled_from([None, 1, 2]), follows=st.booleans())
    def launch(self, data, people, each, follows):
        preset, assignment = data.draw(st.sampled_from(self.presets)), data.draw(st.sampled_from(self.assignments))
        options = data.draw(st.lists(st.sampled_from(OPTIONS), max_size=3))
        design = {"models": MODELS[:2], "assignment": assignment, "can_abandon": True}
        design |= {"join_limit": 2 * (assignment != "fixed")}
        chosen = {name: value for option in options for name, value in option.items()} | {"judgments_per_item": each}
        for settings in (design | chosen, design, design | {"assignment": "pool"}):
            with suppress(EvalcoreError):
                self.create(preset, people, settings, follows)
                break
        [(self.id,)] = rows(self.project, "SELECT id FROM campaigns WHERE name = ?", self.name)
        self.protocol = self.project.protocol(self.name)
        self.is_pool = self.protocol.settings.assignment != "fixed"
        if self.protocol.settings.qualification:
            self.project.key_link(self.name)
            [(maker,)] = self.query("SELECT id FROM evaluators WHERE campaign_id = $1 AND status = 'key'")
            self.send(maker, self.project.next_tasks(maker)["tasks"])

    def create(self, preset, people, settings, follows):
        """A round that follows another has carried judgments. Runs share the earlier round, and never change it."""
        project, earlier = self.project, f"before-{preset}"
        if not follows or preset not in ("da", "esa", "mqm-wmt21"):
            project.create_campaign(self.name, ["news"], preset, people, settings | {"segments": 3})
            return
        if not rows(project, "FROM campaigns WHERE name = ?", earlier):
            small = {"segments": 5, "models": MODELS[:1], "judgments_per_item": 1}
            project.create_campaign(earlier, ["news"], preset, 1, small)
            finish(project, earlier)
        project.create_next_round(self.name, earlier, MODELS[1:2], MODELS[0], people, settings)

    def query(self, sql):
        return rows(self.project, sql, self.id)

    def someone(self, pick):
        team = self.query("SELECT id, name FROM evaluators WHERE campaign_id = $1 AND status NOT IN ('key', 'tester')")
        return sorted(team)[pick % len(team)]

    def some_segment(self, pick):
        found = self.query("SELECT DISTINCT segment FROM item_facts WHERE campaign_id = $1 ORDER BY 1")
        return found[pick % len(found)][0]

    # What evaluators do

    @rule(pick=picks)
    def open_the_page(self, pick):
        self.fetch(pick)

    def fetch(self, pick):
        who, _ = self.someone(pick)
        work = self.project.next_tasks(who)
        if work["state"] == "entering":
            self.enter(who, agrees=True, fluent=True)
            work = self.project.next_tasks(who)
        tasks = work["tasks"]
        self.browsers[who] |= {task["assignment"]: task for task in tasks}
        query = """SELECT a.id, segment_id, task_id FROM assignments a JOIN items USING (campaign_id, task_id)
                   WHERE campaign_id = $1 AND purpose = 'test'"""
        for assignment, segment, task in self.query(query) if tasks and self.protocol.once_per_segment else ():
            if assignment in self.browsers[who]:
                self.shown[who, segment].add(task)
        return tasks

    def enter(self, who, agrees, fluent):
        settings = self.protocol.settings
        self.project.give_consent(who, Form.of("consent", settings).version, agrees)
        self.project.answer_questionnaire(who, Form.of("questionnaire", settings).version, ["Yes" if fluent else "No"])

    @precondition(lambda self: self.protocol.settings.consent or self.protocol.settings.questionnaire)
    @rule(pick=picks, agrees=st.booleans())
    def stay_out(self, pick, agrees):
        self.enter(self.someone(pick)[0], agrees, fluent=False)

    @rule(pick=picks, screens=st.integers(1, 6))
    def work(self, pick, screens):
        self.send(self.someone(pick)[0], self.fetch(pick)[:screens])

    @rule(pick=picks, screens=st.integers(1, 3))
    def answer_from_an_old_page(self, pick, screens):
        who, _ = self.someone(pick)
        self.send(who, list(self.browsers[who].values())[:screens])

    @rule(pick=picks, knowingly=st.booleans())
    def correct(self, pick, knowingly):
        who, _ = self.someone(pick)
        for task in self.project.earlier_tasks(who, 10**6)[:1]:
            self.send(who, [task if knowingly else task | {"based_on": []}], quality=0.2)

    @rule(pick=picks)
    def skip(self, pick):
        self.send(self.someone(pick)[0], [task for task in self.fetch(pick)[:1] if task["content"]], abandon=True)

    @precondition(lambda self: self.is_pool)
    @rule()
    def join(self):
        with suppress(EvalcoreError):
            self.project.join(self.id)

    @precondition(lambda self: self.is_pool)
    @rule()
    def idle(self):
        query = "UPDATE assignments SET leased_until = '2000-01-01' WHERE campaign_id = ? AND leased_until NOTNULL"
        self.project.store.write(lambda db: db.run(query, self.id))

    def send(self, who, tasks, abandon=False, quality=0.7):
        if not tasks:
            return
        shown, sent = dict(self.query("SELECT id, item_ids FROM assignments WHERE campaign_id = $1")), []
        with self.project.store.read() as db:
            items = load_items(db, [id_ for task in tasks for id_ in shown[task["assignment"]]])
        for task in tasks:
            screen = [] if abandon else [items[id_] for id_ in shown[task["assignment"]]]
            answers = self.protocol.simulate(screen, [quality] * len(screen), Random(0)) if screen else []
            sent.append(
                {"id": f"submission-{next(_numbers)}", "assignment": task["assignment"], "abandon": abandon}
                | {"answers": [answer.model_dump() for answer in answers], "seconds": 5}
                | {"shown": task["shown"], "based_on": task["based_on"]}
            )
            self.browsers[who].pop(task["assignment"], None)
        for reply in self.project.submit(who, sent):
            assert reply["status"] in ("saved", "late", "conflict"), reply
            self.acknowledged[reply["id"]] = "saved" if reply["status"] == "saved" else "late"

    # What managers do

    def change(self, change, previewed=False, /, **arguments):
        """A refusal changes nothing. Nor does a preview, which must foretell the effect or the refusal."""
        was_checked = self.checked == self.project.store.version
        before, foretold = self.stored(), None
        if previewed:
            with suppress(EvalcoreError):
                foretold = self.project.preview_change(self.name, change, arguments)
            assert self.stored() == before
        total = self.total() if previewed else 0
        try:
            effect = getattr(self.project, change)(self.name, **arguments)
        except EvalcoreError:
            assert (foretold, self.stored()) == (None, before)
            self.checked = was_checked and self.project.store.version
            return
        if previewed:
            assert foretold.judgments == self.total() - total
            assert foretold.unassigned == self.project.shortfall(self.name).judgments
            assert isinstance(effect, int) or effect == foretold

    def total(self):
        return self.query("SELECT coalesce(sum(total - done), 0) FROM coverage WHERE campaign_id = $1")[0][0]

    def stored(self):
        self.project.store.write_grouped(
            lambda db, jobs: jobs, None, None
        ).result()  # waits for the notes of what was sent
        tables = ("assignments", "tasks", "items", "evaluators", "exclusions", "changes", "unasked_answers")
        return self.query(" UNION ALL ".join(f"SELECT sum(hash(t)) FROM {t} t WHERE campaign_id = $1" for t in tables))

    @rule(previewed=st.booleans())
    def add_evaluator(self, previewed):
        self.change("add_evaluators", previewed, evaluators=1)

    @precondition(lambda self: self.protocol.settings.qualification or self.protocol.settings.questionnaire)
    @rule(pick=picks, change=st.sampled_from(["admit", "admit", "turn_down"]))
    def decide_on_candidate(self, pick, change):
        self.change(change, candidates=[self.someone(pick)[1]])

    @rule(pick=picks, change=st.sampled_from(["reassign", "return_evaluator"]), previewed=st.booleans())
    def take_off_or_return(self, pick, change, previewed):
        self.change(change, previewed, evaluator=self.someone(pick)[1])

    @rule(pick=picks, action=st.sampled_from(["revoke_link", "reissue_link", "erase_evaluator"]))
    def change_access(self, pick, action):
        with suppress(EvalcoreError):
            getattr(self.project, action)(self.name, self.someone(pick)[1])

    @rule(pick=picks, action=st.sampled_from(["stand_down", "bring_back", "erase_person", "update_person"]))
    def change_person(self, pick, action):
        details = {"name": f"Person {next(_numbers)}", "languages": ["de-en"]} if action == "update_person" else {}
        with suppress(EvalcoreError):
            getattr(self.project, action)(self.project.person_of(self.name, self.someone(pick)[1]), **details)

    @rule()
    def try_the_screen(self):
        self.project.preview_link(self.name)
        [(tester,)] = self.query("SELECT id FROM evaluators WHERE campaign_id = $1 AND status = 'tester'")
        self.send(tester, self.project.next_tasks(tester)["tasks"][:2])

    @rule(pick=picks)
    def adjudicate(self, pick):
        with suppress(EvalcoreError):
            self.project.adjudicate(self.name, self.some_segment(pick), model=MODELS[pick % 2], reason="Agreed")

    @rule(previewed=st.booleans())
    def deal_missing(self, previewed):
        self.change("deal_missing", previewed)

    @rule(count=st.integers(1, 2), previewed=st.booleans())
    def add_segments(self, count, previewed):
        self.change("add_segments", previewed, dataset="news", count=count)

    @rule(previewed=st.booleans())
    def add_model(self, previewed):
        self.change("add_models", previewed, models=self.project.unjudged_models(self.name)[:1])

    @rule(model=st.sampled_from(MODELS), previewed=st.booleans())
    def remove_model(self, model, previewed):
        self.change("remove_models", previewed, models=[model])

    @rule(pick=picks)
    def replace_segment(self, pick):
        self.change("replace_segment", segment=self.some_segment(pick), reason="Unclear")

    @rule(pick=picks, what=st.sampled_from(["evaluator", "segment", "output"]), previewed=st.booleans())
    def exclude(self, pick, what, previewed):
        target = {"evaluator": self.someone(pick)[1]} if what == "evaluator" else {"segment": self.some_segment(pick)}
        self.change(
            "exclude", previewed, reason="Doubtful", **target, model=MODELS[pick % 3] if what == "output" else None
        )

    @rule(pick=picks)
    def lift_exclusion(self, pick):
        if standing := self.project.exclusions(self.name)["exclusion"].tolist():
            self.change("lift_exclusion", exclusion=standing[pick % len(standing)])

    @rule(
        setting=st.sampled_from(
            [("judgments_per_item", n) for n in (1, 2, 3)]
            + [("work_limit", n) for n in (4, None)]
            + [("double_share", n) for n in (0, 0.5)]
            + [("budget", n) for n in (6, 20)]
        )
    )
    def change_setting(self, setting):
        self.change("update_settings", changes=dict([setting]))

    @rule(pick=picks)
    def undo(self, pick):
        if made := self.project.changes(self.name)["change"].tolist():
            self.change("undo_change", change=made[pick % len(made)]) if pick % 2 else self.change("undo_change")

    @rule(state=st.sampled_from(["open", "open", "paused", "closed"]))
    def set_state(self, state):
        self.project.set_state(self.name, state)

    # What must hold

    @invariant()
    def the_ledger_is_sound(self):
        if self.checked == self.project.store.version:
            return
        self.steps, self.checked = self.steps + 1, self.project.store.version
        book = _Book(self)
        self.one_holder_for_each_place(book)
        self.nothing_is_seen_twice(book)
        self.no_acknowledged_answer_is_lost()
        self.nothing_unwanted_is_handed_out(book)
        self.unheld_work_is_reported_in_one_total(book)
        self.the_share_is_wanted_twice(book)
        self.each_text_is_judged_once_and_for_every_model(book)
        self.one_name_is_one_evaluator()

    def one_name_is_one_evaluator(self):
        assert not self.query(
            "SELECT evaluator FROM evaluator_facts WHERE campaign_id = $1 GROUP BY ALL HAVING count(*) > 1"
        )

    def each_text_is_judged_once_and_for_every_model(self, book):
        items = self.query(
            """SELECT id, segment_id, output, unasked, same_as FROM items i JOIN item_texts ON item_id = id
               WHERE i.campaign_id = $1 AND purpose = 'test'"""
        )
        texts = {id_: (segment, output) for id_, segment, output, unasked, _ in items if unasked in (None, "carried")}
        for id_, segment, output, _, same_as in items:
            if same_as:
                assert texts[same_as] == (segment, output)
                assert id_ in book.excluded or same_as not in book.excluded
        if self.protocol.merges_identical and self.protocol.rates_outputs_singly and not book.settings.context:
            assert len(set(texts.values())) == len(texts)

    def the_share_is_wanted_twice(self, book):
        if book.settings.double_share and book.settings.judgments_per_item == 1:
            wanted = {(book.segment[task], book.wanted[task]) for task in book.live}
            assert len(wanted) == len(dict(wanted))
            # A segment that leaves alone makes no other be dealt again.
            assert (
                sum(count == 2 for _, count in wanted) <= book.settings.double_share * len({*book.segment.values()}) + 1
            )

    def one_holder_for_each_place(self, book):
        assert max(Counter((who, task) for who, task, *_ in book.tests).values(), default=1) == 1
        for task, holders in book.holders.items():
            if book.is_capped and "open" in holders.values():
                assert len(holders) <= book.wanted[task]
        limit = book.settings.work_limit
        for who in {who for holders in book.holders.values() for who, state in holders.items() if state == "open"}:
            assert not limit or sum(who in holders for holders in book.holders.values()) <= limit

    def nothing_is_seen_twice(self, book):
        if self.protocol.once_per_segment:
            assert max(map(len, self.shown.values()), default=1) == 1
            assert max(Counter((who, book.segment[task]) for who, task, *_ in book.tests).values(), default=1) == 1

    def no_acknowledged_answer_is_lost(self):
        stored = self.query(
            """SELECT s.id, if(late IS NULL, 'saved', 'late'), abandoned OR len(item_ids) = count(w.id)
               FROM submissions s JOIN assignments a ON a.id = s.assignment_id
               LEFT JOIN answers w ON submission_id = s.id
               WHERE s.campaign_id = $1 GROUP BY s.id, late, abandoned, item_ids"""
        )
        assert sorted(stored) == sorted((id_, status, True) for id_, status in self.acknowledged.items())
        assert not self.query(
            """SELECT a.id FROM assignments a LEFT JOIN answers w ON w.assignment_id = a.id AND latest
               WHERE a.campaign_id = $1 AND state = 'done'
               GROUP BY a.id, item_ids HAVING count(w.id) <> len(item_ids)"""
        )

    def nothing_unwanted_is_handed_out(self, book):
        for who, task, state, _ in book.tests:
            assert state == "done" or (who in book.working and task in book.live)

    def unheld_work_is_reported_in_one_total(self, book):
        lacking = {task: book.wanted[task] - len(book.holders[task]) for task in book.live}
        missing = sum(max(0, short) * len(book.live[task]) for task, short in lacking.items())
        held = sum(len(holders) * len(book.live[task]) for task, holders in book.holders.items())
        [(done,)] = self.query(
            "SELECT count(*) FROM judgment_facts WHERE campaign_id = $1 AND own AND counted AND purpose = 'test'"
        )
        [totals] = self.query("SELECT sum(done), sum(total), sum(missing) FROM coverage WHERE campaign_id = $1")
        assert [total or 0 for total in totals] == [done, held + missing, missing]
        if book.is_dealt:
            for task in (task for task, short in lacking.items() if short > 0):
                assert not [who for who in book.working if book.could_take(who, task, self.shown)]
        self.totals = done, held, missing

    def teardown(self):
        """Checks the other places that show a total, then ends the round with the people that it says it needs."""
        if self.id is None or sys.exception():  # the run has failed already, or Hypothesis has given it up
            return
        project, name = self.project, self.name
        done, held, missing = self.totals
        totals = project.progress(name)[["done", "total", "unassigned"]].sum().tolist()
        assert totals == [done, held + missing, missing]
        assert project.progress(name, "evaluator")[["done", "total"]].sum().tolist() == [done, held]
        assert rows(
            project,
            """SELECT (SELECT count(*) FROM workload WHERE campaign = $1 AND purpose = 'test'),
                      coalesce(sum(done), 0), coalesce(sum(total), 0) FROM progress WHERE campaign = $1""",
            name,
        ) == [(held, done, held + missing)]
        project.set_state(name, "open")
        for _ in range(12):
            if self.is_pool:
                self.idle()
            if waiting := self.query("SELECT name FROM evaluators WHERE campaign_id = $1 AND status = 'candidate'"):
                project.admit(name, [candidate for (candidate,) in waiting])
            team = self.query(
                "SELECT status FROM evaluators WHERE campaign_id = $1 AND status NOT IN ('key', 'tester') ORDER BY id"
            )
            for pick, (status,) in enumerate(team):
                while status == "active" and (tasks := self.fetch(pick)):
                    self.send(self.someone(pick)[0], tasks)
            self.the_ledger_is_sound()
            done, held, missing = self.totals
            if done == held and not missing:
                return
            project.add_evaluators(name, max(1, project.shortfall(name).people))
        raise AssertionError("More people do not finish the round.")


class _Book:
    """Who holds what, worked out again from the tables."""

    def __init__(self, machine):
        query, self.protocol = machine.query, machine.project.protocol(machine.name)
        self.settings = self.protocol.settings
        standing = query(
            "SELECT evaluator_id, segment_id, item_id FROM exclusions WHERE campaign_id = $1 AND lifted_at ISNULL"
        )
        excluded = self.excluded = {id_ for row in standing for id_ in row}
        team = query(
            "SELECT e.id, e.name, status, state FROM evaluators e, campaigns c WHERE campaign_id = $1 AND c.id = $1"
        )
        self.working = {id_: name for id_, name, status, _ in team if status == "active" and id_ not in excluded}
        self.is_dealt = not machine.is_pool and team[0][3] != "closed"
        self.is_capped = machine.is_pool or not self.protocol.once_per_segment
        self.live, self.wanted, self.segment, self.translator = defaultdict(list), {}, {}, {}
        for item, task, wanted, segment, translator in query(
            """SELECT i.id, task_id, wanted, segment_id, translator FROM items i JOIN tasks t ON t.id = task_id
               JOIN segments s ON s.id = segment_id WHERE i.campaign_id = $1 AND purpose = 'test' AND unasked ISNULL"""
        ):
            self.wanted[task], self.segment[task], self.translator[task] = wanted, segment, translator
            if not excluded & {item, segment}:
                self.live[task].append(item)
        given = query("SELECT evaluator_id, task_id, state, item_ids FROM assignments WHERE campaign_id = $1")
        testers = {id_ for id_, _, status, _ in team if status == "tester"}
        held = [row for row in given if row[0] not in testers and row[2] in ("open", "done")]
        self.tests = [row for row in held if row[1] in self.wanted]
        self.met = {(who, self.segment[task]) for who, task, *_ in self.tests}
        self.holders = {task: {} for task in self.live}
        for who, task, state, items in self.tests:
            if who not in excluded and task in self.live:
                assert set(self.live[task]) <= set(items)
                self.holders[task][who] = state

    def could_take(self, who, task, shown):
        settings, place = self.settings, (who, self.segment[task])
        if settings.context or settings.work_limit:  # whole documents and caps rule out more than this can tell
            return False
        if self.protocol.once_per_segment and (place in self.met or shown.get(place)):
            return False
        return who not in self.holders[task] and not (
            settings.bar_translators and self.translator[task] == self.working[who]
        )
