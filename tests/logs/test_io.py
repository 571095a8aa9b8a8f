"""Encodings, archives, and damaged files."""

import gzip
import json
import zipfile

import pytest

from personagraph import InputError
from personagraph.logs.cells import MAX_TEXT_CHARACTERS
from tests.logs.helpers import (
    CLEAN,
    EVENTS,
    RECORDS,
    checked,
    read,
    saved,
)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize(
    ("name", "text"), [("a.csv", CLEAN), ("a.json", json.dumps(RECORDS, ensure_ascii=False))]
)
def test_utf8_utf16_and_windows_1252_are_read(tmp_path, name, text, encoding):
    events, checker = checked(saved(tmp_path, name, text, encoding))
    assert (events, "Windows-1252" in checker.notes[0]) == (EVENTS, encoding == "cp1252")


def test_a_named_encoding_is_used_and_a_mix_is_refused(tmp_path):
    assert read(saved(tmp_path, "a.csv", "user,text\nana,чай", "cp1251"), encoding="cp1251")[0].text == "чай"
    (tmp_path / "b.csv").write_bytes(CLEAN.encode() + "ana,,Café,1".encode("cp1252"))
    with pytest.raises(InputError, match="line 4: not utf-8 text"):
        read(tmp_path / "b.csv")


def test_utf8_that_is_also_valid_windows_1252_is_read_as_utf8(tmp_path):
    assert read(saved(tmp_path, "a.csv", "user,text\nana,€9\n"))[0].text == "€9"


def test_gzip_zip_and_folders_ignore_files_with_no_events(tmp_path):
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
        ("a.csv", b"user,text\nana," + b"x" * (MAX_TEXT_CHARACTERS + 1), "has over 5,000,000 characters"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "",
)
def test_a_damaged_or_oversized_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_a_file_that_unpacks_too_far_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("personagraph.logs.io.files.SMALL_FILE_BYTES", 2**20)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(b"\n" * 2**24))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", b"\n" * 2**24)
    for name in ("a.csv.gz", "a.zip"):
        with pytest.raises(InputError, match="unpacks to over 500 times"):
            read(tmp_path / name)
