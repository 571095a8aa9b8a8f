"""The News Category Dataset (Misra), as one made-up reader's views and as its authors' labelled notes."""

import random
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from personagraph.evaluation.datasets.shapes import FIRST_DAY, HeldOutSet, Rows, held_out, read_records

READER = "reader"
ARTICLES = {
    "POLITICS": 120,
    "ENTERTAINMENT": 80,
    "WORLD NEWS": 60,
    "SPORTS": 40,
    "CRIME": 40,
    "STYLE & BEAUTY": 30,
    "FOOD & DRINK": 20,
    "TRAVEL": 10,
}


@dataclass(frozen=True, slots=True)
class ThemeSet:
    events: Rows
    sections: dict[str, str]


def load_authors(path: Path) -> HeldOutSet:
    """The shape of LaMP-2: which section does this author's next article belong to?"""
    return held_out(
        {
            "user": record["authors"].strip(),
            "kind": "note",
            "time": record["date"],
            "text": f"{record['headline']}. {record['short_description']}",
            "label": record["category"],
        }
        for record in reversed(read_records(path))  # the file has the latest first
        if record["authors"].strip()
    )


def load_reader(path: Path) -> ThemeSet:
    """Views of articles, whose sections are withheld."""
    records = read_records(path)
    read = [
        r
        for section, count in ARTICLES.items()
        for r in [r for r in records if r["category"] == section][:count]
    ]
    random.Random(0).shuffle(read)
    events = [
        {
            "user": READER,
            "id": str(n),
            "kind": "view",
            "time": FIRST_DAY + timedelta(hours=n),
            "title": r["headline"],
            "text": r["short_description"],
        }
        for n, r in enumerate(read)
    ]
    return ThemeSet(events, {str(n): record["category"] for n, record in enumerate(read)})
