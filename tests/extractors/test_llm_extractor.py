import json
import threading

import pytest

from personagraph import Extraction, InputError, ModelError, Signal, Usage
from personagraph.extractors.llm import extractor
from tests.helpers import assistant, messages, tastes
from tests.llm_server import failure, reply

GERMAN = "Ich mag keinen Fisch und wohne in Bonn."
FISH = {"target": "Fisch", "polarity": "dislike", "strength": 0.7, "constraint": False, "withdrawn": False}
BONN = {
    "subject": "user",
    "relation": "lives in",
    "value": "Bonn",
    "withdrawn": False,
    "quote": "wohne in Bonn",
}


def sent(request):
    return json.loads(request["messages"][1]["content"])


def extraction_json(request, quote="ich mag  keinen Fisch"):
    """Claims the same of every message, whether it supports that or not."""
    each = {"preferences": [{**FISH, "quote": quote}], "facts": [BONN]}
    return json.dumps({"messages": [{"number": message["number"], **each} for message in sent(request)]})


@pytest.fixture
def graph(open_graph, llm_server, tmp_path):
    llm_server.script = lambda request: reply(extraction_json(request))
    return open_graph(tmp_path / "users.db", extractors=["openai:some-model"])


@pytest.mark.real_models("nlp", "reader")
def test_it_adds_to_the_rules_in_one_call_and_reports_the_cost(graph, llm_server):
    report = graph.ingest(messages(GERMAN, assistant("Schade."), "I love jazz."))
    assert tastes(graph.user("ana").preferences()) == {("dislike", "Fisch"), ("like", "jazz")}
    assert [(f.relation, f.value, f.evidence) for f in graph.user("ana").facts()] == [
        ("lives_in", "Bonn", ("m0",))
    ]
    assert (report.usage, report.problems) == (Usage(1, 120, 15), ())
    (request,) = llm_server.requests
    assert [(m["before"], m["text"]) for m in sent(request)] == [("", GERMAN), ("Schade.", "I love jazz.")]
    assert request["response_format"]["json_schema"]["schema"]["additionalProperties"] is False


@pytest.mark.parametrize("quote", ["Ich hasse Fisch", "", " . "])
def test_a_claim_without_a_real_quote_is_dropped(graph, llm_server, quote):
    llm_server.script = lambda request: reply(extraction_json(request, quote))
    graph.ingest(messages(GERMAN))
    assert graph.user("ana").preferences() == []


def test_a_rerun_and_a_rebuild_pay_nothing(graph, open_graph, llm_server, tmp_path):
    graph.ingest(messages(GERMAN))
    again = open_graph(tmp_path / "users.db", llm="openai:some-model", extractors="llm")
    assert again.ingest(messages(GERMAN)).usage == Usage()
    again.rebuild()
    assert (len(llm_server.requests), tastes(again.user("ana").preferences())) == (1, {("dislike", "Fisch")})


def test_a_replaced_event_is_asked_about_again(graph):
    graph.ingest(messages(GERMAN))
    assert graph.ingest(messages("Guten Tag.")).usage.calls == 1
    assert graph.user("ana").preferences() == []


def test_json_in_a_code_fence_is_read(graph, llm_server):
    llm_server.script = lambda request: reply(f"Here you go:\n```json\n{extraction_json(request)}\n```")
    assert graph.ingest(messages(GERMAN)).problems == ()
    assert len(graph.user("ana").preferences()) == 1


def test_a_cut_off_reply_is_asked_again_in_smaller_calls(graph, llm_server):
    llm_server.script = lambda r: (
        reply(extraction_json(r)) if len(sent(r)) == 1 else reply(extraction_json(r)[:200], "length")
    )
    report = graph.ingest(messages(GERMAN, GERMAN + "!"))
    assert (report.usage.calls, report.problems) == (3, ())
    assert len(graph.user("ana").preferences()[0].evidence) == 2


@pytest.mark.parametrize(
    "text",
    ['{"messages": [{"number": 1,}]}', '{"messages": []}', "", "[{" * 500_000],
    ids=["broken", "missing", "empty", "endless"],
)
def test_an_unusable_reply_is_reported_and_retried_by_a_rebuild(graph, llm_server, text):
    working, llm_server.script = llm_server.script, reply(text)
    (problem,) = graph.ingest(messages(GERMAN)).problems
    assert "'m0' of 'ana'" in problem
    assert llm_server.requests[0]["max_tokens"] == extractor.REPLY_TOKENS
    with pytest.warns(UserWarning, match="not the JSON"):
        graph.user("ana").add("Hallo")
    llm_server.script = working
    graph.rebuild()
    assert len(graph.user("ana").preferences()) == 1


@pytest.mark.parametrize("status", [429, 503])
def test_after_an_outage_a_rerun_pays_only_for_the_rest(graph, llm_server, status):
    log = messages(*(f"Nachricht {number}" for number in range(48)))
    working = llm_server.script
    llm_server.script = lambda request: (
        failure(status) if "Nachricht 40" in str(request) else working(request)
    )
    with pytest.raises(ModelError, match=str(status)):
        graph.ingest(log)
    llm_server.script = working
    report = graph.ingest(log)
    assert (report.added, report.usage.calls) == (48, 1)


def test_calls_overlap_up_to_the_limit_and_never_mix_users(graph, llm_server):
    together, running, peaks = threading.Barrier(extractor.CONCURRENT_CALLS, timeout=30), [], []

    def script(request):
        running.append(1)
        peaks.append(len(running))
        together.wait()
        running.pop()
        return reply(extraction_json(request))

    llm_server.script = script
    graph.ingest(
        row for n in range(2 * extractor.CONCURRENT_CALLS) for row in messages(f"u{n}", f"u{n}", user=f"u{n}")
    )
    assert max(peaks) == extractor.CONCURRENT_CALLS
    assert all(len({message["text"] for message in sent(request)}) == 1 for request in llm_server.requests)


class Hearts:
    name = "hearts-1"

    def extract(self, turns):
        texts = (turn.event.text or "" for turn in turns)
        return [Extraction(signals=(Signal(t[2:], "like", t),) if t.startswith("♥ ") else ()) for t in texts]


@pytest.mark.real_models("nlp", "reader")
def test_users_can_plug_in_their_own_extractor(user_who_said):
    user = user_who_said("♥ otters", "I hate rain.", extractors=[Hearts()])
    assert tastes(user.preferences()) == {("like", "otters"), ("dislike", "rain")}


def test_an_extractor_that_breaks_its_contract_is_named(user_who_said):
    class Short(Hearts):
        def extract(self, turns):
            return []

    with pytest.raises(ModelError, match="'hearts-1' must give one Extraction for each turn"):
        user_who_said("hello", extractors=Short())


@pytest.mark.parametrize("choice", ["llm", ["spacy"], 5])
def test_a_bad_choice_is_named(open_graph, choice):
    with pytest.raises(InputError, match="extractors= takes"):
        open_graph(extractors=choice)
