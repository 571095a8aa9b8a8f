import pytest

from personagraph import Completion, Settings
from tests.helpers import assistant, ids, office_talk


@pytest.mark.parametrize(
    ("query", "as_of", "expected"),
    [
        ("Where did we eat in May 2023?", None, "m1"),
        ("Where did we eat in February?", None, "m0"),
        ("Where did we eat last spring?", "2023-12-01", "m1"),
        ("Where did we eat last month?", "2023-10-20", "m2"),
    ],
)
@pytest.mark.real_models("embedder")
def test_a_time_range_picks_among_like_events(user_who_said, query, as_of, expected):
    meals = {"2023-02-10": "diner", "2023-05-10": "bistro", "2023-09-10": "pizzeria", "2023-11-10": "canteen"}
    turns = [{"text": f"We ate at the {place}.", "time": time} for time, place in meals.items()]
    work = [{**turn, "time": "2023-01-01"} for turn in office_talk(20)]
    assert user_who_said(*turns, *work).search(query, as_of=as_of)[0].id == expected


@pytest.mark.parametrize(("who", "expected"), [("does Bo", "m1"), ("does Cy Young", "m2"), ("do I", "m0")])
@pytest.mark.real_models("embedder")
def test_a_name_or_i_picks_the_speaker(user_who_said, who, expected):
    speakers = [("Ana", "user", "cello"), ("Bo", "other", "flute"), ("Cy Young", "other", "harp")]
    turns = [
        {"text": f"I play the {what}.", "speaker": name, "role": role, "session": name}
        for name, role, what in speakers
    ]
    assert user_who_said(*turns, *office_talk(20)).search(f"Which instrument {who} play?")[0].id == expected


@pytest.mark.parametrize(("name", "expected"), [("Maria", "m0"), ("Laura", "m1")])
@pytest.mark.real_models
def test_a_follow_up_is_completed_from_the_session(user_who_said, name, expected):
    told = [
        {"text": "Maria's sister lives in Quito.", "session": "a"},
        {"text": "Laura's sister lives in Perth.", "session": "b"},
    ]
    user = user_who_said(*told, *office_talk(20), f"Where does {name} live?", assistant("In the north."))
    assert [id for id in ids(user.search("and her sister?")) if id in ("m0", "m1")][:1] == [expected]


@pytest.mark.real_models("embedder")
def test_an_llm_can_rewrite_a_query_in_the_users_style(user_who_said):
    class Rewriter:
        def complete(self, messages, max_tokens):
            self.shown = messages[1]["content"]
            return Completion("The sourdough rose overnight.\nBaked a loaf of bread.")

    llm, turns = Rewriter(), [*office_talk(20), "Sourdough loaf came out well."]
    assert user_who_said(*turns).search("my latest project")[0].id != "m20"
    assert (
        user_who_said(*turns, llm=llm, settings=Settings(rewrite_queries=True))
        .search("my latest project")[0]
        .id
        == "m20"
    )
    assert "Sourdough loaf came out well." in llm.shown
