from random import Random

import pytest

from evalcore.demo.simulation import simulate
from evalcore.store.cache import cached, cached_by_round, sharing
from evalcore.store.records import load_campaign
from tests.support import add_dataset

FOR_EVER = 1e12


def test_only_live_pages_share_a_result_across_judgments_and_nobody_across_a_managers_change(project):
    store = project.store
    inner = cached(lambda store: store.version)
    outer = cached(lambda store: inner(store))

    def judgment():
        store.write_grouped(lambda db, payloads: payloads, None, None).result()

    judgment()
    first = inner(store)
    judgment()
    with sharing(FOR_EVER):
        assert outer(store) == first
    assert outer(store) == store.version > first
    store.write(lambda db: db.run("UPDATE campaigns SET state = 'open'"))
    with sharing(FOR_EVER):
        assert outer(store) == store.version


def test_signing_in_and_out_keeps_what_is_known_of_the_rounds_and_still_ends_the_session(project):
    add_dataset(project)
    project.create_campaign("c", ["news"], "da", ["Ana"])
    store, link = project.store, project.links("c")["link"][0]
    before = store.edition, store.layout
    cookie, identity = project.sign_in(link.partition("#")[2])
    assert project.identify(cookie) == identity
    project.sign_out(cookie)
    assert project.identify(cookie) is None
    assert (store.edition, store.layout) == before
    project.set_state("c", "paused")
    assert store.edition > before[0]
    assert store.layout > before[1]


@pytest.mark.parametrize("seed", range(3))
def test_what_is_kept_of_each_round_equals_a_fresh_count_whatever_happens_to_the_others(project, seed):
    add_dataset(project)
    names, rng, computed = ["fixed", "pool"], Random(seed), []
    for name in names:
        project.create_campaign(name, ["news"], "da", ["Ana", "Bo"], {"assignment": name})

    def count(store, name):
        query = "SELECT state, count(*) FROM assignments WHERE campaign_id = ? GROUP BY 1"
        with store.read() as db:
            return dict(db.rows(query, load_campaign(db, name).id))

    inner = cached(count)
    kept = cached_by_round(lambda store, name: computed.append(name) or inner(store, name))
    store, whole = project.store, cached(lambda store: [kept(store, name) for name in names])
    whole(store)
    for _ in range(8):
        name, is_edit = rng.choice(names), rng.random() < 0.2
        computed.clear()
        if is_edit:
            project.set_state(name, "open")
        simulate(store, name, rng.choice(["Ana", "Bo"]), screens=1)
        with sharing(FOR_EVER):  # what a live page is shown must not be taken for the present afterwards
            whole(store)
        assert whole(store) == [count(store, name) for name in names]
        assert {*computed} <= ({*names} if is_edit else {name})
