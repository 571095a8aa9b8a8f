"""Made-up files in the shape of each service's export."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from personagraph import InputError, LogFormat
from personagraph.logs.exports import FORMATS
from tests.helpers import tastes
from tests.logs.helpers import JSON_VALUES, TEXTS, at, checked, read, saved, seeded


@pytest.fixture
def export(tmp_path):
    def export(content, fields, name=None, **options):
        """The events' fields, and the number of rows skipped."""
        is_text = isinstance(content, str)
        path = saved(
            tmp_path, name or ("a.csv" if is_text else "a.json"), content if is_text else json.dumps(content)
        )
        events, checker = checked(path, **{"user": "ana", **options})
        return [tuple(getattr(event, field) for field in fields.split()) for event in events], checker.skipped

    return export


def node(parent, role, text, time=None, **more):
    message = {"author": {"role": role}, "create_time": time, "content": {"parts": [text]}, **more}
    return {"parent": parent, "message": message}


def chatgpt(last="f"):
    mapping = {
        "root": {"parent": None, "message": None},
        "a": node("root", "user", "I love jazz.", 1704067200),
        "b": node("a", "assistant", "A first try.", 1704067201),
        "c": node("a", "assistant", "search(jazz)", 1704067202, recipient="browser"),
        "d": node("c", "tool", "Results", 1704067203),
        "e": node("d", "assistant", "Try Coltrane."),
        "f": node("e", "user", "Thanks.", 1704067300),
    }
    return [{"id": "talk", "create_time": 1704067200, "current_node": last, "mapping": mapping}]


def test_chatgpt_follows_the_shown_branch(export):
    assert export(chatgpt(), "role text session time") == (
        [
            ("user", "I love jazz.", "talk", at("2024-01-01")),
            ("assistant", "Try Coltrane.", "talk", at("2024-01-01 00:00:03.000001")),
            ("user", "Thanks.", "talk", at("2024-01-01 00:01:40")),
        ],
        3,
    )


@pytest.mark.parametrize("wrap", [list, lambda conversations: {"conversations": conversations}])
def test_claude_keeps_text_and_not_thinking(export, wrap):
    blocks = [{"type": "thinking", "thinking": "Hmm"}, {"type": "text", "text": "Hello."}]
    turns = [
        {"uuid": "2", "sender": "human", "text": "Hi", "created_at": "2024-01-01T00:00:00Z"},
        {"uuid": "1", "sender": "assistant", "text": "Hmm Hello.", "content": blocks, "created_at": None},
        {"uuid": "0", "sender": "human", "text": None},
    ]
    found = export(wrap([{"uuid": "talk", "chat_messages": turns}]), "role text session")
    assert found == ([("user", "Hi", "talk"), ("assistant", "Hello.", "talk")], 1)


def test_openai_messages_get_a_session_each(export):
    parts = [{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {}}]
    conversations = [
        [{"role": "system", "content": "Be kind"}, {"role": "user", "content": c}] for c in ("Hi", parts)
    ]
    events, skipped = export(
        "\n".join(json.dumps({"messages": m}) for m in conversations), "text session", "a.jsonl"
    )
    assert ([text for text, _ in events], len({session for _, session in events}), skipped) == (
        ["Hi", "Look"],
        2,
        2,
    )


@pytest.mark.parametrize(
    "stamp",
    [
        "{d}/01/24, 21:05 - ",
        "1/{d}/2024, 9:05\u202fPM - ",
        "{d}/1/2024, 09:05 p. m. - ",
        "\u200e[{d}.01.24, 21:05:00] ",
        "[2024/01/{d} 21:05] ",
    ],
)
def test_whatsapp_is_read_in_each_locale(export, stamp):
    said = [
        "Messages are encrypted.",
        "Ana: One\ntwo: 3",
        "Bo: <Media omitted>",
        "Bo: \u200eimage omitted",
        "Bo: Yes",
    ]
    chat = "\n".join(stamp.format(d=day) + text for day, text in enumerate(said, start=10))
    assert export(chat, "role speaker text time", "chat.txt") == (
        [
            ("user", "Ana", "One\ntwo: 3", at("2024-01-11 21:05")),
            ("other", "Bo", "Yes", at("2024-01-14 21:05")),
        ],
        3,
    )


def test_whatsapp_must_be_told_who_the_user_is(export):
    chat = "24/12/31, 10:00 - Bo: Hi\n25/01/01, 10:00 - Cy: Hello"
    with pytest.raises(InputError, match=r"--speaker.*'Bo', 'Cy'"):
        export(chat, "text", "chat.txt")
    events, _ = export(chat, "user role time", "chat.txt", speaker="Cy")
    assert events == [("ana", "other", at("2024-12-31 10:00")), ("ana", "user", at("2025-01-01 10:00"))]


