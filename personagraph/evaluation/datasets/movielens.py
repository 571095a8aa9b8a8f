"""MovieLens (Harper and Konstan, 2015): a catalogue of films, and ratings of them."""

from pathlib import Path

from personagraph.evaluation.datasets.shapes import HeldOutSet, held_out
from personagraph.logs import read_table

NO_GENRES = "(no genres listed)"


def load_movielens(folder: Path) -> HeldOutSet:
    films = [
        {
            "id": row.cells["movieId"],
            "title": row.cells["title"],
            "tags": [genre for genre in row.cells["genres"].split("|") if genre != NO_GENRES],
        }
        for row in read_table(folder / "movies.csv")
    ]
    ratings = [
        {
            "user": row.cells["userId"],
            "item": row.cells["movieId"],
            "value": float(row.cells["rating"]),
            "scale": (0.5, 5),
            "time": int(row.cells["timestamp"]),
        }
        for row in read_table(folder / "ratings.csv")
    ]
    return held_out(sorted(ratings, key=lambda rating: int(str(rating["item"]))), films)
