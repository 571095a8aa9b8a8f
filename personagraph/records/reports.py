"""What an import did, or would do."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field, fields
from datetime import datetime

from personagraph.records.collection import Records
from personagraph.records.display import cell_text
from personagraph.records.events import Event
from personagraph.records.results import Usage

SHOWN_USERS = 10
SHOWN_PROBLEMS = 10


@dataclass(frozen=True, slots=True)
class IngestReport:
    """Every row is in one of the counts. `notes` say how it was read, and `problems` what was bad."""

    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: int = 0
    problems: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)
    removed: int = 0
    notes: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        counts = f"{self.added:,} added, {self.updated:,} updated, {self.unchanged:,} unchanged"
        counts = f"{self.removed:,} removed" if self.removed else counts
        calls, sent, received = astuple(self.usage)
        spent = [f"LLM calls: {calls:,}, with {sent:,} tokens in and {received:,} out"] if calls else []
        return "\n".join([f"{counts}, {self.skipped:,} skipped", *spent, *self.notes, *self.problems])


@dataclass(frozen=True, slots=True)
class Preview:
    """`users` counts each one's rows, and `events` has the first few."""

    notes: tuple[str, ...]
    users: Mapping[str, int]
    events: Records[Event]
    skipped: int
    problems: tuple[str, ...]

    def __str__(self) -> str:
        users = [f"{user} ({count:,})" for user, count in list(self.users.items())[:SHOWN_USERS]]
        return "\n".join(
            [
                *self.notes,
                f"Events: {sum(self.users.values()):,}, and {self.skipped:,} skipped.",
                f"Users: {len(self.users):,}. {', '.join(users)}{', …' * (len(self.users) > len(users))}",
                *map(_event_line, self.events),
                *self.problems[:SHOWN_PROBLEMS],
            ]
        )


def _event_line(event: Event) -> str:
    values = ((each.name, getattr(event, each.name)) for each in fields(event))
    shown = (
        (name, f"{v:%Y-%m-%d %H:%M:%S}" if isinstance(v, datetime) else cell_text(v)) for name, v in values
    )
    return "- " + " | ".join(f"{name}: {' '.join(text.split())[:80]}" for name, text in shown if text)
