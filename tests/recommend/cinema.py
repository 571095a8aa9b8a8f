"""A small made-up store of films and their fans, for the tests of recommendation and of cohorts."""

import pytest

from tests.helpers import day

FILMS = {
    "space": ["Orbit", "Starfall", "Red Planet", "Comet Riders"],
    "romance": ["Letters", "First Dance", "Paris Rain", "Two Hearts"],
}


@pytest.fixture
def cinema(graph):
    return fill_cinema(graph)


def fill_cinema(graph):
    """Six fans of each genre, who love its films and dislike one of the other's. Nobody has seen "new"."""
    films = [(genre, n, title) for genre, titles in FILMS.items() for n, title in enumerate(titles)]
    graph.add_documents({"id": f"{genre}{n}", "title": title, "tags": [genre]} for genre, n, title in films)
    graph.add_documents([{"id": "new", "title": "Moon Base", "tags": ["space"]}])
    graph.ingest(
        {
            "user": f"{taste}-fan{fan}",
            "item": f"{genre}{n}",
            "value": 5 if genre == taste else 1,
            "time": day(n),
        }
        for taste in FILMS
        for fan in range(6)
        for genre, n, _ in films
        if genre == taste or n == 0
    )
    return graph


def bought(item, users, **fields):
    return [{"user": f"u{n}", "kind": "purchase", "item": item, **fields} for n in users]
