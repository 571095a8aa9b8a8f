import json

import pytest

from personagraph import InputError
from tests.helpers import Scripted, messages, tastes, triples

SAID = [
    "user works_at Google; user plans trip to Japan; likes jazz",
    "user has_brother Tomas; brother lives_in Oslo; user comes_from Cork",
    "user has_pet Rex; Rex is_a beagle; user did ran a marathon",
]


@pytest.fixture
def graph(open_graph):
    graph = open_graph(extractors=[Scripted()])
    graph.ingest(messages(*SAID))
    return graph


@pytest.fixture
def ana(graph):
    return graph.user("ana")


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ({"subject": "my brother"}, {"Tomas lives_in Oslo"}),
        ({"subject": "TOMAS", "relation": "lives_in"}, {"Tomas lives_in Oslo"}),
        ({"subject": "dog"}, {"Rex is_a beagle"}),
        ({"subject": "user", "relation": "lives_in"}, set()),
        ({"relation": "has_person"}, {"user has_brother Tomas"}),
        ({"value": "japan"}, {"user plans trip to Japan"}),
        ({"value": "pan"}, set()),
    ],
)
def test_a_pattern_selects_facts(ana, pattern, expected):
    assert triples(ana.facts(**pattern)) == expected


@pytest.mark.parametrize("relation", ["works_at", "plans", "has_brother", "lives_in", "did", "is_a"])
def test_a_retraction_ends_one_fact_keeps_the_messages_and_survives_a_rebuild(graph, ana, relation):
    before, (fact,) = triples(ana.facts()), ana.facts(relation=relation)
    event = ana.retract(fact.id)
    for _ in range(2):
        assert triples(ana.facts()) == before - triples([fact])
        assert [f.until for f in ana.facts(history=True) if f.id == fact.id] == [event.time]
        assert [each.text for each in ana.events()[:-1]] == SAID
        assert "Recent changes" not in ana.profile()
        graph.rebuild()


def test_a_retracted_preference_can_be_stated_anew(ana):
    ana.retract(ana.preferences()[0].id)
    assert (ana.preferences(), ana.facts(relation="likes", history=True)) == ([], [])
    ana.add("likes jazz")
    assert tastes(ana.preferences()) == {("like", "jazz")}


def test_a_corrected_preference_and_an_items_can_be_retracted(graph):
    bo = graph.user("bo")
    bo.correct("golf", "like")
    bo.add(kind="like", item="a", title="Dune")
    bo.add(kind="like", item="b", title="Alien")
    for preference in bo.preferences()[:2]:
        bo.retract(preference.id)
    assert len(bo.preferences()) == 1


def test_a_set_fact_outranks_what_was_read_and_goes_with_an_export(graph, open_graph, ana, tmp_path):
    ana.set_fact("works_at", "Stripe")
    ana.set_fact("comes_from", "Galway")
    ana.set_fact("lives_in", "Bergen", subject="brother")
    ana.set_fact("speaks", "Irish")
    ana.add("user works_at Acme ?0.65")
    ana.export(tmp_path / "ana.json")
    (other := open_graph(extractors=[Scripted()])).ingest(tmp_path / "ana.json")
    graph.rebuild()
    for user in (ana, other.user("ana")):
        found = [f for f in user.facts() if f.relation in ("works_at", "comes_from", "lives_in", "speaks")]
        expected = {
            "user works_at Stripe",
            "user comes_from Galway",
            "Tomas lives_in Bergen",
            "user speaks Irish",
        }
        assert triples(found) == expected


def test_a_correction_comes_after_an_event_from_the_future(ana):
    ana.add("user lives_in France", time="2099-01-01")
    ana.set_fact("lives_in", "Smallville")
    ana.set_fact("practises", "cello")
    assert "lives in Smallville" in ana.profile()
    assert "practises cello" in ana.profile()
    assert "France" not in str(ana.facts())


@pytest.mark.parametrize(
    ("about", "found"),
    [("my dog", ["m2", "m3"]), ("my mum", ["m4", "m5"]), ("hot dog", []), ("vegan", ["m4"])],
)
def test_forgetting_a_role_takes_its_holder_and_nobody_who_is_merely_alike(ana, about, found):
    for number, text in enumerate(
        ["Rex takes insulin", "user has_mother McKay; McKay is_a vegan", "McKay speaks Thai"], 3
    ):
        ana.add(text, id=f"m{number}")
    assert [event.id for event in ana.forget(about=about, dry_run=True)] == found


def test_forgetting_a_subject_takes_its_corrections_and_no_others(ana):
    kept, gone = ana.set_fact("speaks", "Irish"), ana.retract(ana.facts(value="Google")[0].id)
    assert [event.id for event in ana.forget(about="Google", dry_run=True)] == ["m0", gone.id]
    assert ana.forget(about="relation", dry_run=True) == []
    ana.forget(event=kept)
    assert ana.facts(relation="speaks", history=True) == []


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda ana: ana.retract("abc"), "has the id 'abc'"),
        (lambda ana: ana.retract(None), "id must be some text"),
        (lambda ana: ana.correct("Google", None), r"a fact: works at Google. End it with retract\('"),
        (lambda ana: ana.set_fact("work at", "Acme"), "no relation 'work at'. Use one of .*works_at"),
        (lambda ana: ana.set_fact("likes", "golf"), r"correct\(target"),
        (lambda ana: ana.set_fact("works_at", " "), "value must be some text"),
        (lambda ana: ana.about("Nobody"), "Nothing is known by the name 'Nobody'"),
        (lambda ana: ana.facts(topic="wizardry"), "no topic 'wizardry'.*health"),
        (
            lambda ana: ana.add("x", kind="correction", label="fact"),
            "needs a subject, a relation and a value",
        ),
    ],
)
def test_a_bad_call_names_its_cause_and_writes_nothing(ana, call, cause):
    with pytest.raises(InputError, match=cause):
        call(ana)
    assert len(ana.events()) == len(SAID)


def test_a_role_that_two_hold_is_refused_with_their_names(ana):
    ana.add("user has_brother Max")
    for call in (lambda: ana.about("brother"), lambda: ana.set_fact("speaks", "Thai", "brother")):
        with pytest.raises(InputError, match="may be Tomas or Max"):
            call()


def test_the_tools_query_and_correct(ana):
    def call(tool, **arguments):
        return json.loads(ana.tools().dispatch(tool, arguments))

    (fact,) = call("get_facts", subject="brother")
    assert fact["value"] == "Oslo"
    call("retract", id=fact["id"])
    call("set_fact", relation="works_at", value="Acme", subject="Tomas")
    assert [each["value"] for each in call("about", name="brother")["facts"]] == ["Tomas", "Acme"]
