import pytest

from evalcore.errors import InvalidInput, NotAllowed
from evalcore.people import sessions
from evalcore.people.sessions import Identity
from tests.serving import token_of
from tests.support import add_dataset, finish, rows, table


@pytest.fixture
def project(project):
    add_dataset(project, segments=4)
    project.create_campaign("pilot", ["news"], "da", ["Ana Núñez", "Bo"])
    return project


def enter(project, link):
    return project.sign_in(token_of(link))[0]


def everything(project):
    """Every stored value, as one text."""
    return str([rows(project, f"FROM {name}") for (name,) in rows(project, "SELECT table_name FROM duckdb_tables()")])


def test_revoking_signs_out_at_once_and_reissuing_leads_to_the_same_work(project):
    old = project.links("pilot")["link"][0]
    cookie = enter(project, old)
    ana = project.identify(cookie)
    assert cookie not in everything(project)
    project.revoke_link("pilot", "Ana Núñez")
    assert project.identify(cookie) is None
    assert project.identify(enter(project, project.reissue_link("pilot", "Ana Núñez"))) == ana
    with pytest.raises(NotAllowed):
        enter(project, old)


def test_a_session_ends_by_signing_out_or_by_age(project, monkeypatch):
    first, second = (enter(project, project.manager_link()) for _ in range(2))
    project.sign_out(first)
    assert (project.identify(first), project.identify(second).role) == (None, "manager")
    later = sessions.now() + sessions.LIFETIME
    monkeypatch.setattr(sessions, "now", lambda: later)
    assert project.identify(second) is None


def test_an_open_link_signs_nobody_in_and_stays_revoked(project):
    link = project.open_link("pilot")
    assert project.open_link("pilot") == link
    with pytest.raises(NotAllowed):
        enter(project, link)
    project.revoke_open_link("pilot")
    assert project.open_link("pilot") is None
    assert project.reissue_open_link("pilot") == project.open_link("pilot") != link


def test_the_team_changes_at_once_and_keeps_a_manager(project):
    project.manager_link()
    cookie = enter(project, project.invite("Cy"))
    assert project.identify(cookie) == Identity("viewer", "Cy")
    for refused in (
        lambda: project.invite(" cy "),
        lambda: project.manager_link("Cy"),
        lambda: project.invite("D", "x"),
    ):
        with pytest.raises(InvalidInput):
            refused()
    project.set_role("Cy", "manager")
    assert project.identify(cookie).role == "manager"
    project.remove_member("manager")
    for refused in (lambda: project.remove_member("Cy"), lambda: project.set_role("Cy", "viewer")):
        with pytest.raises(InvalidInput, match="needs a manager"):
            refused()
    assert project.identify(enter(project, project.reissue_member_link("Cy"))).role == "manager"
    assert project.identify(cookie) is None


def test_a_page_drawn_earlier_cannot_act_for_a_manager_who_has_been_removed(project):
    project.manager_link()
    callback = project.acting_as(enter(project, project.invite("Dee", "manager"))).revoke_open_link
    project.remove_member("Dee")
    with pytest.raises(NotAllowed, match="signed out"):
        callback("pilot")


def test_actions_are_audited_by_name_without_secrets_or_contents(project):
    dee = project.acting_as(enter(project, project.invite("Dee", "manager")))
    dee.update_settings("pilot", {"completion_code": "SECRET1", "title": "Second try"})
    link = dee.reissue_link("pilot", "Bo")
    with pytest.raises(InvalidInput):
        dee.set_state("pilot", "no such state")
    dee.backup()
    log = project.audit_log()
    assert list(log["action"]) == [
        "backup",
        "reissue_link",
        "update_settings",
        "invite",
        "create_campaign",
        "import_frame",
    ]
    assert list(log["who"][:4]) == ["Dee"] * 3 + ["command line or Python"]
    text = " ".join(log["details"])
    assert "Second try" in text
    assert not any(secret in text for secret in ("SECRET1", token_of(link), "Quelle"))


def test_erasing_removes_the_name_everywhere_and_keeps_the_judgments(project):
    name = "Zoë O'Hara"
    project.import_frame(table(segments=4).assign(translator=name), "own", "de-en")
    settings = {"evaluator_languages": {name: ["de-en"]}, "instructions": f"Ask {name}, or Zoë O'Haran."}
    project.create_campaign("main", ["own"], "da", [name, "Bo", "Cy"], settings=settings)
    cookie = enter(project, project.links("main")["link"][0])
    finish(project, "main")
    project.exclude("main", f"{name} rushed", evaluator=name)
    project.lift_exclusion("main", rows(project, "SELECT id FROM exclusions")[0][0])
    before = project.report("main", by=["evaluator"]).set_index(["evaluator", "measure"])["score"]

    alias = project.erase_evaluator("main", name)

    assert everything(project).count("Hara") == everything(project).count("Haran") > 0
    assert project.identify(cookie) is None
    assert project.protocol("main").settings.evaluator_languages == {alias: ["de-en"]}
    after = project.report("main", by=["evaluator"]).set_index(["evaluator", "measure"])["score"]
    assert after[alias].to_dict() == pytest.approx(before[name].to_dict())


@pytest.mark.parametrize(
    ("given", "start"),
    [("https://Example.org:443/Eval/", "https://example.org/Eval"), (" http://[::1]:8000", "http://[::1]:8000")],
)
def test_links_use_the_public_url(project, monkeypatch, given, start):
    monkeypatch.setenv("EVALCORE_URL", given)
    assert project.links("pilot")["link"][0].startswith(f"{start}/signin#")


@pytest.mark.parametrize("given", ["example.org", "https://example.org/?a=1", "ftp://example.org", "https://a@b"])
def test_a_wrong_public_url_is_explained(project, monkeypatch, given):
    monkeypatch.setenv("EVALCORE_URL", given)
    with pytest.raises(InvalidInput, match="public URL"):
        project.links("pilot")
