"""After any run of adds, replacements, corrections, forgets and reopenings, a fresh build agrees."""

from functools import cache
from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from personagraph import PersonaGraph, check_store
from tests.helpers import assistant, day, snapshot

TEXTS = ["I love sushi.", "I can't stand sushi.", "Olives.", "I live in Leeds.", "I moved to Porto."]
TURNS = st.sampled_from(
    [
        *({"text": text} for text in TEXTS),
        assistant("Any ingredients you dislike?"),
        {"item": "lamp", "value": 5, "tags": ["light"]},
        {"item": "lamp", "value": 1},
    ]
)
USERS, IDS = st.sampled_from(["ana", "ben"]), st.sampled_from("abcde")


class Machine(RuleBasedStateMachine):
    def __init__(self, path, models, fresh_snapshot):
        super().__init__()
        self.path, self.models, self.fresh_snapshot = path, models, fresh_snapshot
        self.numbers = count()
        self.graph = PersonaGraph(self.path, **self.models)
        self.log = {}

    @rule(user=USERS, id=IDS, turn=TURNS, when=st.integers(0, 4), session=st.sampled_from([None, "s"]))
    def add_or_replace(self, user, id, turn, when, session):
        self.log[user, id] = self.graph.user(user).add(id=id, time=day(when), session=session, **turn)

    @rule(user=USERS, turn=TURNS)
    def add_latest(self, user, turn):
        number = next(self.numbers)
        self.log[user, f"n{number}"] = self.graph.user(user).add(
            id=f"n{number}", time=day(9 + number), **turn
        )

    @rule(user=USERS, id=IDS, polarity=st.sampled_from(["like", "dislike", None]))
    def correct(self, user, id, polarity):
        fields = {"id": f"c{id}", "time": day(5), "kind": "correction", "label": polarity}
        self.log[user, f"c{id}"] = self.graph.user(user).add("sushi", **fields)

    @rule(user=USERS, choice=st.integers(0, 9))
    def forget(self, user, choice):
        own = [id for owner, id in self.log if owner == user] or ["none"]
        self.graph.user(user).forget(event=own[choice % len(own)])
        self.log.pop((user, own[choice % len(own)]), None)

    @rule()
    def reopen(self):
        self.graph.close()
        self.graph = PersonaGraph(self.path, **self.models)

    @invariant()
    def agrees(self):
        assert self.graph.users() == sorted({user for user, _ in self.log})
        for user in ("ana", "ben"):
            events = tuple(event for event in self.log.values() if event.user == user)
            assert snapshot(self.graph.user(user)) == self.fresh_snapshot(user, events)

    def teardown(self):
        self.graph.close()
        assert check_store(self.path) == []


def test_a_store_agrees_with_a_fresh_build(cached_models, tmp_path):
    paths = (tmp_path / f"{number}.db" for number in count())

    @cache
    def fresh_snapshot(user, events):
        with PersonaGraph(":memory:", **cached_models) as fresh:
            fresh.ingest(events)
            return snapshot(fresh.user(user))

    seeded = {
        "derandomize": True,
        "database": None,
        "deadline": None,
        "suppress_health_check": list(HealthCheck),
    }
    run_state_machine_as_test(
        lambda: Machine(next(paths), cached_models, fresh_snapshot),
        settings=settings(max_examples=12, stateful_step_count=20, **seeded),
    )
