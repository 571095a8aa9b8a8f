import json
import pickle
import re

import pytest
from IPython.lib.pretty import pretty
from rich.console import Console

pytestmark = pytest.mark.real_models

QUESTION = "What should I cook for dinner tonight?"


def shown(user, question):
    answer = user.ask(question, agents=True)
    return {
        "user": user,
        "profile": user.profile(),
        "community": user.communities()[0],
        "context": user.context(question),
        "answer": answer,
        "trace": answer.trace,
        "events": user.events(),
    }


def in_a_terminal(result):
    console = Console(width=400, color_system=None)
    with console.capture() as capture:
        console.print(result)
    return capture.get()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("user", "Must avoid"),
        ("profile", "peanuts"),
        ("community", "Entities"),
        ("context", "peanuts"),
        ("answer", "Sources"),
        ("trace", "agent"),
        ("events", "ana-1"),
    ],
)
def test_a_result_is_a_table_in_a_notebook_and_in_a_terminal(ana, name, expected):
    result = shown(ana, QUESTION)[name]
    assert re.search(rf"<(td|th|b)[^>]*>{expected}", result._repr_html_())
    assert expected in in_a_terminal(result)
    assert pretty(result) != repr(result)


def test_a_contexts_tables_are_numbered_like_its_text(ana):
    context = ana.context(QUESTION)
    assert re.search(rf"\[{len(context.hits) + 1}\] +{context.documents[0].id} ", in_a_terminal(context))


def test_text_stays_text(mallory):
    for result in shown(mallory, "What about the script?").values():
        assert set(re.findall(r"</?(\w+)", result._repr_html_())) <= set("div p b table tr th td".split())
        assert "\x1b" not in in_a_terminal(result)
    assert "[bold red]" in in_a_terminal(mallory.events())


def test_a_collection_prints_as_a_table_and_says_what_it_leaves_out(ana, graph):
    lines = str(ana.events()).splitlines()
    assert lines[0].split()[:2] == ["id", "user"]
    assert lines[-1] == f"and {len(ana.events()) - 30} more"
    assert str(graph.user("nobody").events()) == "Nothing found."


def test_a_profile_is_still_text(ana):
    profile = ana.profile()
    assert json.loads(json.dumps(profile)) == pickle.loads(pickle.dumps(profile)) == f"{profile}"
