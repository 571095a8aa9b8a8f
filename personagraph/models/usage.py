"""Counting LLM calls and tokens during one public call."""

import warnings
from dataclasses import dataclass, field, replace

from personagraph.records import Answer, Usage


@dataclass(frozen=True)
class UsageTracker:
    """The usage and the recoverable problems of LLM calls, for an `IngestReport` or an `Answer`.

    Threads may share one. A call that returns neither sets `warn`, so that each problem becomes a warning.
    """

    warn: bool = False
    problems: list[str] = field(default_factory=list)
    _calls: list[Usage] = field(default_factory=list)

    @property
    def total(self) -> Usage:
        return sum(self._calls, Usage())

    def add(self, usage: Usage) -> None:
        self._calls.append(usage)

    def report(self, problem: str) -> None:
        self.problems.append(problem)
        if self.warn:
            warnings.warn(problem, stacklevel=2)

    def added_to(self, answer: Answer) -> Answer:
        """The answer with this usage and these problems added to its own."""
        problems = dict.fromkeys(self.problems)
        return replace(answer, usage=answer.usage + self.total, warnings=(*answer.warnings, *problems))
