"""Printing results. A user's text never reaches the terminal as markup or control codes."""

import json
import re
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from personagraph.records import Answer
from personagraph.records.collection import cell_text
from personagraph.text.prose import shortened

SOURCE_CHARACTERS = 80

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))


def show(result: object, as_json: bool) -> None:
    print(json.dumps(result, default=_plain, indent=2) if as_json else printable(str(result)))


def show_table(records: Sequence[object], columns: Sequence[str], as_json: bool) -> None:
    if as_json or not records:
        return show(records if as_json else "Nothing found.", as_json)
    cells = {name: [cell_text(getattr(record, name)) for record in records] for name in columns}
    filled = {name: column for name, column in cells.items() if any(column)}
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in filled:
        table.add_column(name, overflow="fold")
    for row in zip(*filled.values(), strict=True):
        table.add_row(*(Text(printable(cell)) for cell in row))
    return Console().print(table)


def answer_text(answer: Answer) -> str:
    sources = (
        f"  [{number}] {hit.id} {cell_text(hit.time)} {shortened(hit.text, SOURCE_CHARACTERS)}"
        for number, hit in enumerate(answer.citations, start=1)
    )
    warnings = (f"Warning: {warning}" for warning in answer.warnings)
    return "\n".join([answer.text, *(["Sources:"] if answer.citations else []), *sources, *warnings])


def _plain(value: Any) -> object:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, datetime):
        return value.isoformat()
    raise TypeError(value)
