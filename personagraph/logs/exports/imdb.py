"""IMDb's ratings and watchlist."""

from personagraph.logs.cells import is_empty, to_tags
from personagraph.logs.formats import LogFormat

IMDB = LogFormat(
    name="imdb",
    columns=["Const", "Title"],
    fields={
        "item": "Const",
        "title": "Title",
        "time": lambda r: r["Date Rated"] or r["Created"],
        "kind": lambda r: "click" if is_empty(r["Your Rating"]) else "rating",
        "value": "Your Rating",
        "tags": lambda r: [*to_tags(r["Genres"]), *to_tags(r["Directors"])],
    },
    constants={"scale": (1, 10)},
)
