from evalcore.store.cache import cached, sharing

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
    store.write(lambda db: None)
    with sharing(FOR_EVER):
        assert outer(store) == store.version
