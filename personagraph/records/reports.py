"""What an import did, or would do."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass, field, fields
from datetime import datetime

from personagraph.records.collection import Records
from personagraph.records.display import cell_text, printable
from personagraph.records.events import Event
from personagraph.records.results import Usage

MAX_USERS_SHOWN = 10
MAX_PROBLEMS_SHOWN = 10


@dataclass(frozen=True, slots=True)
class IngestReport:
    """What an import did. Every row is in one of the counts.

    Attributes:
        problems: What was wrong with the skipped rows, and with any LLM's replies.
        usage: The calls that LLM extractors made.
        notes: How the source was read.
    """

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
        lines = [f"{counts}, {self.skipped:,} skipped", *spent, *self.notes, *self.problems]
        return printable("\n".join(lines))


@dataclass(frozen=True, slots=True)
class Preview:
    """What an import would do. `users` maps each user to their count of rows, and `events` are the first."""

    notes: tuple[str, ...]
    users: Mapping[str, int]
    events: Records[Event]
    skipped: int
    problems: tuple[str, ...]

    def __str__(self) -> str:
        users = [f"{user} ({count:,})" for user, count in list(self.users.items())[:MAX_USERS_SHOWN]]
        lines = [
            *self.notes,
            f"Events: {sum(self.users.values()):,}, and {self.skipped:,} skipped.",
            f"Users: {len(self.users):,}. {', '.join(users)}{', …' * (len(self.users) > len(users))}",
            *map(_event_line, self.events),
            *self.problems[:MAX_PROBLEMS_SHOWN],
        ]
        return printable("\n".join(lines))


def _event_line(event: Event) -> str:
    values = ((each.name, getattr(event, each.name)) for each in fields(event))
    shown = (
        (name, f"{v:%Y-%m-%d %H:%M:%S}" if isinstance(v, datetime) else cell_text(v)) for name, v in values
    )
    return "- " + " | ".join(f"{name}: {' '.join(text.split())[:80]}" for name, text in shown if text)
