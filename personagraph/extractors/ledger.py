"""What LLMs spent and could not do, kept for the import's report or the answer that called them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

from personagraph.records import Answer, Usage


@dataclass(frozen=True)
class Ledger:
    spent: list[Usage] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def charged_to(self, answer: Answer) -> Answer:
        warned = (*answer.warnings, *dict.fromkeys(self.problems))
        return replace(answer, usage=sum(self.spent, answer.usage), warnings=warned)


_current: ContextVar[Ledger | None] = ContextVar("ledger", default=None)


@contextmanager
def open_ledger() -> Iterator[Ledger]:
    token = _current.set(ledger := Ledger())
    try:
        yield ledger
    finally:
        _current.reset(token)


def spend(usage: Usage) -> None:
    if ledger := _current.get():
        ledger.spent.append(usage)


def report(problem: str) -> None:
    """Where there is no report to carry it, a problem is a warning."""
    if ledger := _current.get():
        ledger.problems.append(problem)
    else:
        warnings.warn(problem, stacklevel=2)


def take_over(other: Ledger) -> None:
    """From a worker."""
    for usage in other.spent:
        spend(usage)
    for problem in other.problems:
        report(problem)
