"""Printing results."""

import json
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any

from rich.console import Console

from personagraph.records import Answer
from personagraph.records.display import cell_text, columns_of, printable, renderable, table
from personagraph.text.prose import shortened

SOURCE_CHARACTERS = 80


def show(result: object, as_json: bool) -> None:
    print(json.dumps(result, default=_plain, indent=2) if as_json else printable(str(result)))


def show_table(records: Sequence[object], columns: Sequence[str], as_json: bool) -> None:
    if as_json or not records:
        return show(records if as_json else "Nothing found.", as_json)
    return Console().print(renderable([table(columns_of(records, columns))]))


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
