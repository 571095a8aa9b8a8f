"""Showing results in a notebook or a terminal. A user's text never becomes markup or control codes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from html import escape
from io import StringIO
from typing import Any, NamedTuple

MAX_CELL_ITEMS = 4
MAX_CELL_CHARACTERS = 300
PLAIN_WIDTH = 110
MAX_UNWRAPPED_CHARACTERS = 20

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Block(NamedTuple):
    """A title, a text and a table, each of which may be empty. So may the name of a column."""

    title: str = ""
    text: str = ""
    header: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()


class Renderable:
    """Gives a class its renderings, for Jupyter, IPython and `rich.print`."""

    __slots__ = ()

    def __init_subclass__(cls) -> None:
        # IPython prefers a class's own `__repr__` to a `_repr_pretty_` that it inherits.
        cls._repr_pretty_ = Renderable._repr_pretty_  # type: ignore[method-assign]

    def _blocks(self) -> Iterable[Block]:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        # The classes keep MathJax from reading two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(map(_html, self._blocks()))}</div>'

    def __rich__(self) -> Any:
        return renderable(self._blocks())

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(plain_text(self._blocks()))


def table(columns: Mapping[str, Iterable[object]], title: str = "") -> Block:
    """A table of the columns that are not empty."""
    cells = {name: list(map(cell_text, values)) for name, values in columns.items()}
    filled = {name: column for name, column in cells.items() if any(column)}
    return Block(title, "", list(filled), list(zip(*filled.values(), strict=True)))


def columns_of(records: Sequence[object], names: Iterable[str]) -> dict[str, list[Any]]:
    return {name: [getattr(record, name) for record in records] for name in names}


def cell_text(value: object) -> str:
    """A field's value, short enough for a table."""
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case datetime():
            return f"{value:%Y-%m-%d}"
        case float():
            return f"{value:.2f}"
        case tuple() if len(value) > MAX_CELL_ITEMS:
            return f"{cell_text(value[:MAX_CELL_ITEMS])} and {len(value) - MAX_CELL_ITEMS:,} more"
        case tuple():
            return ", ".join(map(cell_text, value))
        case dict():
            return ", ".join(f"{key}: {cell_text(item)}" for key, item in value.items())
    text = str(value)
    return text if len(text) <= MAX_CELL_CHARACTERS else text[:MAX_CELL_CHARACTERS] + "…"


def printable(text: str) -> str:
    return _CONTROL.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))


def renderable(blocks: Iterable[Block]) -> Any:
    from rich import box
    from rich.console import Group
    from rich.table import Column, Table
    from rich.text import Text

    parts: list[Any] = []
    for title, text, header, rows in blocks:
        parts += [""] * bool(parts and title)
        parts += [Text(printable(line), style) for line, style in ((title, "bold"), (text, "")) if line]
        if rows:
            columns = (Column(name, overflow="fold") for name in header)
            grid = Table(
                *columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(header)
            )
            for row in rows:
                grid.add_row(*(Text(printable(cell)) for cell in row))
            parts.append(grid)
    return Group(*parts)


def plain_text(blocks: Iterable[Block]) -> str:
    from rich.console import Console

    file = StringIO()
    Console(file=file, width=PLAIN_WIDTH, color_system=None, force_jupyter=False).print(renderable(blocks))
    return "\n".join(line.rstrip() for line in file.getvalue().splitlines())


def _html(block: Block) -> str:
    title, text, header, rows = block
    lines = [_html_row("th", header)] * any(header) + [_html_row("td", row) for row in rows]
    parts = (
        title and f"<p><b>{escape(title)}</b></p>",
        text and f'<p style="white-space:pre-wrap">{escape(text)}</p>',
        rows and f"<table>{''.join(lines)}</table>",
    )
    return "".join(part for part in parts if isinstance(part, str))


def _html_row(tag: str, cells: Iterable[str]) -> str:
    row = "".join(f'<{tag} style="{_style(cell)}">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{row}</tr>"


def _style(cell: str) -> str:
    """A short cell is not wrapped, since a browser would break an id or a date at its hyphens."""
    wrapping = "nowrap" if len(cell) <= MAX_UNWRAPPED_CHARACTERS else "pre-line"
    return f"text-align:left;vertical-align:top;white-space:{wrapping}"
