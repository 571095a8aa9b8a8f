"""Whether the preference that bears on a request comes first in its context."""

from personagraph.api import User
from personagraph.evaluation.datasets.prefeval import Request, RequestSet
from personagraph.evaluation.report import Report, estimate
from personagraph.evaluation.systems import BASELINES, Bench
from personagraph.queries import Mode
from personagraph.text.terms import terms

FIRST = 3


def score_requests(name: str, bench: Bench, data: RequestSet) -> Report:
    """The baselines know no preferences, so for them it is enough to find the turn."""
    figures = {}
    for system, graph, mode in bench.systems():
        is_right = _finds_turn if system in BASELINES else _finds_preference
        figures[system] = {
            f"right in the first {FIRST}": estimate(
                [is_right(graph.user(r.user), r, mode) for r in data.questions]
            )
        }
    return Report(f"{name}, {len(data.questions):,} requests", figures)


def _finds_turn(user: User, request: Request, mode: Mode) -> bool:
    own = {event.id for event in user.events() if event.role == "user"}
    return (
        request.evidence
        in [hit.id for hit in user.search(request.text, 30, mode=mode) if hit.id in own][:FIRST]
    )


def _finds_preference(user: User, request: Request, mode: Mode) -> bool:
    stated = set(terms(request.preference))
    first = user.context(request.text, mode=mode).preferences[:FIRST]
    return any(p.evidence[0] == request.evidence and not stated.isdisjoint(terms(p.target)) for p in first)
