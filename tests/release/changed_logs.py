"""Made-up logs that the release read in another way than today's code does.

Run with the release's package, this writes changed_logs.sqlite. The event "Gone" of each log is forgotten.
"""

import tempfile
from pathlib import Path

from personagraph import PersonaGraph, Settings
from tests.release.made_up import HashEmbedder

FILES = {
    "decimal.csv": "user,text\n7.0,Decimal\n7,Whole\n7.0,Gone\n",
    "accents.csv": "user,text\nzoe\u0308,Kept\nzoe\u0308,Gone\n",
    "nulls.csv": "text,session,item\nKept,NULL,\\N\nGone,NULL,\\N\n",
    "times.csv": "text,time\nKept,202501061840\nGone,202501061841\n",
    "kinds.csv": "title,item,type\nKept,a,return\nGone,b,wishlist\n",
    "roles.csv": "text,sender\nKept,agent\nGone,agent\n",
    "netflix.csv": "Title,Date\nKept: Season 1: Pilot,1/13/24\nGone,1/14/24\n",
    "amazon.csv": "ASIN,ProductName,OrderDate\nKept,A book,2024-01-13\nGone,A film,2024-01-14\n",
    "redacted.csv": "text\nKept kim@zorb.test 030/12345678\nGone kim@zorb.test 030/12345678\n",
}


def options(name):
    return {
        "embedder": HashEmbedder(),
        "nlp": "blank:en",
        "settings": Settings(redact=name == "redacted.csv"),
    }


def saved(name, folder):
    Path(folder, name).write_text(FILES[name], encoding="utf-8")
    return Path(folder, name)


if __name__ == "__main__":
    for name in FILES:
        with (
            PersonaGraph(Path(__file__).with_suffix(".sqlite"), **options(name)) as graph,
            tempfile.TemporaryDirectory() as folder,
        ):
            graph.ingest(saved(name, folder), user=name)
            assert sum(len(graph.user(user).forget(about="Gone")) for user in graph.users()) == 1
