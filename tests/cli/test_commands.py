import json

import pytest

from personagraph.cli import main


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "200")

    def run(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
        return exit.value.code, *capsys.readouterr()

    return run


def test_the_demo_shows_two_profiles_and_two_cited_answers(run):
    code, out, _ = run("demo")
    assert code == 0
    assert all(
        part in out for part in ("made up", "Profile of ana", "Profile of ben", "peanuts [", "lactose [")
    )
    assert out.count("Sources:") == 2


def test_filters_are_json(run, tmp_path):
    (tmp_path / "log.csv").write_text("user,id,text,session\nana,m1,Tea at noon.,a\nana,m2,Tea at six.,b\n")
    (tmp_path / "items.csv").write_text("id,title,price\ncheap,Green tea,4.50\ndear,White tea,19\n")
    run("ingest", "log.csv")
    run("add-documents", "items.csv")
    session, price = '{"session": "b"}', '{"metadata.price": {"lt": 10}}'

    def found(*arguments):
        return json.loads(run(*arguments, "--json")[1])

    for command in (["search", "tea"], ["events"]):
        assert [each["id"] for each in found(*command, "--filters", session)] == ["m2"]
    for command in (["search-documents", "tea"], ["recommend"]):
        assert [each["id"] for each in found(*command, "--filters", price)] == ["cheap"]
    options = "Suggest a tea", "--filters", session, "--document-filters", price
    for context in (found("context", *options), found("ask", *options)["context"]):
        assert [hit["id"] for hit in (*context["hits"], *context["documents"])] == ["m2", "cheap"]
    code, _, error = run("search", "tea", "--filters", "session=b")
    assert (code, "A filter is JSON" in error) == (1, True)


def test_a_log_goes_from_file_to_answer(run, tmp_path):
    (tmp_path / "log.csv").write_text("who,text,item,value\nana,I love jazz.,,\nana,,k1,5\n")
    (tmp_path / "items.jsonl").write_text('{"id": "k1", "title": "Blue Notes"}')
    assert run("ingest", "log.csv", "--column", "user=who")[:2] == (
        0,
        "2 added, 0 updated, 0 unchanged, 0 skipped\n"
        "log.csv: csv; user=who, text=text, item=item, value=value.\n",
    )
    assert json.loads(run("add-documents", "items.jsonl", "--json")[1])["added"] == 1
    assert run("rebuild")[0] == 0
    assert run("explore")[:2] == (0, "Wrote graph.html. Open it in a browser.\n")
    assert "I love jazz." in (tmp_path / "graph.html").read_text(encoding="utf-8")
    assert "I love jazz." in run("ask", "What music do I like?")[1]
    assert run("correct", "jazz", "none")[0] == 0
    assert [p["target"] for p in json.loads(run("preferences", "--json")[1])] == ["Blue Notes"]


def test_a_fact_is_set_and_retracted(run, tmp_path):
    (tmp_path / "log.csv").write_text("user,text\nana,I work at Acme.\n")
    run("ingest", "log.csv")
    assert run("set-fact", "works_at", "Initech")[0] == 0
    (fact,) = json.loads(run("facts", "--relation", "works_at", "--json")[1])
    assert (fact["value"], fact["id"] in run("facts")[1]) == ("Initech", True)
    assert run("retract", fact["id"])[0] == 0
    assert run("facts")[1] == "Nothing found.\n"


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        (["ask", "What is my dog called?"], "Biscuit"),
        (["search", "dog", "-k", "3"], "Biscuit"),
        (["context", "dinner"], "must avoid peanuts"),
        (["profile"], "vegetarian"),
        (["preferences", "--as-of", "2025-01-07"], "sushi"),
        (["facts", "--history"], "Leeds"),
        (["facts", "--subject", "brother", "--topic", "work"], "observatory"),
        (["about", "my dog"], "Biscuit"),
        (["communities"], "hiking"),
        (["events"], "ana-61"),
    ],
)
def test_queries_print_for_people_and_for_scripts(run, sample_store, command, shown):
    arguments = [*command, "--store", sample_store, "--user", "ana"]
    assert shown in run(*arguments)[1]
    assert shown in json.dumps(json.loads(run(*arguments, "--json")[1]))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ingest", "gone.csv"], "gone.csv: no such file"),
        (["ingest", "bad.csv"], "bad.csv, line 2, field 'time'"),
        (["ingest", "bad.csv", "--column", "user"], "FIELD=COLUMN"),
        (["search", "tea"], "users.db: no such store"),
        (["users", "--store", "bad.csv"], "bad.csv: not a personagraph store"),
    ],
)
def test_bad_input_prints_one_message_and_writes_nothing(run, tmp_path, arguments, cause):
    (tmp_path / "bad.csv").write_text("user,text,time\nana,hi,soon\n")
    code, out, err = run(*arguments)
    assert (code, out, err.count("\n")) == (1, "", 1)
    assert cause in err
    assert run("users")[1].strip() == ""


