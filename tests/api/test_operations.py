"""Every operation, as every role. The tests find the operations themselves, so a new one is covered at once."""

import json
import pydoc
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from evalcore import EvalcoreError, Project
from evalcore.api import parameters
from evalcore.api.operations import OPERATIONS
from evalcore.api.values import Encoder
from evalcore.errors import NotAllowed, NotFound
from evalcore.store.operation import action, operation
from evalcore.store.permissions import CAMPAIGN_VIEWERS, OWNER
from tests.api import examples
from tests.api.world import CODE
from tests.support import rows

# Stated here apart from the declarations, so that opening one of these by a slip fails a test.
MANAGERS_ONLY = {"links", "open_link", "sql", "snapshot", "export", "judgment_table", "audit_log", "team", "tokens"}
OWNER_ONLY = {"identify", "sign_in", "sign_in_member", "join"}
FOR_VIEWERS = {"campaigns", "progress", "report", "ranking", "judgments", "metric_scores", "datasets", "html_report"}


def outcome(project, name, arguments):
    """All that the caller learns, as text."""
    reports = set()
    if "progress" in OPERATIONS[name].signature.parameters:
        arguments = arguments | {"progress": lambda share, doing: reports.add(doing)}
    try:
        told = json.dumps(Encoder(stream=False)(getattr(project, name)(**arguments)))
    except EvalcoreError as error:
        told = f"{type(error).__name__}: {error}"
    return told + "".join(doing for doing in reports if "secret" in doing.lower())


def open_to(role):
    return {name: found for name, found in OPERATIONS.items() if role in found.who.roles}


def test_the_declarations_keep_changes_and_credentials_from_viewers_and_evaluators():
    for role in ("viewer", "evaluator"):
        assert [name for name, found in open_to(role).items() if isinstance(found, action)] == []
        assert [name for name, found in open_to(role).items() if parameters.paths(found)] == []
        assert not MANAGERS_ONLY & open_to(role).keys()
    assert open_to("manager").keys() >= MANAGERS_ONLY
    assert all(OPERATIONS[name].who is OWNER for name in OWNER_ONLY)
    assert all(OPERATIONS[name].who.confine for name in FOR_VIEWERS)
    assert all("evaluator_id" in found.who.parameters for found in open_to("evaluator").values())


def test_a_permission_must_be_given_and_must_fit_the_function():
    with pytest.raises(TypeError, match="who"):
        operation(lambda store: None)
    with pytest.raises(TypeError, match="reads 'campaign'"):
        operation(lambda store, name: None, CAMPAIGN_VIEWERS)


@pytest.mark.parametrize("role", ["manager", "viewer", "limited", "evaluator", "removed", "stranger"])
def test_a_role_that_an_operation_does_not_name_is_refused_and_changes_nothing(copied, world, role):
    limited = copied.acting_as(world.cookies.get(role, "made up"))
    allowed = open_to(role.replace("limited", "viewer"))
    refused = [
        name for name in OPERATIONS if name not in allowed or (role == "limited" and not allowed[name].who.confine)
    ]
    copied.campaigns()
    before = copied.store.version
    for name in refused:
        assert outcome(limited, name, examples.required(OPERATIONS[name])).startswith("NotAllowed"), name
    for escape in (
        lambda: limited.restore("any"),
        limited.recover,
        lambda: limited.acting_as(world.cookies["manager"]),
    ):
        with pytest.raises(NotAllowed):
            escape()
    assert refused
    assert copied.store.version == before


def test_an_evaluator_is_confined_to_their_own_work(copied, world):
    bo = copied.acting_as(world.cookies["evaluator"])
    for name, found in open_to("evaluator").items():
        own, other = (examples.required(found, evaluator_id=world.ids[who]) for who in ("Bo", "Ana"))
        assert not outcome(bo, name, own).startswith("NotAllowed"), name
        assert outcome(bo, name, other).startswith("NotAllowed"), name


def test_an_evaluator_cannot_choose_the_origin_of_their_answers(copied, world, monkeypatch):
    monkeypatch.setattr(OPERATIONS["submit"], "function", lambda store, evaluator_id, submissions, origin="own": origin)
    assert copied.acting_as(world.cookies["evaluator"]).submit(world.ids["Bo"], [], origin="simulated") == "own"


@pytest.fixture(scope="module")
def viewers(world, tmp_path_factory):
    """One who sees everything, one limited to the pilot and one to nothing; and what none of them may be sent."""
    with Project(shutil.copy(world.path, tmp_path_factory.mktemp("viewed"))) as project:
        credentials = re.compile("|".join([CODE, *(token for (token,) in rows(project, "SELECT token FROM links"))]))
        roles = ("viewer", "limited", "limited to nothing")
        yield *(project.acting_as(world.cookies[role]) for role in roles), credentials


