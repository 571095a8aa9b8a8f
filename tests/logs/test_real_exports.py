"""Made-up exports, with the other files and the oddities that real ones come with."""

import io
import json
import zipfile

import pytest

from personagraph import InputError
from tests.logs.helpers import at, checked, read, saved

TICKETS = "user,time,text,card\nkim,2024-01-13,Refund me,4111111111111111\n"
CHAT = "13/01/2024, 21:05 - Bo: Hello\n"
ACTIVITY_PAGE = '<html><div class="outer-cell mdl-cell">Watched</div>'


def chatgpt(text):
    message = {"author": {"role": "user"}, "content": {"parts": [text]}, "create_time": 1700000000}
    return json.dumps([{"id": text, "current_node": "a", "mapping": {"a": {"message": message}}}])


def activity(**fields):
    watched = {"title": "Otter angesehen", "titleUrl": "https://www.youtube.com/watch?v=1"}
    return json.dumps([{"header": "YouTube", "time": "2024-01-13T10:00:00Z", **watched, **fields}])


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


@pytest.fixture(params=["folder", "zip"])
def export(request, tmp_path):
    def export(files):
        (tmp_path / "export.zip").write_bytes(zipped(files))
        if request.param == "zip":
            return tmp_path / "export.zip"
        zipfile.ZipFile(tmp_path / "export.zip").extractall(tmp_path / "export")
        return tmp_path / "export"

    return export


def contents(source):
    return [event.text or event.title for event in read(source, user="ana")]


def test_uploads_in_a_chat_export_are_passed_over(export):
    uploads = {
        "tickets.csv": TICKETS,
        "user-1/chat.txt": CHAT,
        "file-2/conversations.json": chatgpt("Theirs"),
    }
    damaged = {"broken.csv": '"a\n', "broken.zip": "PK", "more.zip": zipped({"log.csv": TICKETS})}
    events, checker = checked(
        export({"conversations.json": chatgpt("Mine"), **uploads, **damaged}), user="ana"
    )
    assert [(event.user, event.text) for event in events] == [("ana", "Mine")]
    assert all(name in " ".join(checker.notes) for name in (*uploads, *damaged))


def test_other_products_in_a_takeout_are_passed_over(export):
    files = {"Takeout/Google Pay/sent.csv": TICKETS, "Takeout/Drive/conversations.json": chatgpt("Drive")}
    assert contents(export({"Takeout/YouTube/history.json": activity(), **files})) == ["Otter angesehen"]


def test_a_takeout_with_no_activity_creates_no_user(export):
    with pytest.raises(InputError, match="holds no events"):
        read(export({"Takeout/archive_browser.html": "<html>", "Takeout/Google Pay/sent.csv": TICKETS}))


def test_exports_side_by_side_are_all_read(export):
    files = {"a/conversations.json": chatgpt("Mine"), "b/Takeout/x.json": activity(), "log.csv": TICKETS}
    assert contents(export(files)) == ["Mine", "Otter angesehen", "Refund me"]


@pytest.mark.parametrize("kept", [0, 1, 60])
def test_a_part_that_is_cut_short_is_an_error(export, kept):
    files = {"conversations-000.json": chatgpt("a"), "conversations-001.json": chatgpt("b")[:kept]}
    with pytest.raises(InputError, match="conversations-001"):
        read(export(files), user="ana")


def test_so_is_one_with_another_name(export):
    with pytest.raises(InputError, match="searches"):
        read(
            export({"Takeout/watched.json": activity(), "Takeout/searches.json": activity()[:-9]}), user="ana"
        )


def test_a_zip_in_a_zip_is_read(export):
    assert contents(export({"inner.zip": zipped({"conversations.json": chatgpt("Mine")})})) == ["Mine"]


def test_zips_without_end_are_refused(export):
    content = b""
    for _ in range(6):
        content = zipped({"inner.zip": content})
    with pytest.raises(InputError, match="zips within zips"):
        read(export({"inner.zip": content}))


def test_a_takeout_in_html_says_to_choose_json(export):
    with pytest.raises(InputError, match="choose JSON"):
        read(export({"Takeout/Meine Aktivitäten/MeineAktivitäten.html": ACTIVITY_PAGE}), user="ana")


@pytest.mark.parametrize(
    "name", ["From Google Ads", "Von Google Anzeigen", "Google 広告から", "Từ Quảng cáo Google"]
)
def test_an_advertisement_in_any_language(tmp_path, name):
    assert contents(saved(tmp_path, "a.json", activity(details=[{"name": name}]))) == []


def test_claudes_last_branch(tmp_path):
    tree = {"a": "root", "b": "a", "old": "b", "old reply": "old", "new": "b", "new reply": "new"}
    turns = [
        {
            "uuid": id,
            "parent_message_uuid": parent,
            "sender": "human",
            "text": id,
            "created_at": f"2024-01-1{n}",
        }
        for n, (id, parent) in enumerate(tree.items())
    ]
    path = saved(tmp_path, "a.json", json.dumps([{"uuid": "c", "chat_messages": turns}]))
    assert (contents(path), checked(path, user="ana")[1].skipped) == (["a", "b", "new", "new reply"], 2)


def test_amazons_digital_items(tmp_path):
    (event,) = read(
        saved(tmp_path, "a.csv", "ASIN,ProductName,OrderDate\nB1,A book,2024-01-13T10:00:00Z\n"), user="a"
    )
    assert (event.kind, event.title, event.time) == ("purchase", "A book", at("2024-01-13 10:00"))


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('Title,Date\n"Dark: Season 1: Lies",1/13/24\n"",1/14/24\n": ",1/15/24\n', ["view"]),
        (
            "Profile Name,Title Name,Star Value,Thumbs Value,Event Utc Ts\n"
            "Ana,A,,2,\nAna,B,,1,\nAna,C,,0,\nAna,D,4,,\n",
            ["like", "dislike", "rating"],
        ),
        (
            "Profile Name,Start Time,Duration,Attributes,Title\n"
            "Ana,2024-01-13,0:40:00,Autoplayed: user action: None;,A\n"
            "Ana,2024-01-13,0:40:00,Autoplayed: user action: User_Interaction;,B\n",
            ["view"],
        ),
        ("Title,Date,Mood\nDear diary,1/13/24,fine\n", ["message"]),
    ],
)
def test_netflix(tmp_path, table, expected):
    assert [event.kind for event in read(saved(tmp_path, "a.csv", table), user="ana")] == expected


@pytest.mark.parametrize(
    "start",
    [
        "13.1.2024 klo 21.05 - ",
        "[13.01.2024, kl. 21.05.00] ",
        "13/01/2024, 21:05:00: ",
        "13/01/2024 à 21:05 - ",
        "2024/1/13 下午9:05 - ",
        "[2024/1/13 晚上9:05:00] ",
        "2024. 1. 13. 오후 9:05 - ",
        "13/01/2024 9:05 da noite - ",
        "\u0661\u0663\u200f/\u0661\u200f/\u0662\u0660\u0662\u0664، \u0669:\u0660\u0665 م - ",
    ],
)
def test_whatsapp_in_other_languages(tmp_path, start):
    events = read(saved(tmp_path, "chat.txt", f"{start}Bo: Hello\nthere\n{start}Al: Hi\n"), user="Bo")
    assert [(e.time, e.role, e.text) for e in events] == [
        (at("2024-01-13 21:05"), "user", "Hello\nthere"),
        (at("2024-01-13 21:05"), "other", "Hi"),
    ]
