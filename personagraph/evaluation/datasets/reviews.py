"""Amazon reviews (Ni, Li and McAuley, 2019), in the shape of LaMP-3: how many stars go with this text?"""

from pathlib import Path
from typing import Any

from personagraph.evaluation.datasets.shapes import HeldOutSet, held_out, read_records


def load_reviews(path: Path) -> HeldOutSet:
    """A text that its author has used before is dropped, since it would give its rating away."""
    firsts: dict[tuple[str, str], dict[str, Any]] = {}
    for record in sorted(read_records(path), key=lambda record: record["unixReviewTime"]):
        if text := record.get("reviewText", "").strip():
            firsts.setdefault((record["reviewerID"], text), record)
    return held_out(
        {
            "user": user,
            "text": text,
            "item": record["asin"],
            "value": record["overall"],
            "scale": (1, 5),
            "time": record["unixReviewTime"],
        }
        for (user, text), record in firsts.items()
    )
