"""Validating a source's rows, and counting those that give no record."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import TypeVar

from personagraph.logs.options import Options
from personagraph.logs.rows import BadRowError, Row
from personagraph.logs.sources import LogSource, Reader

T = TypeVar("T")

MOST_PROBLEMS = 1000
MOST_REASONS = 50


class Checker:
    def __init__(self, options: Options) -> None:
        self.options = options
        self._reader = Reader(options)
        self._bad = 0
        self._problems: list[str] = []
        self._omitted = Counter[str]()

    def records(self, source: LogSource, read: Callable[[Row], T]) -> Iterator[tuple[int, Row, T]]:
        """Each valid record, with its file's number and its row."""
        for number, rows in enumerate(self._reader.files(source)):
            for row in rows:
                if row.omitted:
                    self.omit(row.omitted)
                    continue
                try:
                    yield number, row, read(row)
                except BadRowError as error:
                    if self.options.on_error == "raise":
                        raise
                    self.skip(str(error))

    def skip(self, problem: str) -> None:
        self._bad += 1
        if len(self._problems) < MOST_PROBLEMS:
            self._problems.append(problem)

    def omit(self, reason: str, count: int = 1) -> None:
        is_listed = reason in self._omitted or len(self._omitted) < MOST_REASONS
        self._omitted[reason if is_listed else "for other reasons"] += count

    @property
    def skipped(self) -> int:
        return self._bad + self._omitted.total()

    @property
    def problems(self) -> tuple[str, ...]:
        unlisted = self._bad - len(self._problems)
        return *self._problems, *([f"… and {unlisted:,} more."] if unlisted else [])

    @property
    def notes(self) -> tuple[str, ...]:
        return *self._reader.notes, *(f"Skipped {n:,}: {reason}." for reason, n in self._omitted.items() if n)
