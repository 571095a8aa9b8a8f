"""What is known across users. It names them, so it is for the operator and never for a prompt."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SimilarUser:
    """`score` is a cosine. `shared` names the items and topics that count most in it."""

    id: str
    score: float
    shared: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Cohort:
    """Users with like interests. Each topic and item has at least five of them behind it."""

    id: str
    title: str
    summary: str
    topics: tuple[str, ...]
    items: tuple[str, ...]
    users: tuple[str, ...]
