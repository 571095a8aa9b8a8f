"""What every store must do. A store's tests inherit this class and supply `location`."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from personagraph.records import Claim, Document, Event, Extraction, Mention, PersonaGraphError, Signal
from personagraph.records.stored import (
    Analysis,
    CacheKey,
    Identity,
    Partition,
    StoredDocument,
    StoredEvent,
    Summary,
)
from personagraph.stores import Change, Erasure, open_store
from tests.helpers import day

IDENTITY = Identity("an-embedder", "an-extractor")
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
        assert (store.identity(), store.users(), store.events("ana"), store.document_ids()) == (
            None,
            [],
            [],
            [],
        )
        assert (store.partition("ana"), store.last_position("ana"), store.topic_shares(["tea"])) == (
            None,
            0,
            {},
        )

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
        assert store.tally().written == 3

    def test_a_removed_document_leaves_its_id_until_it_is_put_again(self, store):
        document = StoredDocument(Document(id="d", tags=("jazz",)), ANALYSIS)
        store.put_documents([document])
        before = store.tally().shared
        store.remove_documents(["d"])
        assert (store.document_ids(), store.removed_documents()) == ([], {"d"})
        assert store.topic_shares(["jazz"]) == {}
        assert store.tally().shared == store.version("ana").shared != before
        store.put_documents([document])
        assert (store.document_ids(), store.removed_documents()) == (["d"], set())

    def test_keeps_the_latest_model_of_a_name(self, store):
        assert store.model("choices") is None
        for model in (b"old", b"\0new"):
            store.save_model("choices", model, 0)
        assert store.model("choices") == b"\0new"

    def test_an_erasure_takes_derived_work_along_and_bars_work_from_before_it(self, store):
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
        assert (list(store.extractions_of("ana")), store.tally().erased) == (keys[1:], 1)
        saved = store.summaries("ana"), store.name_vectors("ana", "model"), store.partition("ana")
        assert not any((*saved, store.model("choices")))

    def test_a_user_with_only_tombstones_is_hidden_until_erased(self, store):
        put(store, stored("a"))
        put(store, stored("a", user="ben"))
        store.commit([Change("ana", store.version("ana"), [], Erasure(["a"], b"marks"))])
        assert (store.users(), store.users(emptied=True)) == (["ben"], ["ana", "ben"])
        assert (store.erase_user("ana"), store.erase_user("ben"), store.erase_user("cy")) == (0, 1, 0)
        store.scrub(1)
        assert (store.users(emptied=True), store.tombstones("ana"), store.faults()) == ([], b"", [])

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

    def test_saves_only_a_partition_that_is_up_to_date(self, store):
        put(store, stored("a"))
        partition = Partition(store.version("ana"), {"a": (0, 1)}, ("Tea",), ("Likes tea.",))
        store.save_partition("ana", partition)
        put(store, stored("b"))
        store.save_partition("ana", replace(partition, paths={"a": (5, 5)}))
        assert store.partition("ana") == partition

    def test_keeps_each_events_latest_paid_extraction(self, store):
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
        with pytest.raises(PersonaGraphError, match="closed"):
            store.users()
