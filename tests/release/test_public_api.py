"""A program written for the release still runs. The surface may grow, and surface.json stays as it is."""

import json
from dataclasses import field, make_dataclass
from typing import Annotated, Literal

import pytest
import typer

from personagraph import PersonaGraph, Settings
from tests.release.made_up import HashEmbedder
from tests.release.surface import RELEASED, SECTIONS, breaks, commands, describe

SURFACE = json.loads(RELEASED.read_text())


@pytest.mark.parametrize(
    "section", [pytest.param(name, marks=[pytest.mark.full] * (name == "langchain")) for name in SURFACE]
)
def test_the_released_surface_is_kept(section):
    found = breaks(SURFACE[section], SECTIONS[section]())
    assert not found, "\n".join(found)


def released_values(name):
    return [promise.split("'")[1] for promise in SURFACE["personagraph"][name] if "accepts" in promise]


@pytest.mark.parametrize("part", released_values("Settings(without)"))
def test_every_mode_searches_without_any_released_part(part):
    settings = Settings(without=[part])
    with PersonaGraph(":memory:", embedder=HashEmbedder(), nlp="blank:en", settings=settings) as graph:
        ana = graph.user("ana")
        event = ana.add("We had sushi.")
        found = {mode: ana.search("sushi", mode=mode)[0].id for mode in released_values("User.search(mode)")}
    assert found == dict.fromkeys(["auto", "local", "global", "drift", "flat"], event.id)


def search(query, k=10, *, mode="auto"): ...


@pytest.mark.parametrize(
    ("changed", "expected"),
    [
        (lambda query, k=10, page=0, *, mode="auto", filters=None: ..., []),
        (lambda query="", k=10, mode="auto": ..., []),
        (lambda query, k=10: ..., ["search(mode) is gone"]),
        (lambda query, count=10, *, mode="auto": ..., ["search(k) is gone"]),
        (lambda query, page=0, k=10, *, mode="auto": ..., ["search(k) has lost: position 1"]),
        (lambda query, *, k=10, mode="auto": ..., ["search(k) has lost: position 1"]),
        (lambda query, /, k=10, *, mode="auto": ..., ["search(query) has lost: by name"]),
        (lambda query, k=5, *, mode="auto": ..., ["search(k) has lost: default 10"]),
        (lambda query, k=10, *, mode="auto", user: ..., ["search(user) is now required"]),
    ],
)
def test_a_function_may_only_grow(changed, expected):
    assert breaks(describe("search", search), describe("search", changed)) == expected


def record(*fields, frozen=True, **methods):
    return describe("Hit", make_dataclass("Hit", fields, frozen=frozen, namespace=methods))


def test_a_class_may_only_grow():
    source = ("source", Literal["event", "document"])
    released = record(source, search=search)
    assert not breaks(released, record(source, ("why", str, field(default="")), search=search, find=search))
    assert "Hit.search is gone" in breaks(released, record(source, find=search))
    assert breaks(released, record(("source", Literal["event"]), "why", frozen=False, search=search)) == [
        "Hit has lost: immutable",
        "Hit(source) has lost: accepts 'document'",
        "Hit(why) is now required",
    ]


def command_line(**functions):
    app = typer.Typer(add_completion=False)
    app.callback()(lambda: None)
    for name, function in functions.items():
        app.command(name)(function)
    return commands(app)


def test_the_command_line_may_only_grow():
    def old(store: Annotated[str, typer.Option(envvar="STORE")] = "users.db", user: str = ""): ...
    def new(file: str, store: str = "graph.db", owner: str = ""): ...

    released = command_line(check=old)
    assert not breaks(released, command_line(check=old, verify=new))
    assert "check is gone" in breaks(released, command_line(verify=old))
    assert breaks(released, command_line(check=new)) == [
        "check(--user) is gone",
        "check(argument 0) is now required",
        "check(--store) has lost: default 'users.db', environment STORE",
    ]
