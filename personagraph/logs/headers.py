"""A grid of cells as rows under a header, which a title may stand above."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeAlias

from personagraph.logs.cells import is_empty
from personagraph.logs.columns import column_key
from personagraph.logs.rows import Row
from personagraph.records import PersonaGraphError

Line: TypeAlias = tuple[str, Sequence[Any]]

SEARCHED_LINES = 20


def rows_under_header(lines: Iterator[Line], known: Collection[str]) -> Iterator[Row]:
    """Each line has its place and its cells. `known` has the keys of a header's likely names."""
    filled = ((where, _trimmed(cells)) for where, cells in lines if not all(map(is_empty, cells)))
    first = list(islice(filled, SEARCHED_LINES))
    if not first:
        return
    place = header_place([cells for _, cells in first], known)
    yield from (Row(where, {}, omitted="a line above the header") for where, _ in first[:place])
    header = first[place][1]
    names = _names(*first[place])
    for where, cells in chain(first[place + 1 :], filled):
        if cells == header:
            yield Row(where, {}, omitted="a repeat of the header")
        elif len(cells) > len(names) and _width(cells[len(names) :]):
            fault = f"{len(cells)} cells under {len(names)} columns. Quote text that holds the delimiter."
            yield Row(where, {}, fault)
        else:
            yield Row(where, dict(zip(names, chain(cells, [""] * (len(names) - len(cells))), strict=False)))


def header_place(lines: Sequence[Sequence[Any]], known: Collection[str]) -> int:
    """The first line with two known names; or else with one, if it is wider than all above it."""
    scores = [known_names(cells, known) for cells in lines]
    widths = list(map(_width, lines))
    for least in (2, 1):
        for place, score in enumerate(scores):
            above = zip(scores[:place], widths, strict=False)
            if score >= least and all(w < widths[place] or (least > 1 and not s) for s, w in above):
                return place
    return 0


def known_names(cells: Sequence[Any], known: Collection[str]) -> int:
    return len(
        {column_key(cell) for cell in cells if isinstance(cell, str) and len(cell) < 100}.intersection(known)
    )


def _names(where: str, cells: Sequence[Any]) -> list[str]:
    header = ["" if is_empty(cell) else str(cell) for cell in cells]
    if repeated := [name for name, count in Counter(filter(None, header)).items() if count > 1]:
        raise PersonaGraphError(f"{where}: two columns are named {repeated[0]!r}. Rename one.")
    return [name or f"column {number}" for number, name in enumerate(header, start=1)]


def _width(cells: Sequence[Any]) -> int:
    return sum(not is_empty(cell) for cell in cells)


def _trimmed(cells: Sequence[Any]) -> list[Any]:
    return [cell.strip() if isinstance(cell, str) else cell for cell in cells]
