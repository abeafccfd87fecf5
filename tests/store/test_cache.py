from evalcore.store.cache import cached, sharing
from tests.support import add_dataset

FOR_EVER = 1e12


def test_only_live_pages_share_a_result_across_judgments_and_nobody_across_a_managers_change(project):
    store = project.store
    inner = cached(lambda store: store.version)
    outer = cached(lambda store: inner(store))

    def judgment():
        store.write_grouped(lambda db, payloads: payloads, None).result()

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
