import json

import pytest

from personagraph import PersonaGraphError
from tests.helpers import assistant, day, snapshot

pytestmark = pytest.mark.real_models("nlp", "reader")

LOG = [
    {"text": "No time, and first."},
    {
        "text": "  I love tea.\r\n寿司 ",
        "metadata": {"id": 1, "deep": {"x": [None]}},
        "speaker": "bot",
        "role": "user",
    },
    {**assistant("Any ingredients you dislike?"), "time": day(1)},
    *({"text": text, "time": day(1)} for text in ("Olives.", "Also", "these", "keep", "their order.")),
    {"item": "7", "value": 9, "scale": [1, 10], "tags": ["a,b"], "time": day(2)},
]


@pytest.mark.parametrize("name", ["ana.json", "ana.jsonl"])
def test_an_export_reads_back_to_the_same_graph(open_graph, tmp_path, name):
    first, second = open_graph(), open_graph()
    first.ingest(LOG, user="ana")
    first.user("ana").correct("jazz", "like")
    first.user("ben").add("Not hers.")
    first.user("ana").export(path := tmp_path / name)
    report = second.ingest(path)
    assert (report.added, report.skipped, second.users()) == (len(LOG) + 1, 0, ["ana"])
    assert snapshot(second.user("ana")) == snapshot(first.user("ana"))
    assert first.ingest(path).unchanged == len(LOG) + 1
    assert json.loads(path.read_text())["preferences"][0]["target"] == "jazz"
    assert path.stat().st_mode & 0o077 == 0


def test_an_empty_user_exports_and_another_suffix_is_refused(graph, tmp_path):
    graph.user("ana").export(tmp_path / "ana.json")
    assert graph.ingest(tmp_path / "ana.json").added == 0
    with pytest.raises(PersonaGraphError, match=r"ends in \.json, \.graphml or \.csv"):
        graph.user("ana").export(tmp_path / "ana.db")
