"""After any run of adds, replacements, corrections, forgets and reopenings, a fresh build agrees."""

from itertools import count

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from personagraph import PersonaGraph, check_store
from tests.helpers import assistant, day, snapshot

TURNS = st.sampled_from(
    [
        *(
            {"text": t}
            for t in (
                "I love sushi.",
                "I can't stand sushi.",
                "Olives.",
                "I live in Leeds.",
                "I moved to Porto.",
            )
        ),
        assistant("Any ingredients you dislike?"),
        {"item": "lamp", "value": 5, "tags": ["light"]},
        {"item": "lamp", "value": 1},
    ]
)
USERS, IDS = st.sampled_from(["ana", "ben"]), st.sampled_from("abcde")


def test_a_store_agrees_with_a_fresh_build(models, tmp_path):
    numbers = count()

    class Machine(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.path = tmp_path / f"{next(numbers)}.db"
            self.graph = PersonaGraph(self.path, **models)
            self.log = {}

        @rule(user=USERS, id=IDS, turn=TURNS, when=st.integers(0, 4), session=st.sampled_from([None, "s"]))
        def add_or_replace(self, user, id, turn, when, session):
            self.log[user, id] = self.graph.user(user).add(id=id, time=day(when), session=session, **turn)

        @rule(user=USERS, turn=TURNS)
        def add_latest(self, user, turn):
            number = next(numbers)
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
            self.graph = PersonaGraph(self.path, **models)

        @invariant()
        def agrees(self):
            with PersonaGraph(":memory:", **models) as fresh:
                fresh.ingest(self.log.values())
                assert self.graph.users() == fresh.users()
                assert all(snapshot(self.graph.user(u)) == snapshot(fresh.user(u)) for u in ("ana", "ben"))

        def teardown(self):
            self.graph.close()
            assert check_store(self.path) == []

    seeded = {
        "derandomize": True,
        "database": None,
        "deadline": None,
        "suppress_health_check": list(HealthCheck),
    }
    run_state_machine_as_test(Machine, settings=settings(max_examples=12, stateful_step_count=20, **seeded))
