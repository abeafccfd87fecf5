"""A person across campaigns: who they are, their one link, and what a manager can change."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

from evalcore.cli import app
from evalcore.errors import InvalidInput, NotAllowed, NotFound
from evalcore.formats.source import Upload
from evalcore.people.names import may_be_one_name, split_names
from tests.people.test_people import enter, everything
from tests.serving import token_of
from tests.support import add_dataset, evaluator_id, finish, rows, table

RATINGS = "segment,model,evaluator,score,output\n1,a,Ana,50,x\n2,a,Ana,60,y\n"


@pytest.fixture
def project(project):
    add_dataset(project, segments=4)
    start(project, "one", ["Ana", "Bo"])
    return project


def start(project, name, people, datasets=("news",), **settings):
    project.create_campaign(name, list(datasets), "da", people, {"judgments_per_item": 1} | settings)


def link(project, campaign, name):
    return project.links(campaign).set_index("evaluator")["link"][name]


def due(project, campaign):
    query = "SELECT evaluator, count(*) FROM workload WHERE campaign = ? AND state = 'open' GROUP BY ALL"
    return dict(rows(project, query, campaign))


def import_ana(project, text=RATINGS):
    project.import_judgments(Upload("Ana.csv", text.encode()), "imported", language="de-en")


def test_a_named_person_is_known_again_and_other_names_are_strangers(project):
    start(project, "two", ["ANA", "U1", "Rater B", "evaluator-de-en-1"])
    start(project, "three", ["U1", "Rater B", "evaluator-de-en-1"])
    import_ana(project)
    start(project, "four", ["Ana"])
    people = project.people()
    assert people.groupby(["name", "origin"])["campaigns"].apply(list).to_dict() == {
        ("Ana", "imported"): [1],
        ("Ana", "named"): [3],
        ("Bo", "named"): [1],
        **{(name, "numbered"): [1, 1] for name in ("U1", "Rater B", "evaluator-de-en-1")},
    }
    assert link(project, "one", "Ana") == link(project, "two", "Ana")
    with pytest.raises(InvalidInput, match=r"2 people are called 'U1'. Write one of: 'U1 #\d+', "):
        project.stand_down("U1")
    start(project, "five", [people.query("name == 'U1'")["person"].iloc[0]])
    assert link(project, "five", "U1") == link(project, "two", "U1") != link(project, "three", "U1")


def test_previews_and_model_judges_are_not_people(project):
    project.preview_link("one")
    project.import_judgments(Upload("m.csv", RATINGS.encode()), "m", language="de-en", origin="model-labelled")
    assert list(project.people()["person"]) == ["Ana", "Bo"]
    assert rows(project, "SELECT count(*) FROM evaluators WHERE person_id IS NULL") == [(0,)]


def test_one_link_opens_whatever_is_waiting(project, new_browser):
    early = project.add_person("Cy")
    browser, sent = new_browser(), {"token": token_of(early), "choose": True}

    def ask(**body):
        return browser.post("/api/signin", json=body).json()

    assert "No work is waiting" in ask(**sent)["error"]
    start(project, "secret two", ["Cy"], title="Second")
    start(project, "secret three", ["Cy"], title="Third")
    offer = ask(**sent)
    assert [one["title"] for one in offer["rounds"]] == ["Third", "Second"]
    assert "secret" not in str(offer)
    third, second = (one["campaign"] for one in offer["rounds"])
    assert ask(**sent, campaign=second)["next"].endswith(f"={second}")
    assert "error" in ask(**sent, campaign=project.identify(enter(project, link(project, "one", "Bo"))).campaign_id)

    finish(project, "secret two")
    assert project.next_tasks(evaluator_id(project, "secret two", "Cy"))["other_work"] == 1
    assert ask(token="", signed_in_to=second, choose=True)["next"].endswith(f"={third}")
    assert len(browser.cookies) == 2
    browser.post(f"/api/signout?campaign={third}")
    assert len(browser.cookies) == 0
    assert "signed out" in ask(token="", signed_in_to=second)["error"]


def test_someone_elses_link_asks_before_it_replaces_a_sign_in(project, new_browser):
    def open_link(browser, address, **more):
        return browser.post("/api/signin", json={"token": token_of(address)} | more).json()

    pairs = [
        (project.manager_link(), project.invite("Vera"), "manager", "Vera"),
        (*project.links("one")["link"], "Ana", "Bo"),
    ]
    browser = new_browser()  # an evaluator's link ends no manager's sign-in
    for own, other, me, them in pairs:
        assert all("next" in open_link(browser, own) for _ in range(2))
        before, asked = dict(browser.cookies), open_link(browser, other)
        assert (asked["present"], asked["name"], dict(browser.cookies)) == (me, them, before)
        open_link(browser, other, replace=True)
        assert them in {project.identify(cookie).name for cookie in browser.cookies.values()}


def test_standing_down_hands_on_work_everywhere_and_can_be_undone(project):
    start(project, "two", ["Ana", "Cy"])
    start(project, "three", ["Ana", "Cy"])
    project.reassign("three", "Ana")
    own = link(project, "one", "Ana")
    cookie = enter(project, own)
    project.stand_down("Ana")
    assert (due(project, "one"), due(project, "two"), project.identify(cookie)) == ({"Bo": 8}, {"Cy": 8}, None)
    with pytest.raises(NotAllowed, match="paused your access"):
        enter(project, own)
    with pytest.raises(InvalidInput, match="stood down: Ana"):
        start(project, "four", ["Ana"])
    project.bring_back("Ana")
    assert (due(project, "one"), due(project, "three")) == ({"Ana": 4, "Bo": 4}, {"Cy": 8})
    assert project.identify(enter(project, own)).name == "Ana"


def test_a_finished_person_stays_finished_when_stood_down(project):
    finish(project, "one")
    project.stand_down("Ana")
    assert project.timesheet("one")["finished"].all()


def test_a_closed_campaign_keeps_its_team_until_it_is_opened_again(project):
    project.set_state("one", "closed")
    before = project.timesheet("one")
    project.stand_down("Ana")
    assert project.timesheet("one").equals(before)
    project.set_state("one", "open")
    assert due(project, "one") == {"Bo": 8}


def test_a_candidate_comes_back_as_a_candidate(project):
    start(project, "tested", ["Ana", "Bo"], qualification=1)
    project.stand_down("Ana")
    project.bring_back("Ana")
    assert list(project.progress("tested", "evaluator")["status"]) == ["candidate"] * 2
    assert due(project, "tested")["Ana"] == due(project, "tested")["Bo"]


def test_a_revoked_link_strands_no_work(project):
    project.revoke_link("one", "Ana")
    assert due(project, "one") == {"Bo": 8}
    with pytest.raises(InvalidInput, match="cannot sign in"):
        project.return_evaluator("one", "Ana")
    project.reissue_link("one", "Ana")
    assert due(project, "one") == {"Ana": 4, "Bo": 4}


def test_languages_hold_in_running_and_later_campaigns(project):
    add_dataset(project, "french", "fr-en", segments=4)
    project.add_person("Cy", ["DE-EN"])
    start(project, "both", ["cy", "bo"], ["news", "french"], evaluator_languages={"bo": ["fr-en"]})

    def languages(name):
        query = "SELECT DISTINCT language FROM workload WHERE campaign = 'both' AND evaluator = ? ORDER BY 1"
        return [language for (language,) in rows(project, query, name)]

    assert (languages("Cy"), languages("Bo")) == (["de-en"], ["fr-en"])
    with pytest.raises(InvalidInput, match="Cy judges only de-en"):
        start(project, "french", ["Cy"], ["french"])
    with pytest.raises(InvalidInput, match="working on 'both'"):
        project.update_person("Cy", languages=["sw-en"])
    project.reassign("both", "Bo")
    project.update_person("Cy", languages=["de-en", "fr-en"])
    assert languages("Cy") == ["de-en", "fr-en"]
    project.update_person("Cy", languages=["fr-en"])
    assert languages("Cy") == ["fr-en"]


def test_renaming_keeps_links_limits_and_imports(project):
    project.import_frame(table(segments=4).assign(translator="Ana"), "own", "de-en")
    start(project, "two", ["Ana", "Bo"], ["own"], bar_translators=True, evaluator_languages={"Ana": ["de-en"]})
    cookie = enter(project, link(project, "one", "Ana"))
    project.update_person("Ana", name="Ana Ruiz")
    assert project.identify(cookie).name == "Ana Ruiz"
    assert project.protocol("two").settings.evaluator_languages == {"Ana Ruiz": ["de-en"]}
    project.reassign("two", "Bo")
    assert due(project, "two") == {}
    import_ana(project)
    project.update_person("Ana", name="Ana Silva")
    import_ana(project, RATINGS + "3,a,Ana,70,z\n")
    assert project.person_history("Ana Silva")["judgments"].tolist() == [3]


def test_a_bad_detail_changes_nothing(project):
    before = rows(project, "FROM people")
    bad = {"name": ["bo", " ", "Tester", "a\nb"], "email": ["ana"], "pay_rate": [-1, float("nan")]}
    for detail, values in (bad | {"languages": [["?"]]}).items():
        for value in values:
            with pytest.raises(InvalidInput):
                project.update_person("Ana", **{"email": "ana@example.org", detail: value})
    assert rows(project, "FROM people") == before


def test_merging_and_separating(project):
    start(project, "two", ["A. Ruiz"])
    first, second = link(project, "one", "Ana"), link(project, "two", "A. Ruiz")
    with pytest.raises(InvalidInput, match="both took part in one"):
        project.merge_people("Bo", "Ana")
    project.merge_people("A. Ruiz", "Ana")
    assert list(project.person_history("Ana")["campaign"]) == ["one", "two"]
    assert project.identify(enter(project, first)) == project.identify(enter(project, second))

    project.separate_person("two", "Ana", "Ana Silva")
    for shared in (first, second):
        with pytest.raises(NotAllowed):
            enter(project, shared)
    for name, campaign in (("Ana", "one"), ("Ana Silva", "two")):
        identity = project.identify(enter(project, project.person_link(name)))
        assert identity.evaluator_id == evaluator_id(project, campaign, name)


def test_history_and_sql_show_work_and_keep_details_private(project):
    start(project, "two", ["Ana", "Bo"], judgments_per_item=2)
    project.update_person("Ana", email="ana@example.org", pay_rate=41.75)
    for campaign in ("one", "two"):
        finish(project, campaign)
    history = project.person_history("Ana")
    assert (history["judgments"].tolist(), history["harshness"].notna().tolist()) == ([4, 8], [False, True])
    assert history["pay"][0] == pytest.approx(project.timesheet("one")["active_minutes"][0] / 60 * 41.75)
    joined = project.sql("SELECT name, count(*) AS n FROM judgments JOIN people USING (person) GROUP BY 1 ORDER BY 1")
    assert joined.to_numpy().tolist() == [["Ana", 12], ["Bo", 12]]
    seen = project.sql("FROM people").to_csv() + project.audit_log().to_csv()
    assert not any(secret in seen for secret in ("example.org", "41.75", token_of(project.person_link("Ana"))))


def test_erasing_a_person_leaves_no_name_anywhere(project):
    project.add_person("Zuleika", email="zq@example.org", pay_rate=20)
    start(project, "two", ["Zuleika", "Bo"], instructions="Write to zq@example.org or Zuleika.")
    start(project, "three", ["Xanthe"])
    project.import_judgments(Upload("Quirin.csv", RATINGS.replace("Ana", "Quirin").encode()), "old", language="de-en")
    finish(project, "three")
    project.merge_people(["Xanthe", "Quirin"], "Zuleika")
    project.update_person("Zuleika", name="Yevgenia")
    project.save_query("Hers", "FROM judgments WHERE evaluator = 'Yevgenia'")
    cookie = enter(project, project.person_link("Yevgenia"))

    alias = project.erase_person("Yevgenia")

    stored = everything(project)
    assert [name for name in ("Zuleika", "Xanthe", "Quirin", "Yevgenia", "zq@") if name in stored] == []
    assert (project.identify(cookie), due(project, "two")) == (None, {"Bo": 8})
    assert rows(project, "SELECT count(*) FROM judgments WHERE counted AND evaluator = ?", alias) == [(10,)]
    with pytest.raises(NotFound):
        project.bring_back(alias)
    with pytest.raises(InvalidInput, match="erased"):
        project.reissue_link("two", alias)


def test_erasing_reaches_typed_reasons_and_their_copies_and_spares_ordinary_words(project):
    texts = table(1, ["v1", "v2"]).assign(output="The same text.")
    project.import_frame(texts, "same", "de-en")
    project.create_campaign("first", ["same"], "mqm-wmt21", ["Mark"], {"models": ["v1"], "judgments_per_item": 1})
    title, mark = project.protocol("first").settings.title, evaluator_id(project, "first", "Mark")
    project.update_settings("first", {"instructions": "Mark each error. Ask Mark."})
    error = {"start": 0, "end": 3, "type": "Other", "severity": "Minor", "reason": "Odd. Regards, Mark"}
    (task,) = project.next_tasks(mark)["tasks"]
    project.submit(mark, [{"id": "signed-reason", "assignment": task["assignment"], "answers": [{"errors": [error]}]}])
    project.adjudicate("first", "s1")
    project.import_frame(table(2, ["v1", "v2"]).tail(2), "same", "de-en")
    project.add_segments("first", "same")
    project.create_next_round("second", "first", ["v2"], "v1", ["Bo"])

    alias = project.erase_person("Mark")

    assert "Regards, Mark" not in everything(project)
    assert rows(project, "SELECT DISTINCT campaign, reason, penalty FROM errors ORDER BY 1") == [
        (name, f"Odd. Regards, {alias}", 1) for name in ("first", "second")
    ]
    for settings in (project.protocol(name).settings for name in ("first", "second")):
        assert (settings.title, settings.instructions) == (title, f"Mark each error. Ask {alias}.")


def test_erasing_campaign_by_campaign_ends_the_same(project):
    start(project, "two", ["Ana", "Bo"])
    own = link(project, "one", "Ana")
    project.erase_evaluator("one", "Ana")
    assert project.identify(enter(project, own)).evaluator_id == evaluator_id(project, "two", "Ana")
    project.erase_evaluator("two", "Ana")
    assert "Ana" not in everything(project)


def test_a_viewers_limit_outlasts_a_new_link_and_ends_with_promotion(project):
    project.manager_link()
    start(project, "two", ["Ana"])
    project.invite("Vera", campaigns=["two"])
    cookie = enter(project, project.reissue_member_link("Vera"))

    def seen():
        return list(project.acting_as(cookie).campaigns()["campaign"])

    assert seen() == project.team().set_index("name")["campaigns"]["Vera"] == ["two"]
    project.limit_viewer("Vera", [])
    assert seen() == []
    project.set_role("Vera", "manager")
    assert seen() == ["two", "one"]
    with pytest.raises(InvalidInput, match="Only a viewer"):
        project.limit_viewer("Vera", ["one"])


def test_the_commands(project, monkeypatch):
    monkeypatch.setenv("EVALCORE_DB", str(project.path))

    def run(*words, typed=None):
        result = CliRunner().invoke(app, ["people", *words], typed, catch_exceptions=False)
        return result.stdout

    assert run("add", "Cy", "--language", "de-en").strip() == run("link", "Cy").strip() == project.person_link("Cy")
    run("change", "Cy", "--any-language", "--pay-rate", "30")
    run("merge", "Cy", "--into", "Bo")
    run("erase", "Bo", typed="n\n")
    run("erase", "Ana", "--yes")
    (left,) = json.loads(run("list", "--json"))
    assert (left["person"], left["pay_rate"], left["languages"]) == ("Bo", 30, "")


@pytest.mark.parametrize(
    ("typed", "count", "doubtful"),
    [("Smith, John", 2, True), ("U1; U2; U3", 3, False), ("U1, U2", 2, False), ("Ana, Bo, Cy,", 3, False),
     ("Smith, J.\r\nLee, K.\r\n\r\n", 2, False), ("Smith, John;", 1, False), ("Ana Ruiz, Bo Li", 2, False),
     ("ليلى، عمر", 2, False), ("王芳、李明", 2, False), ("Ana\tBo", 2, False), ("Ana,\nBo,", 2, False),
     (" ", 0, False)],
)  # fmt: skip
def test_typed_names(typed, count, doubtful):
    assert (len(split_names(typed)), may_be_one_name(typed)) == (count, doubtful)


@given(
    st.lists(st.sampled_from(["Ana", "Smith, John", "U1", "王芳", "O'Hara, Z.", "de la Cruz"]), min_size=2),
    st.sampled_from(["\n", "; ", "\t", ";\r\n"]),
)
def test_any_separator_gives_the_names_back(names, separator):
    assert split_names(separator.join(names)) == names
