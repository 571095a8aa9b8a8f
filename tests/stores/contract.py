"""What every store must do. A store's tests inherit this class and supply `location`."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from personagraph.records import Claim, Document, Event, Extraction, Mention, Signal, StoreError
from personagraph.records.stored import (
    Analysis,
    CacheKey,
    ModelIdentity,
    Partition,
    StoredDocument,
    StoredEvent,
    Summary,
)
from personagraph.stores import Change, Erasure, admin, open_store
from tests.helpers import day

IDENTITY = ModelIdentity("an-embedder", "an-extractor")
ANALYSIS = Analysis(
    Extraction(
        (Mention("Porto", "place"),),
        (Signal("tea", "like", "I like tea.", 0.7, constraint=True),),
        (Claim("user", "lives_in", "Porto", "I moved.", day(1)),),
    ),
    ((0, 5), (6, 11)),
    np.array([[0.5, -0.25, 1], [0, 1, 0.125]], np.float16),
    IDENTITY,
)


def stored(id, at=0, user="ana", position=0, previous=None, **fields):
    event = Event(user=user, id=id, time=None if at is None else day(at), **{"text": "hello", **fields})
    return StoredEvent(event, position, previous=previous, analysis=ANALYSIS)


def put(store, *events):
    user = events[0].event.user
    return store.commit([Change(user, store.version(user), events)])


def ids(events):
    return [event.event.id for event in events]


def put_documents(store, *ids, title=None):
    store.put_documents([StoredDocument(Document(id=id, title=title), ANALYSIS) for id in ids])


def erase(store, *ids, user="ana"):
    return store.commit([Change(user, store.version(user), [], Erasure(ids, b"marks"))])


def state(store):
    """All that an erasure could change."""
    users = store.users(emptied=True)
    own = [(store.version(u), ids(store.events(u)), store.tombstones(u), store.summaries(u)) for u in users]
    return users, own, store.counters(), store.model("choices")


class StoreContract:
    @pytest.fixture
    def store(self, location):
        store = open_store(location)
        yield store
        store.close()

    @pytest.fixture
    def second(self, store, location):
        second = open_store(location)
        yield second
        second.close()

    def test_starts_empty(self, store):
        assert store.users() == store.events("ana") == store.document_ids() == []
        assert (store.identity(), store.partition("ana")) == (None, None)
        assert (store.last_position("ana"), store.topic_shares(["tea"])) == (0, {})

    def test_returns_every_field_of_an_event(self, store):
        fields = {
            "title": "T",
            "item": "i",
            "kind": "rating",
            "role": "other",
            "speaker": "Bo",
            "session": "s",
        }
        event = stored(
            "a",
            1.25,
            position=3,
            previous="z",
            value=4.5,
            scale=(1.0, 5.0),
            label="l",
            tags=("x", "y"),
            metadata={"n": [1, {"k": None}]},
            **fields,
        )
        put(store, event)
        (back,) = store.events("ana")
        assert (back.event, back.position, back.previous) == (event.event, 3, "z")
        analysis = back.analysis
        assert (analysis.extraction, analysis.passages, analysis.made_by) == (
            ANALYSIS.extraction,
            ANALYSIS.passages,
            IDENTITY,
        )
        assert np.array_equal(analysis.vectors, ANALYSIS.vectors)

    @pytest.mark.parametrize(
        "text", ["'; DROP TABLE events; --", '"}) DETACH DELETE n //', "a\0b", "寿司 🍣"]
    )
    def test_text_stays_text(self, store, text):
        put(store, stored(text, user=text, text=text, session=text))
        assert store.users() == [text]
        assert [s.event.text for s in store.events(text, [text])] == [text]

    def test_the_log_has_events_alone_in_order(self, store):
        put(store, stored("late", at=2), stored("early", at=1))
        put(store, stored("other", user="ben"))
        assert store.log(["ben", "ana", "cy"]) == [s.event for u in ("ana", "ben") for s in store.events(u)]
        log = store.log(["ana"])
        assert (store.page("ana", 1, 2), store.page("ana", 0, 0), store.page("cy", 0, 5)) == (
            log[1:3],
            [],
            [],
        )
        assert store.page("ana", 0, 2, latest_first=True) == log[::-1][:2]
        assert store.counters().written == 3

    def test_a_removed_document_leaves_its_id_until_it_is_put_again(self, store):
        document = StoredDocument(Document(id="d", tags=("jazz",)), ANALYSIS)
        store.put_documents([document])
        before = store.counters().shared
        store.remove_documents(["d"])
        assert (store.document_ids(), store.removed_documents()) == ([], {"d"})
        assert store.topic_shares(["jazz"]) == {}
        assert store.counters().shared == store.version("ana").shared != before
        store.put_documents([document])
        assert (store.document_ids(), store.removed_documents()) == (["d"], set())

    def test_keeps_the_latest_model_of_a_name(self, store):
        assert store.model("choices") is None
        for model in (b"old", b"\0new"):
            store.save_model("choices", model, 0)
        assert store.model("choices") == b"\0new"

    def test_an_erasure_drops_derived_data_and_refuses_data_derived_before_it(self, store):
        put(store, stored("a"), stored("b"))
        before = store.version("ana")
        keys = [CacheKey("ana", id, "llm", "basis") for id in "ab"]
        store.save_extractions(dict.fromkeys(keys, ANALYSIS.extraction))

        def save():
            store.save_summary("ana", Summary("c", "llm", frozenset("a"), "Title", "Text"), before)
            store.save_name_vectors("ana", "model", {"tea": np.ones(2)}, before)
            store.save_partition("ana", Partition(before, {"a": (0, 0)}, ("Tea",), ("Likes tea.",)))
            store.save_model("choices", b"old", 0)

        save()
        assert store.commit([Change("ana", before, [], Erasure(["a"], b"marks"))])
        save()
        assert (ids(store.events("ana")), store.tombstones("ana")) == (["b"], b"marks")
        assert (list(store.extractions_of("ana")), store.counters().erased) == (keys[1:], 1)
        saved = store.summaries("ana"), store.name_vectors("ana", "model"), store.partition("ana")
        assert not any((*saved, store.model("choices")))

    def test_a_user_with_only_tombstones_is_hidden_until_erased(self, store):
        put(store, stored("a"))
        put(store, stored("a", user="ben"))
        erase(store, "a")
        assert (store.users(), store.users(emptied=True)) == (["ben"], ["ana", "ben"])
        assert (store.erase_user("ana"), store.erase_user("ben"), store.erase_user("cy")) == (0, 1, 0)
        store.scrub(1)
        assert (store.users(emptied=True), store.tombstones("ana"), store.faults()) == ([], b"", [])

    def test_erasing_nothing_changes_nothing(self, store):
        put(store, stored("a"))
        store.save_summary("ana", Summary("c", "llm", frozenset("a"), "Title", "Text"), store.version("ana"))
        store.save_model("choices", b"fitted", 0)
        before = state(store)
        assert store.erase_user("cy") == store.erase_user("") == 0
        assert all([erase(store, "missing"), erase(store), erase(store, "a", user="cy")])
        assert (state(store), store.faults()) == (before, [])

    def test_an_erasure_from_an_old_version_is_refused_even_if_its_events_are_gone(self, store):
        put(store, stored("a"), stored("b"))
        change = Change("ana", store.version("ana"), [], Erasure(["a"], b"marks"))
        assert (store.commit([change]), store.commit([change])) == (True, False)

    def test_a_user_with_only_llm_extractions_is_erased(self, store):
        store.save_extractions({CacheKey("ana", "a", "llm", "basis"): ANALYSIS.extraction})
        assert store.erase_user("ana") == 0
        assert (store.extractions_of("ana"), store.counters().erased) == ({}, 1)

    def test_tombstones_can_be_put_without_an_erasure(self, store):
        store.put_tombstones("ana", b"marks")
        assert (store.tombstones("ana"), store.users(emptied=True), store.users()) == (b"marks", ["ana"], [])
        assert (store.version("ana").user > 0, store.counters().erased) == (True, 0)

    def test_keeps_extreme_values(self, store):
        for text in ("0001-01-01T00:00Z", "9999-12-31T23:59:59.999999Z", "1969-12-31T23:59:59.999999Z"):
            time = datetime.fromisoformat(text)
            fields = {"time": time, "value": 0.0, "metadata": {"big": 10**30, "é": "\0"}}
            event = Event(user="ana", id="a", text="x" * 100_000, session="s" * 10_000, **fields)
            put(store, StoredEvent(event, previous=None, analysis=ANALYSIS))
            assert store.events("ana")[0].event == event

    def test_orders_by_time_then_position_then_id(self, store):
        put(
            store,
            stored("late", 2),
            stored("e10", 1),
            stored("e9", 1),
            stored("a", None, position=2),
            stored("b", None, position=1),
        )
        assert ids(store.events("ana")) == ["b", "a", "e9", "e10", "late"]
        assert store.last_position("ana") == 2

    def test_replaces_by_id_within_one_user(self, store):
        put(store, stored("a", text="old"))
        put(store, stored("a", user="ben", text="his"))
        put(store, stored("a", text="new"))
        assert [s.event.text for user in store.users() for s in store.events(user)] == ["new", "his"]

    def test_looks_up_events_by_id(self, store):
        put(store, stored("a"), stored("b"), stored("c"))
        assert ids(store.events("ana", ["c", "a", "a", "missing"])) == ["a", "c"]
        assert store.events("ana", []) == []

    @pytest.mark.parametrize("session", ["s", None])
    def test_gives_a_range_of_turns_with_one_more_on_each_side(self, store, session):
        turns = [stored(f"t{n}", n, session=session) for n in range(7)]
        put(
            store,
            *turns,
            stored("elsewhere", 3, session="other"),
            stored("click", 3, session=session, kind="click"),
        )
        assert ids(store.turns("ana", session, turns[2].order, turns[3].order)) == ["t1", "t2", "t3", "t4"]
        assert ids(store.turns("ana", session, turns[0].order, turns[0].order)) == ["t0", "t1"]

    def test_a_write_changes_the_version_of_its_user_alone(self, store):
        before = store.version("ana"), store.version("ben")
        put(store, stored("a"))
        assert store.version("ana") != before[0]
        assert store.version("ben") == before[1]

    def test_a_stale_change_writes_nothing_for_anyone(self, store):
        stale = store.version("ana")
        put(store, stored("a"))
        assert not store.commit(
            [
                Change("ben", store.version("ben"), [stored("b", user="ben")]),
                Change("ana", stale, [stored("c")]),
            ]
        )
        assert (store.users(), ids(store.events("ana"))) == (["ana"], ["a"])

    def test_shared_writes_change_every_version(self, store):
        versions = [store.version("ana")]
        store.set_identity(IDENTITY)
        versions.append(store.version("ana"))
        store.put_documents([StoredDocument(Document(id="d", title="T"), ANALYSIS)])
        assert len({*versions, store.version("ana")}) == 3

    def test_keeps_documents_and_counts_their_topics(self, store):
        first = Document(id="d1", title="T", text="X", tags=("Dramas", "Old"), metadata={"year": 1999})
        store.put_documents(
            [StoredDocument(first, ANALYSIS), StoredDocument(Document(id="d2", tags=("drama",)), ANALYSIS)]
        )
        assert store.documents(["d1", "missing"])["d1"].document == first
        assert store.topic_shares(["drama", "old", "porto", "none"]) == {"drama": 1, "old": 0.5, "porto": 1}
        store.put_documents([StoredDocument(replace(first, tags=()), ANALYSIS)])
        assert store.document_ids() == ["d1", "d2"]
        assert store.topic_shares(["drama", "old"]) == {"drama": 0.5}

    def test_gives_what_was_written_since_a_version(self, store):
        put(store, stored("a"), stored("b", 1))
        put(store, stored("c", 2))
        version = store.version("ana")
        assert store.events_since("ana", version) == []
        put(store, stored("d", 3), stored("a", text="again"))
        put(store, stored("e", user="ben"))
        assert ids(store.events_since("ana", version)) == ["a", "d"]

    def test_counts_the_events_that_are_unchanged_since_a_version(self, store):
        empty = store.version("ana")
        put(store, stored("a"), stored("b"), stored("c"))
        version = store.version("ana")
        assert (store.count_unchanged("ana", empty), store.count_unchanged("ana", version)) == (0, 3)
        put(store, stored("later"))
        put(store, stored("a", user="ben"))
        put_documents(store, "d")
        assert store.count_unchanged("ana", version) == 3
        put(store, stored("a", text="replaced"))
        assert store.count_unchanged("ana", version) == 2
        erase(store, "b")
        assert store.count_unchanged("ana", version) == 1
        assert store.count_unchanged("ana", store.version("ana")) == 3

    def test_no_event_is_unchanged_once_its_user_was_erased_and_imported_again(self, store):
        put(store, stored("a"))
        version = store.version("ana")
        store.erase_user("ana")
        put(store, stored("a"))
        assert (store.count_unchanged("ana", version), ids(store.events_since("ana", version))) == (0, ["a"])

    def test_names_the_documents_added_replaced_or_removed_since_a_version(self, store):
        put_documents(store, "kept", "replaced", "removed", "restored")
        store.remove_documents(["restored"])
        version = store.version("ana")
        assert store.changed_documents(version) == set()
        put_documents(store, "added", "replaced", title="New")
        assert store.changed_documents(version) == {"added", "replaced"}
        later = store.version("ana")
        store.remove_documents(["removed"])
        put_documents(store, "restored")
        assert store.changed_documents(later) == {"removed", "restored"}
        assert store.changed_documents(version) == {"added", "replaced", "removed", "restored"}

    def test_any_document_may_have_changed_since_before_a_rebuild(self, store):
        put_documents(store, "old")
        before = store.version("ana")
        store.set_identity(IDENTITY)
        after = store.version("ana")
        assert (store.changed_documents(before), store.changed_documents(after)) == (None, set())
        put_documents(store, "new")
        assert (store.changed_documents(before), store.changed_documents(after)) == (None, {"new"})

    def test_events_and_erasures_leave_no_trace_among_the_changed_documents(self, store):
        start = store.version("ana")
        put_documents(store, "d")
        put(store, stored("a", item="d"), stored("b", item="private"), stored("c", item="secret"))
        erase(store, "b")
        store.erase_user("ana")
        assert store.changed_documents(start) == {"d"}

    @pytest.mark.parametrize("direction", ["from", "into"])
    def test_a_copy_keeps_tombstones_and_current_communities_and_tracks_changes(self, store, direction):
        with closing(open_store(":memory:")) as other:
            source, target = (store, other) if direction == "from" else (other, store)
            source.set_identity(IDENTITY)
            put_documents(source, "kept", "replaced", "removed")
            for user, item in (("ana", "kept"), ("ben", "replaced"), ("cy", "removed")):
                put(source, stored("a", user=user, item=item), stored("b", user=user))
                erase(source, "b", user=user)
                source.save_partition(user, Partition(source.version(user), {"a": (0, 0)}, ("T",), ("S",)))
            put_documents(source, "replaced", title="New")
            source.remove_documents(["removed"])
            before = target.version("ana")
            admin.copy(source, target, False)
            version = target.version("ana")
            assert (target.changed_documents(before), target.changed_documents(version)) == (None, set())
            assert (target.count_unchanged("ana", version), target.tombstones("ana")) == (1, b"marks")
            assert target.partition("ana").version == version
            assert (target.partition("ben"), target.partition("cy")) == (None, None)

    def test_saves_only_a_partition_that_is_up_to_date(self, store):
        put(store, stored("a"))
        partition = Partition(store.version("ana"), {"a": (0, 1)}, ("Tea",), ("Likes tea.",))
        store.save_partition("ana", partition)
        put(store, stored("b"))
        store.save_partition("ana", replace(partition, paths={"a": (5, 5)}))
        assert store.partition("ana") == partition

    def test_keeps_a_snapshot_with_the_vectors_of_its_time_until_an_erasure(self, store):
        put(store, stored("a"))
        store.save_snapshot("ana", b"\0one", version := store.version("ana"))
        put(store, stored("b"))
        store.save_snapshot("ana", b"late", version)
        assert (store.snapshot("ana"), store.snapshot("ben")) == (b"\0one", None)
        assert list(store.vectors("ana", version)) == [[ANALYSIS.vectors.tobytes()]]
        store.erase_user("ana")
        assert store.snapshot("ana") is None

    def test_keeps_each_events_latest_llm_extraction(self, store):
        old, new = CacheKey("ana", "a", "llm", "old"), CacheKey("ana", "a", "llm", "new")
        store.save_extractions({old: Extraction()})
        assert store.extractions([old, new]) == {old: Extraction()}
        store.save_extractions({new: ANALYSIS.extraction})
        assert store.extractions([old, new, new._replace(user="ben")]) == {new: ANALYSIS.extraction}
        assert (store.extractions_of("ana"), store.extractions_of("ben")) == ({new: ANALYSIS.extraction}, {})

    def test_keeps_each_users_summaries_latest_first(self, store):
        first, second = (Summary(id, "llm", frozenset("ab"), "Title", "Text") for id in ("c1", "c2"))
        put(store, stored("a"))
        for summary in (replace(second, text="Old"), first, second):
            store.save_summary("ana", summary, store.version("ana"))
        assert (store.summaries("ana"), store.summaries("ben")) == ([second, first], [])

    def test_keeps_name_vectors_by_user_and_embedder(self, store):
        put(store, stored("a"))
        store.save_name_vectors("ana", "old", {"tea": np.ones(2)}, store.version("ana"))
        store.save_name_vectors("ana", "new", {"tea": np.array([0.5, -1, 0])}, store.version("ana"))
        assert store.name_vectors("ana", "new")["tea"].tolist() == [0.5, -1, 0]
        assert store.name_vectors("ana", "old") == store.name_vectors("ben", "new") == {}
        assert list(store.name_vectors("ana", "new", ["tea", "ale"])) == ["tea"]
        assert store.name_vectors("ana", "new", []) == {}

    def test_another_handle_sees_each_write(self, store, second):
        store.set_identity(IDENTITY)
        put(store, stored("a"))
        assert (second.identity(), ids(second.events("ana"))) == (IDENTITY, ["a"])
        assert second.version("ana") == store.version("ana")

    def test_concurrent_writes_all_land(self, store, second):
        def write(number):
            while not put((store, second)[number % 2], stored(f"e{number}")):
                pass

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(write, range(40)))
        assert ids(store.events("ana")) == [f"e{number}" for number in range(40)]

    def test_a_closed_store_says_so(self, store):
        store.close()
        with pytest.raises(StoreError, match="closed"):
            store.users()
