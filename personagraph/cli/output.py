"""Prints results on standard output, and warnings and errors on standard error."""

import json
import logging
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from datetime import datetime
from typing import Any

from personagraph.records import Answer, Hit
from personagraph.records.display import cell_text, columns_of, printable, renderable, table
from personagraph.text.formatting import shortened, with_inline_title

MAX_SOURCE_LENGTH = 80


def show(result: object, as_json: bool = False) -> None:
    print(json.dumps(result, default=_json_value, indent=2) if as_json else printable(str(result)))


def show_table(records: Sequence[object], columns: Sequence[str], as_json: bool) -> None:
    from rich.console import Console

    if as_json:
        show(records, as_json)
    elif records:
        Console().print(renderable([table(columns_of(records, columns))]))
    else:
        show("Nothing found.")


def answer_text(answer: Answer) -> str:
    """An answer, followed by its numbered sources and its warnings."""
    sources = (f"  [{number}] {_source(hit)}" for number, hit in enumerate(answer.citations, start=1))
    problems = (f"Warning: {warning}" for warning in answer.warnings)
    return "\n".join([answer.text, *(["Sources:"] if answer.citations else []), *sources, *problems])


def _source(hit: Hit) -> str:
    text = with_inline_title(hit.text) if hit.source == "document" else hit.text
    return " ".join(filter(None, [hit.id, cell_text(hit.time), shortened(text, MAX_SOURCE_LENGTH)]))


def print_problem(level: str, message: object) -> None:
    print(printable(f"{level}: {message}"), file=sys.stderr)


@contextmanager
def warnings_on_stderr() -> Iterator[None]:
    """Prints Python's warnings and the library's logged ones as "Warning: ...", with no traceback."""
    logger, handler = logging.getLogger("personagraph"), _ProblemHandler(logging.WARNING)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print_problem("Warning", message)
            yield
    finally:
        logger.removeHandler(handler)


class _ProblemHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print_problem(record.levelname.capitalize(), record.getMessage())


def _json_value(value: Any) -> object:
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, datetime):
        return value.isoformat()
    raise TypeError(value)