def test_takeout_gives_views_and_searches_without_ads(export):
    video = {"titleUrl": "https://www.youtube.com/watch?v=1", "subtitles": [{"name": "Bee TV"}]}
    activity = [
        {"title": "Watched Hive tour", **video},
        {"title": "Watched a video that has been removed"},
        {"title": "Watched Buy now", **video, "details": [{"name": "From Google Ads"}]},
        {"title": "Searched for bees"},
        {"title": "Gesucht nach: Honig", "titleUrl": "https://www.google.com/search?q=Honig"},
        {"title": "Used Maps"},
    ]
    records = [{"header": "x", "time": "2024-01-01T00:00:00Z", **each} for each in activity]
    assert export(records, "kind title text tags") == (
        [
            ("view", "Hive tour", None, ("Bee TV",)),
            ("search", None, "bees", ()),
            ("search", None, "Honig", ()),
        ],
        3,
    )
    visits = [
        {"title": "Bees", "url": "u", "time_usec": 1704067200_000_000, "page_transition": way}
        for way in ("LINK", "AUTO_SUBFRAME")
    ]
    assert export({"Browser History": visits}, "title time") == ([("Bees", at("2024-01-01"))], 1)


def test_spotify_counts_short_plays_as_skips(export):
    short = [
        {"endTime": "2024-01-01 10:00", "artistName": "Blur", "trackName": "Tender", "msPlayed": ms}
        for ms in (200_000, 900)
    ]
    assert export(short, "kind title tags")[0] == [
        ("view", "Tender", ("Blur",)),
        ("skip", "Tender", ("Blur",)),
    ]
    play = {
        "ts": "2024-01-01T10:00:00Z",
        "ms_played": 99_000,
        "master_metadata_track_name": None,
        "ip_addr": "x",
    }
    extended = [
        {**play, "episode_name": "Bees"},
        {**play, "master_metadata_track_name": "Song", "skipped": True},
        play,
    ]
    assert export(extended, "kind title metadata") == ([("view", "Bees", {}), ("skip", "Song", {})], 1)


NETFLIX = """Profile Name,Start Time,Duration,Title,Supplemental Video Type
Ana,2024-01-01 20:00:00,0:45:10,Harbour: Season 1: Pilot,
Ana,2024-01-02 20:00:00,0:02:10,Big Film,TRAILER
Kids,2024-01-03 10:00:00,0:00:08,Ducks,
"""


def test_netflix_keeps_profiles_apart(export):
    assert export(NETFLIX, "user kind tags") == ([("Ana", "view", ("Harbour",)), ("Kids", "skip", ())], 1)
    assert export(NETFLIX, "user title", speaker="kids") == ([("ana", "Ducks")], 2)


def test_goodreads_gives_ratings_reviews_and_shelves(export):
    books = '''Book Id,Title,Author,ISBN,My Rating,Date Read,Date Added,Bookshelves,Exclusive Shelf,My Review
1,Salt,Kim Ode,"=""0123""",5,2024/02/03,2024/01/01,poetry,read,Fine<br/>&amp; <b>rare</b>
2,Ash,Kim Ode,"=""""",0,,2024/01/02,to-read,to-read,
'''
    assert export(books, "kind value scale time text tags metadata")[0] == [
        ("rating", 5, (1, 5), at("2024-02-03"), "Fine\n& rare", ("Kim Ode", "poetry"), {"isbn": "0123"}),
        ("click", None, None, at("2024-01-02"), None, ("Kim Ode",), {}),
    ]


def test_letterboxd_tells_its_files_apart(tmp_path):
    for number, name in enumerate(["watched", "watchlist", "likes/films"]):
        saved(tmp_path, f"{name}.csv", f"Date,Name,Year,Letterboxd URI\n2024-01-01,Up,2009,uri{number}")
    for name in ("ratings", "deleted/ratings"):
        saved(tmp_path, f"{name}.csv", "Date,Name,Year,Letterboxd URI,Rating\n2024-01-01,Up,2009,uri,0.5")
    saved(tmp_path, "profile.csv", "Date Joined,Username,Bio\n2020-01-01,ana,Hello")
    events, checker = checked(tmp_path, user="ana")
    assert [(e.kind, e.scale) for e in events] == [
        ("like", None),
        ("rating", (0.5, 5)),
        ("view", None),
        ("click", None),
    ]
    assert ({event.item for event in events}, checker.skipped) == ({"Up (2009)"}, 1)