@pytest.mark.parametrize("name", open_to("viewer"))
def test_a_viewer_gets_no_credential_and_a_limited_one_nothing_of_other_campaigns(viewers, name):
    (viewer, limited, blind, credentials), found = viewers, OPERATIONS[name]
    least = examples.required(found)
    everything = outcome(viewer, name, least)
    assert not everything.startswith("NotAllowed")
    assert not credentials.search(everything)
    assert not re.search(r"secret|alpha.*beta|\bAna\b|de-en", outcome(blind, name, least), re.I)
    if name in FOR_VIEWERS:
        assert not re.match(r"\w+: ", outcome(limited, name, least))
    for arguments in [least, *examples.changed(found, examples.VARIED)]:
        assert "secret" not in outcome(limited, name, arguments).lower(), arguments
    # What is hidden cannot be told from what does not exist.
    pairs = (examples.changed(found, examples.hidden(word)) for word in ("SECRET", "ABSENT"))
    for real, unreal in zip(*pairs, strict=True):
        told = outcome(limited, name, unreal)
        assert "secret" not in told.lower(), unreal
        assert outcome(limited, name, real).replace("SECRET", "ABSENT") == told, real


def test_a_limited_viewer_gets_the_same_figures_as_a_manager(copied, world):
    limited = copied.acting_as(world.cookies["limited"])
    assert limited.report("pilot").equals(copied.report("pilot"))
    assert "SECRETmodel" in set(copied.metric_scores("news", ["chrf"])["model"])  # and so it is in any cache
    theirs = copied.metric_scores("news", ["chrf"], where={"model": ["alpha", "beta"]})
    assert limited.metric_scores("news", ["chrf"]).equals(theirs)
    assert limited.datasets()[["dataset", "models"]].to_numpy().tolist() == [["news", ["alpha", "beta"]]]
    with pytest.raises(NotFound, match=r"Campaigns: pilot\.$"):
        limited.progress(rows(copied, "SELECT id FROM campaigns WHERE name = 'SECRETround'")[0][0])


def test_no_string_is_opened_as_a_path_unless_its_parameter_says_so(world, tmp_path):
    """The server refuses paths by the annotations, so an operation must not open any other argument."""
    canary = tmp_path / "canary.csv"
    canary.write_text("source,reference,ours\nCANARY,CANARY,CANARY\n")
    opened = []
    sys.addaudithook(lambda event, args: event == "open" and str(args[0]) == str(canary) and opened.append(name))
    with Project(shutil.copy(world.path, tmp_path)) as project:
        for name, found in open_to("manager").items():
            for parameter, annotation in parameters.annotations(found).items():
                # A campaign is only ever looked up, and trying each would take seconds.
                if parameter not in {"campaign", *parameters.paths(found)} and annotation in (str, str | None):
                    with suppress(EvalcoreError):
                        getattr(project, name)(**examples.required(found) | {parameter: str(canary)})
        assert opened == []
        project.import_dataset(str(canary), "canary", "de-en")
    assert opened


def test_an_operation_that_returns_a_path_says_where_it_writes():
    returning = {name for name, found in OPERATIONS.items() if found.signature.return_annotation is Path}
    assert returning == {name for name, found in OPERATIONS.items() if found.writes in parameters.paths(found)}


def test_the_analysis_code_is_loaded_only_when_it_is_used(world, tmp_path):
    program = f"""
import sys
from evalcore.web import server, state
project = state.served()
project.join, project.sign_in
project.next_tasks(project.identify({world.cookies["evaluator"]!r}).evaluator_id)
heavy = ("scipy", "sacrebleu", "st_aggrid", "jinja2", "icu4py")
heavy += ("evalcore.reports.estimators", "evalcore.metrics", "evalcore.exchange")
assert not [name for name in heavy if name in sys.modules], [name for name in heavy if name in sys.modules]
assert len(project.report("pilot")) == 2
"""
    shutil.copy(world.path, tmp_path / "evalcore.duckdb")
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    described = pydoc.render_doc(Project, renderer=pydoc.plaintext)
    assert [name for name in OPERATIONS if name not in described] == []


def test_activity_names_what_an_id_stood_for(copied):
    ((item,),) = rows(copied, "SELECT min(id) FROM items WHERE model = 'alpha' AND purpose = 'test'")
    copied.keep_item("pilot", item)
    copied.exclude("pilot", "Too fast", evaluator="Bo")
    copied.lift_exclusion("pilot", rows(copied, "SELECT id FROM exclusions")[0][0])
    copied.undo_import(rows(copied, "SELECT max(id) FROM imports")[0][0])
    undone, lifted, _, kept = map(json.loads, copied.audit_log(4)["details"])
    assert undone == {"file": "scores.csv"}
    assert lifted == {"campaign": "pilot", "evaluator": "Bo", "reason": "Too fast"}
    assert (kept["dataset"], kept["model"], "item" in kept) == ("news", "alpha", False)
