"""However a table was saved, it gives the events of the clean file."""

import gzip
import json
import zipfile

import pandas as pd
import pytest

from personagraph import Event, PersonaGraphError
from personagraph.logs import limits
from tests.logs.helpers import at, checked, read, saved

CLEAN = "user,time,text,value\n007,2024-01-02 06:00,Café,4.5\nNA,2024-01-13 18:00,Tea,3\n"
EVENTS = [
    Event(user="007", time=at("2024-01-02 06:00"), kind="rating", text="Café", value=4.5),
    Event(user="NA", time=at("2024-01-13 18:00"), kind="rating", text="Tea", value=3),
]
RECORDS = [{"user": e.user, "time": e.time.isoformat(), "text": e.text, "value": e.value} for e in EVENTS]
LINES = "\n".join(map(json.dumps, RECORDS))


def timed(first, second):
    return CLEAN.replace("2024-01-02 06:00", first).replace("2024-01-13 18:00", second)


TEXTS = {
    "crlf.csv": CLEAN.replace("\n", "\r\n"),
    "cr.csv": CLEAN.replace("\n", "\r"),
    "semicolons.csv": "sep=;\n" + CLEAN.replace(",", ";").replace("4.5", "4,5"),
    "tabs.tsv": CLEAN.replace(",", "\t"),
    "title.csv": "Reviews, by month,,\n\nExported:,today\n" + CLEAN,
    "blank.csv": CLEAN.replace("\n", "\n,,,\n\n"),
    "spaces.csv": CLEAN.replace(",", " , "),
    "names.csv": CLEAN.replace("user,time,text,value", "reviewerID,Created At,REVIEW_TEXT,overall"),
    "joined.csv": CLEAN.replace("NA,", "user,time,text,value\nNA,"),
    "day-first.csv": timed("02/01/2024 06:00", "13/01/2024 18:00"),
    "month-first.csv": timed("1/2/24 6:00 AM", "1/13/24 6:00 PM"),
    "dots.csv": timed("2.1.2024 06:00", "13.01.2024 18:00:00"),
    "words.csv": timed("2 January 2024 6am", '"Jan 13, 2024 18:00"'),
    "seconds.csv": timed("1704175200", "1705168800"),
    "milliseconds.csv": timed("1704175200000", "1705168800000"),
    "microseconds.csv": timed("1704175200000000", "1705168800000000"),
    "excel-days.csv": timed("45293.25", "45304.75"),
    "lines.json": LINES,
    "list.json": json.dumps(RECORDS),
    "indented.jsonl": json.dumps(RECORDS, indent=2),
    "objects.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
    "wrapped.json": json.dumps({"version": 2, "meta": {"events": [1]}, "events": RECORDS}),
    "unnamed": LINES,
}


@pytest.mark.parametrize("name", TEXTS)
def test_text_files(tmp_path, name):
    assert read(saved(tmp_path, name, TEXTS[name])) == EVENTS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", CLEAN), ("a.json", json.dumps(RECORDS, ensure_ascii=False))]
)
def test_encodings(tmp_path, name, text, encoding):
    events, checker = checked(saved(tmp_path, name, text, encoding))
    assert (events, "Windows-1252" in checker.notes[0]) == (EVENTS, encoding == "cp1252")


def test_a_named_encoding_is_used_and_a_mix_is_refused(tmp_path):
    assert read(saved(tmp_path, "a.csv", "user,text\nana,чай", "cp1251"), encoding="cp1251")[0].text == "чай"
    (tmp_path / "b.csv").write_bytes(CLEAN.encode() + "ana,,Café,1".encode("cp1252"))
    with pytest.raises(PersonaGraphError, match="line 4: not utf-8 text"):
        read(tmp_path / "b.csv")


def test_workbooks_and_parquet(tmp_path):
    frame = pd.DataFrame(RECORDS).assign(time=[event.time.replace(tzinfo=None) for event in EVENTS])
    frame.to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["Made up"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="Log", index=False, startrow=2)
    assert read(tmp_path / "a.parquet") == read(tmp_path / "a.xlsx") == EVENTS


def test_gzip_zip_and_folders_pass_over_what_is_no_log(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    files = {
        "data/log.csv": CLEAN,
        "data/movies.csv": "movieId,title\n1,Up",
        "data/README.txt": "Hello, world.",
    }
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
            saved(tmp_path, name, text)
    assert read(tmp_path / "a.csv.gz") == read(tmp_path / "a.zip") == EVENTS
    events, checker = checked(tmp_path / "data")
    assert (events, checker.notes[0]) == (
        EVENTS,
        "Passed over, as holding no events: README.txt, movies.csv.",
    )


def test_dates_that_could_be_either_need_the_option(tmp_path):
    path = saved(tmp_path, "a.csv", timed("02/01/2024", "03/01/2024"))
    with pytest.raises(PersonaGraphError, match=r"line 2, field 'time': '02/01/2024'.*--date-order"):
        read(path, on_error="skip")
    assert read(path, date_order="mdy")[1].time == at("2024-03-01")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (timed("13/01/2024", "01/14/2024"), "line 3: field 'time': '01/14/2024' is not in the order dmy"),
        (CLEAN.replace("4.5", '"1,234"'), "decimal comma or a thousands separator"),
        ("user,item,action\nana,1,refund", "'refund' is not one of"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, text, message):
    with pytest.raises(PersonaGraphError, match=message):
        read(saved(tmp_path, "a.csv", text))


@pytest.mark.parametrize(
    ("row", "fields"),
    [
        ({"query": "jazz"}, {"kind": "search", "text": "jazz"}),
        ({"user": "ana", "text": "Hi", "messages": 3}, {"text": "Hi", "metadata": {"messages": 3}}),
        ({"productId": 7}, {"kind": "view", "item": "7"}),
        ({"sku": 7, "event_type": "Bought"}, {"kind": "purchase", "item": "7"}),
        ({"item": "Up", "type": "film"}, {"item": "Up", "metadata": {"type": "film"}}),
        ({"content": "Hi", "sender": "Bot"}, {"text": "Hi", "speaker": "Bot", "role": "assistant"}),
    ],
)
def test_kinds_and_roles_are_inferred(row, fields):
    assert read([row], user="ana") == [Event(user="ana", **fields)]


def test_a_mapped_column_must_exist():
    with pytest.raises(PersonaGraphError, match="has no column 'when'"):
        read(RECORDS, columns={"time": "when"})


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b'[{"user": "a", "text": "x"},\n{"user" 1}]', "near line 2: not valid JSON"),
        ("a.json", b"[" * 100_000, "nested too deeply"),
        ("a.jsonl", b'{"user": "a", "text": "x", "more": ' + b"[" * 150 + b"]" * 150 + b"}", "100 levels"),
        ("a.csv.gz", gzip.compress(CLEAN.encode())[:-12], "damaged or cut short"),
        ("a.zip", b"PK\x03\x04 and no more", "damaged or cut short"),
        ("a.xlsx", b"text", "damaged or cut short"),
        ("a.parquet", b"PAR1 and no more", "not a readable Parquet file"),
        ("a.csv", b"user,text\nana," + b"x" * (limits.TEXT_CHARACTERS + 1), "has over 5,000,000 characters"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_damaged_or_outsize_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(PersonaGraphError, match=message):
        read(tmp_path / name)


def test_a_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ANY_RATIO_BYTES", 2**20)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"\n" * 2**24))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", b"\n" * 2**24)
    for name in ("a.csv.gz", "a.zip"):
        with pytest.raises(PersonaGraphError, match="unpacks to over 500 times"):
            read(tmp_path / name)
