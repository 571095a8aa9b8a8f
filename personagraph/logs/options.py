"""What a caller can say about how a source is to be read."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from personagraph.logs.columns import Columns, Shape
from personagraph.logs.exports import FORMATS, whatsapp
from personagraph.logs.formats import LogFormat
from personagraph.logs.tables import READERS
from personagraph.logs.times import DateOrder
from personagraph.records import PersonaGraphError

OnError = Literal["raise", "skip"]


@dataclass(frozen=True, kw_only=True)
class Options:
    shape: Shape = "event"
    user: str | None = None
    format: str | LogFormat | None = None
    columns: Mapping[str, str] | None = None
    speaker: str | None = None
    date_order: DateOrder | None = None
    encoding: str | None = None
    on_error: OnError = "raise"
    registered: Sequence[LogFormat] = ()

    def __post_init__(self) -> None:
        if self.format is not None and not (self.export or self.container):
            names = ", ".join([*READERS, *self.exports, whatsapp.NAME])
            raise PersonaGraphError(f"Unknown format {self.format!r}. Use one of {names}.")
        if self.date_order not in (None, *get_args(DateOrder)):
            raise PersonaGraphError(f'date_order is "dmy", "mdy" or "ymd", not {self.date_order!r}.')
        if self.on_error not in get_args(OnError):
            raise PersonaGraphError(f'on_error is "raise" or "skip", not {self.on_error!r}.')
        if not isinstance(self.columns, Mapping | None):
            raise PersonaGraphError('columns maps each field to its column: {"user": "customer"}.')
        try:
            "".encode(codecs.lookup(self.encoding or "utf-8").name)
        except (LookupError, TypeError):
            raise PersonaGraphError(f"There is no encoding {self.encoding!r}.") from None

    @cached_property
    def exports(self) -> dict[str, LogFormat]:
        """The caller's own come first, and replace ours of the same name."""
        own = {format.name: format for format in self.registered}
        return own | {f.name: f for f in FORMATS if f.name not in own} if self.shape == "event" else {}

    @property
    def export(self) -> LogFormat | None:
        """The one that was asked for."""
        return self.format if isinstance(self.format, LogFormat) else self.exports.get(str(self.format))

    @property
    def container(self) -> str | None:
        """The kind of file that was asked for."""
        name = str(self.format).lower().lstrip(".")
        return name if name in (*READERS, whatsapp.NAME) and not self.export else None

    @cached_property
    def renamer(self) -> Columns:
        return Columns(self.shape, self.columns or {})
