from datetime import UTC, datetime

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from personagraph import Event
from personagraph.logs import Checker, Options, to_event


def checked(source, **options):
    """Return the events, and the checker with its notes and counts."""
    checker = Checker(Options(**options))
    records = checker.records(source, lambda row: to_event(row, options.get("user")))
    return [event for *_, event in records], checker


def read(source, **options):
    return checked(source, **options)[0]


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def with_times(first, second):
    return CLEAN.replace("2024-01-02 06:00", first).replace("2024-01-13 18:00", second)


CLEAN = "user,time,text,value\n007,2024-01-02 06:00,Café,4.5\nNA,2024-01-13 18:00,Tea,3\n"
EVENTS = [
    Event(user="007", time=at("2024-01-02 06:00"), kind="rating", text="Café", value=4.5),
    Event(user="NA", time=at("2024-01-13 18:00"), kind="rating", text="Tea", value=3),
]
RECORDS = [{"user": e.user, "time": e.time.isoformat(), "text": e.text, "value": e.value} for e in EVENTS]
seeded = settings(
    max_examples=50, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
TEXTS = st.text('ab é🍣,;|"\n\t', min_size=1).map(str.strip).filter(bool)
JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
)
