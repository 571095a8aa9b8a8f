"""CSV that a spreadsheet opens without running any of it."""

import csv
import json
import os
import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from personagraph.records.writing import private_file

_FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@\uff0b\uff0d\uff1d\uff20]")


def write_csv(path: str | os.PathLike[str], columns: Mapping[str, Sequence[object]]) -> None:
    """The byte order mark is how Excel knows UTF-8."""
    with private_file(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        writer.writerows(map(_cell, row) for row in zip(*columns.values(), strict=True))


def _cell(value: object) -> object:
    """Text that would be taken for a formula gets an apostrophe in front."""
    match value:
        case str():
            return f"'{value}" if _FORMULA.match(value) else value
        case datetime():
            return value.isoformat()
        case tuple() | Mapping():
            return json.dumps(value, ensure_ascii=False) if value else ""
    return value
