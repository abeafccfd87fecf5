"""Links and sessions of a released database keep working, and its evaluators become people without being merged."""

import pytest

from evalcore import Project
from evalcore.errors import NotAllowed
from tests.serving import token_of
from tests.support import evaluator_id, rows
from tests.upgrade.released import held, unpack

NEWS = "News, Chinese to English"


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    with Project(unpack(tmp_path_factory.mktemp("upgrade") / "evalcore.duckdb")) as project:
        yield project


def test_every_link_and_session_leads_where_it_did(upgraded):
    for campaign, links in held()["links"].items():
        assert dict(upgraded.links(campaign).to_numpy()) == {row["evaluator"]: row["link"] for row in links}
        for row in links:
            identity = upgraded.sign_in(token_of(row["link"]))[1]
            assert identity.evaluator_id == evaluator_id(upgraded, campaign, row["evaluator"])
    signed_in = {role: upgraded.identify(cookie) for role, cookie in held()["cookies"].items()}
    assert all(identity.role == role and identity.campaign_ids is None for role, identity in signed_in.items())
    assert signed_in["evaluator"].evaluator_id == evaluator_id(upgraded, "Pool", "Ana")
    assert upgraded.open_link("Crowd") == held()["open_link"]
    ((revoked,),) = rows(upgraded, "SELECT token FROM links JOIN people p ON p.id = person_id WHERE p.name = 'Cai'")
    with pytest.raises(NotAllowed):
        upgraded.sign_in(revoked)


def test_namesakes_stay_apart_until_a_manager_merges_them(upgraded):
    people = upgraded.people()
    assert (people["campaigns"] == 1).all()
    assert people.set_index("name")["origin"]["worker-1"] == "crowd"
    anas = people.query("name == 'Ana'").set_index("latest_campaign")
    assert anas["origin"].to_dict() == {"Pool": "named", "Closed": "named", "Imported": "imported"}

    upgraded.create_campaign("Next", [NEWS], "esa", ["Ana"], {"segments": 2})
    upgraded.merge_people(anas["person"]["Pool"], anas["person"]["Closed"])
    assert list(upgraded.person_history(anas["person"]["Closed"])["campaign"]) == ["Pool", "Closed", "Next"]
    assert upgraded.identify(held()["cookies"]["evaluator"]).evaluator_id == evaluator_id(upgraded, "Pool", "Ana")
