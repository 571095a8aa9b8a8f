"""The row that every reader yields, and the error for a bad one."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from personagraph.records import InputError

# The key of a row's columns that map to no field. They are nested because one may have a field's name.
EXTRA_COLUMNS = ""
# In personagraph's own export, marks an event that is ordered by its position among those with the same time.
IN_SEQUENCE = "@in_sequence"
# There too, an event's `utc_offset`. A log's own column of that name could be in any unit, so it is metadata.
UTC_OFFSET = "@utc_offset"


class Row(NamedTuple):
    """One record as it was read, before validation."""

    where: str  # its location, for messages: "log.csv, line 14"
    cells: Mapping[str, Any]
    fault: str | None = None  # why it could not be parsed
    omitted: str | None = None  # why it is left out on purpose
    former: Mapping[str, Any] | None = (
        None  # the cells that store format 1 read otherwise, which its id rests on
    )


class BadRowError(InputError):
    """One row is invalid. The rows around it may be fine, so `on_error="skip"` can skip it."""

    def __init__(self, row: Row, cause: str, field: str | None = None) -> None:
        super().__init__(f"{row.where}, field {field!r}: {cause}" if field else f"{row.where}: {cause}")

    def __reduce__(self) -> tuple[type[InputError], tuple[object, ...]]:
        return InputError, self.args
