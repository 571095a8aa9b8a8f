import csv
from collections import Counter

import igraph
import networkx
import pytest

from personagraph import PersonaGraphError

pytestmark = pytest.mark.real_models


def edges(network, relation):
    labels = dict(network.nodes(data="label"))
    return {(labels[a], labels[b]) for a, b, own in network.edges(data="relation") if own == relation}


def test_the_network_has_the_whole_graph(ana):
    network = ana.to_networkx()
    kinds = Counter(kind for _, kind in network.nodes(data="kind"))
    assert set(kinds) == {"user", "event", "session", "entity", "item", "category", "community"}
    assert (kinds["user"], kinds["event"]) == (1, len(ana.events()))
    assert ("ana", "peanuts") in edges(network, "dislikes")
    assert ("ana", "sushi") in edges(network, "liked") - edges(network, "likes")
    assert ("ana", "Porto") in edges(network, "lives_in")
    assert ("Tomas", "observatory") in edges(network, "works_at")
    assert {data["type"] for _, data in network.nodes(data=True) if data["label"] == "Tomas"} == {"person"}
    assert all(
        edges(network, name) for name in ("mentions", "next_turn", "in_session", "member_of", "related_to")
    )
    assert networkx.is_weakly_connected(network)


@pytest.mark.parametrize("who", ["ana", "mallory", "nobody"])
def test_graphml_opens_in_networkx_and_igraph(who, request, graph, tmp_path):
    user = graph.user(who) if who == "nobody" else request.getfixturevalue(who)
    user.export(path := tmp_path / "a.graphml")
    network, read = user.to_networkx(), networkx.read_graphml(path, force_multigraph=True)
    assert dict(read.nodes(data=True)) == dict(network.nodes(data=True))
    assert read.number_of_edges() == network.number_of_edges()
    for other in (igraph.Graph.Read_GraphML(str(path)), user.to_igraph()):
        assert other.vs["label"] == [label for _, label in network.nodes(data="label")]
        assert other.ecount() == network.number_of_edges()


def test_a_spreadsheet_finds_no_formula(graph, tmp_path):
    user, texts = graph.user("ana"), ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1", "\uff1d1"]
    for text in texts:
        user.add(text, value=-2, tags=[text])
    user.add('Süß, "so" = fine\nreally')
    user.export(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == [*(f"'{text}" for text in texts), 'Süß, "so" = fine\nreally']
    assert (rows[0]["value"], rows[0]["tags"]) == ("-2.0", '["=1+1"]')


def test_any_collection_is_written_as_csv(ana, tmp_path):
    ana.preferences().to_csv(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text("utf-8-sig").splitlines()[1].startswith('"peanuts","dislike",')


@pytest.mark.parametrize("name", ["a.graphml", "a.csv", "a.html"])
def test_a_missing_folder_is_named(ana, tmp_path, name):
    with pytest.raises(PersonaGraphError, match="cannot be written"):
        (ana.explore if name.endswith("html") else ana.export)(tmp_path / "absent" / name)


def test_the_page_does_not_overwrite_another_kind_of_file(ana, tmp_path):
    with pytest.raises(PersonaGraphError, match=r"ends in \.html"):
        ana.explore(tmp_path / "users.db")
