"""Reading the times of one file together, since one of them can settle what the others mean."""

import pickle
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from tempfile import TemporaryFile

from personagraph.logs.cells import is_empty
from personagraph.logs.rows import BadRowError, Row
from personagraph.logs.times import AMBIGUOUS, DateOrder, local_readings, to_time
from personagraph.records import PersonaGraphError

SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# From 1970 to 2100. As Unix times, these would all be on the first day of 1970.
SPREADSHEET_DAYS = range(25_569, 73_051)

_SMALL_NUMBER = re.compile(r"\d{1,5}([.,]\d+)?")


class Clock:
    """`notes` say what it settled."""

    def __init__(self, order: DateOrder | None) -> None:
        self.notes: list[str] = []
        self._order = order
        self._first_number: float | None = None

    def timed(self, rows: Iterable[Row]) -> Iterator[Row]:
        """From the first date that could be either, rows wait on disk for one that tells the order."""
        remaining = iter(rows)
        for row in remaining:
            if self._order or not self._is_open(row):
                yield self._read(row)
                continue
            with TemporaryFile() as waiting:
                held = 0
                for later in remaining:
                    pickle.dump(later, waiting)
                    held += 1
                    if not self._is_open(later) and self._order:
                        break
                if not self._order:
                    cause = f"{row.cells['time']!r}, like every date there, {AMBIGUOUS}"
                    raise PersonaGraphError(str(BadRowError(row, cause, "time")))
                waiting.seek(0)
                yield self._read(row)
                yield from (self._read(pickle.load(waiting)) for _ in range(held))

    def _is_open(self, row: Row) -> bool:
        """Whether its date has two meanings. One that has a single order settles that."""
        value = row.cells.get("time")
        if not (isinstance(value, str) and (readings := local_readings(value))):
            return False
        if len(readings) == 1 and "ymd" not in readings:
            (self._order,) = readings
            self.notes.append(
                f"dates are {'day' if self._order == 'dmy' else 'month'} first, as {value} shows"
            )
        return len(set(readings.values())) > 1

    def _read(self, row: Row) -> Row:
        value = row.cells.get("time")
        if is_empty(value):
            return row
        try:
            return Row(row.where, {**row.cells, "time": self._time(value)}, row.fault, row.omitted)
        except ValueError:
            if not (self._order and isinstance(value, str) and local_readings(value)):
                return row
        cause = f"{value!r} is not in the order {self._order} of the other dates. Write them all alike."
        return row._replace(fault=f"field 'time': {cause}")

    def _time(self, value: object) -> datetime:
        if not isinstance(value, str | int | float) or not _SMALL_NUMBER.fullmatch(
            text := str(value).strip()
        ):
            return to_time(value, self._order)
        number = float(text.replace(",", "."))
        if self._first_number is None:
            self._first_number = number
            self.notes += ["times are a spreadsheet's day numbers"] * (int(number) in SPREADSHEET_DAYS)
        if int(self._first_number) in SPREADSHEET_DAYS:
            return SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
        return to_time(number if self._first_number < 1000 else value)
