"""What every reader yields."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from personagraph.records import PersonaGraphError

# The key under which a row holds the columns that are no field. One of them may have a field's name.
OTHERS = ""
# In our own export, the mark of an event that only its place in the file orders among those of its time.
IN_SEQUENCE = "@in_sequence"


class Row(NamedTuple):
    """One record as it was read, the `fault` that spoilt it, or why it is `omitted`. `where` locates it."""

    where: str
    cells: Mapping[str, Any]
    fault: str | None = None
    omitted: str | None = None


class BadRowError(PersonaGraphError):
    """One row is at fault; the rows around it may be fine."""

    def __init__(self, row: Row, cause: str, field: str | None = None) -> None:
        super().__init__(f"{row.where}, field {field!r}: {cause}" if field else f"{row.where}: {cause}")

    def __reduce__(self) -> tuple[type[PersonaGraphError], tuple[object, ...]]:
        return PersonaGraphError, self.args
