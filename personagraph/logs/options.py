"""The caller's options for reading a source."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from personagraph.logs.columns import ColumnMapper, RecordType
from personagraph.logs.exports import FORMATS, whatsapp
from personagraph.logs.formats import LogFormat
from personagraph.logs.readers import READERS
from personagraph.logs.timestamps import DateOrder
from personagraph.records import InputError
from personagraph.records.caching import cached_property

OnError = Literal["raise", "skip"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The reading arguments of one import, as `PersonaGraph.ingest` documents them."""

    record_type: RecordType = "event"
    user: str | None = None
    format: str | LogFormat | None = None
    columns: Mapping[str, str] | None = None
    kinds: Mapping[str, str] | None = None
    speaker: str | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    on_error: OnError = "raise"
    registered: Sequence[LogFormat] = ()

    def __post_init__(self) -> None:
        if self.format is not None and not (self.requested_format or self.requested_file_type):
            names = ", ".join([*READERS, *self.formats, whatsapp.NAME])
            raise InputError(f"Unknown format {self.format!r}. Use one of {names}.")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise InputError(f'date_order is "dmy", "mdy" or "ymd", not {self.date_order!r}.')
        if self.on_error not in get_args(OnError):
            raise InputError(f'on_error is "raise" or "skip", not {self.on_error!r}.')
        if not isinstance(self.columns, Mapping | None):
            raise InputError('columns maps each field to its column: {"user": "customer"}.')
        if not isinstance(self.kinds, Mapping | None):
            raise InputError('kinds maps each word of the log to a kind: {"rsvp": "click"}.')
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, TypeError):
            raise InputError(f"There is no encoding {self.encoding!r}.") from None

    @cached_property
    def formats(self) -> dict[str, LogFormat]:
        """The export formats by name. Registered ones come first, and replace built-in ones."""
        own = {format.name: format for format in self.registered}
        return own | {f.name: f for f in FORMATS if f.name not in own} if self.record_type == "event" else {}

    @property
    def requested_format(self) -> LogFormat | None:
        return self.format if isinstance(self.format, LogFormat) else self.formats.get(str(self.format))

    @property
    def requested_file_type(self) -> str | None:
        name = str(self.format).lower().lstrip(".")
        return name if name in (*READERS, whatsapp.NAME) and not self.requested_format else None

    @cached_property
    def column_mapper(self) -> ColumnMapper:
        return ColumnMapper(self.record_type, self.columns or {}, self.kinds)