IMDB = 'Const,Your Rating,Date Rated,Title,Genres,Directors\ntt1,4,2024-01-01,Up,"Comedy, Drama",Kim\n'
IMDB += "tt2,,,Down,,\n"


def test_imdb_gives_ratings_and_watchlist_clicks(export):
    assert export(IMDB, "item kind scale tags")[0] == [
        ("tt1", "rating", (1, 10), ("Comedy", "Drama", "Kim")),
        ("tt2", "click", None, ()),
    ]


def test_amazon_orders_keep_no_address_and_no_cancelled_order(export):
    orders = """\ufeffOrder Date,ASIN,Product Name,Order Status,Shipping Address
2024-01-01T10:00:00Z,B1,Kettle,Closed,1 High St
2024-01-02T10:00:00Z,B2,Toaster,Cancelled,1 High St
"""
    assert export(orders, "kind item title metadata") == ([("purchase", "B1", "Kettle", {})], 1)


@pytest.mark.parametrize(
    "pack", [lambda calls: json.dumps({"batch": calls}), lambda calls: "\n".join(map(json.dumps, calls))]
)
def test_segment_gives_actions_and_skips_other_calls(export, pack):
    products = [{"product_id": "p1"}, {"product_id": "p2"}]
    calls = [
        {"type": "identify", "userId": "u", "traits": {"email": "a@example.org"}},
        {"type": "page", "anonymousId": "anon", "name": "Pricing"},
        {"type": "track", "userId": "u", "event": "Order Completed", "properties": {"products": products}},
        {"type": "track", "userId": "u", "event": "Order Refunded", "properties": {"product_id": "p1"}},
        {"type": "track", "userId": "u", "event": "Products Searched", "properties": {"query": "tent"}},
    ]
    assert export(pack(calls), "user kind item text", "a.json") == (
        [
            ("anon", "view", None, None),
            ("u", "purchase", "p1", None),
            ("u", "purchase", "p2", None),
            ("u", "search", None, "tent"),
        ],
        2,
    )


def test_a_newer_export_adds_only_what_is_new(graph, tmp_path):
    old, new = (saved(tmp_path, f"chats/{last}.json", json.dumps(chatgpt(last))) for last in "ef")
    assert [graph.ingest(path, user="ana").added for path in (old, new)] == [2, 1]
    saved(tmp_path, "films/old.csv", IMDB)
    saved(tmp_path, "films/new.csv", IMDB + "tt3,9,2024-02-02,Left,,\n")
    report = graph.ingest(tmp_path / "films", user="ben")
    assert (report.added, report.skipped, report.notes[-1]) == (
        3,
        2,
        "Skipped 2: a repeat of an earlier row.",
    )
    assert tastes(graph.user("ben").preferences()) == {("like", "Left"), ("dislike", "Up")}


def test_a_record_that_does_not_fit_its_format_is_a_bad_row(export):
    with pytest.raises(InputError, match="line 2: not a record of the format 'netflix'"):
        export(NETFLIX.replace("0:45:10", "long"), "title")


def test_a_format_of_ones_own_is_recognised_once_registered(graph, tmp_path):
    gym = LogFormat(name="gym", columns=["Class"], fields={"title": "Class"}, constants={"kind": "like"})
    path = saved(tmp_path, "a.csv", "class,Locker\nYoga,7")
    assert [(e.kind, e.title, e.metadata) for e in read(path, user="ana", format=gym)] == [
        ("like", "Yoga", {})
    ]
    graph.register_format(gym)
    assert graph.ingest(path, user="ana").added == 1
    with pytest.raises(InputError, match="'name' is not a field"):
        LogFormat(name="gym", columns=["Class"], fields={"name": "Class"})


@seeded
@given(st.lists(st.tuples(st.sampled_from(["Ana", "Bo 🍣"]), TEXTS), min_size=1, max_size=5))
def test_a_written_chat_reads_back(tmp_path, turns):
    chat = "".join(f"13/01/2024, 10:00 - {name}: {text}\n" for name, text in turns)
    events = read(saved(tmp_path, "chat.txt", chat), speaker=turns[0][0])
    assert [(event.speaker, event.text) for event in events] == turns


@seeded
@given(st.sampled_from(FORMATS), st.data())
def test_no_record_of_an_export_vanishes_or_crashes(format, data):
    record = {names.split("|")[0]: data.draw(JSON_VALUES) for names in format.columns}
    events, checker = checked([record], format=format, user="ana", on_error="skip")
    assert len(events) + checker.skipped >= 1
