"""Everything that retrieval needs to know about one question."""

from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from personagraph.models import Embedder, embed
from personagraph.queries.intent import Intent, read_intent
from personagraph.records import PersonaGraphError
from personagraph.records.stored import Vectors
from personagraph.text.terms import terms

Mode = Literal["auto", "local", "flat"]


@dataclass(frozen=True, slots=True, eq=False)
class QueryPlan:
    text: str
    terms: tuple[str, ...]
    vector: Vectors
    intent: Intent
    mode: Mode


def plan_query(query: str, mode: Mode, embedder: Embedder) -> QueryPlan:
    if not isinstance(query, str):
        raise PersonaGraphError(f"A query is text, not a {type(query).__name__}.")
    if mode not in get_args(Mode):
        raise PersonaGraphError(f"Unknown mode {mode!r}. Use one of {', '.join(get_args(Mode))}.")
    text = query.encode(errors="replace").decode()
    vector = embed(embedder, [text.strip() or "?"])[0]
    return QueryPlan(
        text, tuple(terms(text)), vector if text.strip() else np.zeros_like(vector), read_intent(text), mode
    )
