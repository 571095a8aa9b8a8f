"""How a user writes."""

from statistics import fmean, median

import regex

from personagraph.graphrag.retriever import Retrieval
from personagraph.text.prose import listed, shortened

EXAMPLES = 3
EXAMPLE_CHARACTERS = 200
LATEST_TEXTS = 200
# A trait is a habit if this share of the texts has it.
HABIT = 0.3
TRAITS = {
    "starts in lower case": r"^\p{Ll}",
    "leaves off the full stop": r"[\p{L}\p{N}]$",
    "exclaims": r"!",
    "uses emoji": r"\p{Extended_Pictographic}",
    "uses contractions": r"\w['’](t|m|re|ve|ll|d)\b",
    "uses lists": r"(?m)^\s*([-*•]|\d+\.) ",
}


def style_lines(found: Retrieval) -> list[str]:
    """A description, and the user's own texts that are closest to the question."""
    graph = found.graph
    texts = {
        row: entry.event.text.strip()
        for row, entry in enumerate(graph.history)
        if entry.event.role == "user"
        and entry.event.kind in ("message", "note", "rating")
        and entry.event.text
    }
    latest = list(texts.values())[-LATEST_TEXTS:]
    if not latest:
        return []
    habits = [
        name for name, sign in TRAITS.items() if fmean(bool(regex.search(sign, t)) for t in latest) >= HABIT
    ]
    length = f"writes about {round(median(len(text.split()) for text in latest))} words at a time"
    closest = sorted(texts.keys() - graph.outdated.keys(), key=lambda row: (-found.similarity[row], row))
    examples = (f"example: {shortened(texts[row], EXAMPLE_CHARACTERS)}" for row in closest[:EXAMPLES])
    return [listed([length, *habits]), *examples]
