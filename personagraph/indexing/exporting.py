"""All that is held on one user, as one JSON object that `ingest` reads back."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from pydantic_core import to_json

from personagraph.graph import UserGraph
from personagraph.logs.rows import IN_SEQUENCE
from personagraph.stores import Store


def export_pieces(store: Store, user: str, graph: UserGraph, separator: bytes) -> Iterator[bytes]:
    """`separator` stands between records. Only the events are read back; the rest follows from them."""
    events = (
        {**asdict(e.event), **({IN_SEQUENCE: True} if e.stored.position else {})} for e in graph.history
    )
    sections: dict[str, Iterable[object]] = {
        "events": ({name: value for name, value in e.items() if value not in (None, (), {})} for e in events),
        "preferences": [*graph.preferences, *graph.preference_state.ended],
        "facts": [*graph.facts, *graph.fact_state.ended],
        "entities": graph.entity_records,
        "communities": [community for level in graph.levels for community in level.communities],
        "summaries": [
            {"community": s.community, "title": s.title, "text": s.text} for s in store.summaries(user)
        ],
    }
    yield b'{"exported_user": ' + to_json(user)
    for name, records in sections.items():
        yield b",%b%b: [" % (separator, to_json(name))
        yield from (b"," * bool(number) + separator + to_json(r) for number, r in enumerate(records))
        yield b"]"
    yield b"}\n"