def test_a_store_of_many_users_needs_one_picked(run, sample_store):
    assert "--user" in run("profile", "--store", sample_store)[2]
    assert "has no user 'anna'" in run("profile", "--store", sample_store, "--user", "anna")[2]
    assert run("users", "--store", sample_store)[1].startswith("ana\nben\n")


def test_text_is_neither_markup_nor_control_codes(run, tmp_path):
    (tmp_path / "log.jsonl").write_text(json.dumps({"user": "a", "text": "[/bold] tea \x1b[2J"}))
    run("ingest", "log.jsonl")
    for command in (["events"], ["ask", "tea"]):
        out = run(*command)[1]
        assert "[/bold] tea" in out
        assert "\x1b" not in out


def test_copy_makes_a_store_that_answers_alike(run, sample_store):
    assert run("copy", sample_store, "copy.db")[0] == 0
    original, copied = (run("profile", "--user", "ana", "--store", s)[1] for s in (sample_store, "copy.db"))
    assert "vegetarian" in copied
    assert copied == original
    assert "missing.db: no such store" in run("copy", "missing.db", "other.db")[2]


def test_cypher_lists_and_prints_the_named_queries(run):
    assert "A user's tastes" in run("cypher")[1]
    assert "MATCH (:PgUser {id: $user})" in run("cypher", "tastes")[1]
    assert "Use one of changes, evidence" in run("cypher", "nothing")[2]


def test_documents_are_searched_recommended_and_removed(run, sample_store):
    run("copy", sample_store, "users.db")
    assert (
        "Classic Jaguar"
        in json.loads(run("search-documents", "Jaguar", "--user", "ben", "--json")[1])[0]["text"]
    )
    first = json.loads(run("recommend", "--user", "ana", "--json")[1])[0]["id"]
    assert run("remove-documents", first)[1] == "1 removed, 0 skipped\n"
    assert first not in run("recommend", "--user", "ana")[1]
    assert "barbecue" in run("cohorts")[1]


def test_a_dry_run_shows_what_it_understood_and_makes_no_store(run, tmp_path):
    (tmp_path / "log.csv").write_text("userId;query;date\n007;jazz;13/01/2024\n007;soul;soon\n")
    code, out, _ = run("ingest", "log.csv", "--dry-run")
    assert all(part in out for part in ("user=userId", "day first", "007 (1)", "kind: search", "line 3"))
    assert (code, (tmp_path / "users.db").exists()) == (1, False)


def test_a_user_is_exported_backed_up_and_forgotten(run, sample_store):
    assert run("backup", "users.db", "--store", sample_store)[0] == 0
    assert run("export", "ana.json", "--user", "ana")[0] == 0
    assert "Would forget 2 events." in run("forget", "--user", "ana", "--about", "Tomas", "--dry-run")[1]
    assert run("forget", "--user", "ana", "--event", "ana-3")[1] == "Forgot 1 event.\n"
    assert "Say what to forget" in run("forget", "--user", "ana")[2]
    assert run("forget", "--user", "ana", "--all")[1] == "Forgot ana, with 60 events.\n"
    assert run("ingest", "ana.json")[1].startswith("61 added")
    assert run("forget", "--all-users", "--before", "2030-01-01")[1] == "Forgot 304 events.\n"
    assert run("check")[:2] == (0, "The store is sound.\n")
