"""What extractors spent and could not do, kept for the report of the import that called them."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from personagraph.records import Usage


@dataclass(frozen=True)
class Ledger:
    spent: list[Usage] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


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
