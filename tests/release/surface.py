"""The public surface as data: each name, parameter and flag, with what a caller may rely on.

    "User.search(k)": ["position 1", "by name", "default 10"]

surface.json is that of the release. To write it again, copy this folder into a checkout of commit 3e4a9c7
with the full install, and run `python -m tests.release.surface` there.
"""

import dataclasses
import inspect
import json
import sys
from importlib import import_module
from inspect import Parameter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args, get_origin
from unittest.mock import MagicMock

import typer.main

from personagraph import PersonaGraph
from personagraph.cli import app
from tests.release.made_up import HashEmbedder

RELEASED = Path(__file__).with_name("surface.json")
NEVER_CONSTRUCTED = {"User", "Session"}
BASES = {"list", "str", "tuple", "Exception", "BaseRetriever"}
SPECIAL_METHODS = {"__enter__", "__exit__", "__next__", "__add__", "__fspath__", "_repr_html_"}


def breaks(released, current):
    """The ways in which a program written for `released` could fail on `current`."""
    found = [f"{name} is gone" for name in released if name not in current]
    for name, now in current.items():
        before, owner = released.get(name, []), name.partition("(")[0]
        if lost := [promise for promise in before if promise not in [*now, "required"]]:
            found.append(f"{name} has lost: {', '.join(lost)}")
        if "required" in now and "required" not in before and owner in released:
            found.append(f"{name} is now required")
    return found


def exports(module_name):
    module = import_module(module_name)
    surface = {}
    for name in module.__all__:
        surface |= describe(name, getattr(module, name))
    if surface.pop("User.aask(**)", None):  # its options are those of `ask`, spelled out or not
        surface |= {n.replace(".ask(", ".aask("): p for n, p in surface.items() if n.startswith("User.ask(")}
    return surface


def results():
    """What calls return but no module exports, and the attributes that only an instance has."""
    with (
        TemporaryDirectory() as folder,
        PersonaGraph(":memory:", embedder=HashEmbedder(), nlp="blank:en") as graph,
    ):
        user = graph.user("ana")
        handles = {"User": user, "Session": user.session()}
        return {
            **_members("Records", type(user.events())),
            **_members("Profile", type(user.profile())),
            **_members("Page", type(user.explore(Path(folder, "graph.html")))),
            **{f"{name}.id": ["attribute"] for name, handle in handles.items() if hasattr(handle, "id")},
        }


def commands(app=app):
    """An argument goes by its position, since nobody types its name."""
    surface = {}
    for name, command in typer.main.get_command(app).commands.items():
        surface[name] = ["command"]
        function = inspect.unwrap(command.callback)
        arguments = [each for each in command.params if each.param_type_name == "argument"]
        for each in command.params:
            promises = [
                "required" if each.required else f"default {each.default!r}",
                "switch" if getattr(each, "is_flag", False) else "takes a value",
                *["repeatable"] * (each.multiple or each.nargs == -1),
                *[f"environment {each.envvar}"] * bool(each.envvar),
                *_values(function.__annotations__[each.name], function),
            ]
            spellings = [f"argument {arguments.index(each)}"] if each in arguments else each.opts
            surface |= {f"{name}({spelling})": promises for spelling in [*spellings, *each.secondary_opts]}
    return surface


def describe(name, thing):
    if inspect.isclass(thing):
        return _members(name, thing) | ({} if name in NEVER_CONSTRUCTED else _constructor(name, thing))
    if inspect.isroutine(thing):
        kind = "async function" if inspect.iscoroutinefunction(thing) else "function"
        return {name: [kind]} | _parameters(name, inspect.signature(thing).parameters.values(), thing)
    return {name: ["attribute"]}


def _members(name, cls):
    """Without those that come from another package's base class."""
    package = cls.__module__.partition(".")[0]
    own = [base for base in cls.__mro__ if base.__module__.partition(".")[0] == package]
    members = {member for base in own for member in [*vars(base), *inspect.get_annotations(base)]}
    promises = ["class", *(f"is a {base.__name__}" for base in cls.__mro__ if base.__name__ in BASES)]
    if dataclasses.is_dataclass(cls):
        promises += ["dataclass", *["immutable"] * cls.__dataclass_params__.frozen]
    if hasattr(cls, "_fields"):
        promises.append(f"unpacks into {len(cls._fields)}")
    surface = {name: promises}
    for member in sorted(members):
        if member in SPECIAL_METHODS:
            surface[f"{name}.{member}"] = ["function"]
        elif not member.startswith(("_", "model_")):  # the latter are pydantic's
            surface |= describe(f"{name}.{member}", getattr(cls, member, None))
    return surface


def _constructor(name, cls):
    if issubclass(cls, Exception):
        return {}
    if hasattr(cls, "model_fields"):
        own = {n: field for n, field in cls.model_fields.items() if n not in cls.__base__.model_fields}
        defaults = {n: Parameter.empty if field.is_required() else field.default for n, field in own.items()}
        parameters = [
            Parameter(n, Parameter.KEYWORD_ONLY, default=defaults[n], annotation=field.annotation)
            for n, field in own.items()
        ]
    else:
        defaults = _field_defaults(cls) if dataclasses.is_dataclass(cls) else {}
        declared = inspect.signature(cls).parameters.values()
        parameters = [each.replace(default=defaults.get(each.name, each.default)) for each in declared]
    return _parameters(name, parameters, cls)


def _parameters(name, parameters, owner):
    surface = {}
    for position, each in enumerate(each for each in parameters if each.name != "self"):
        if stars := {each.VAR_POSITIONAL: "*", each.VAR_KEYWORD: "**"}.get(each.kind):
            surface[f"{name}({stars})"] = ["any number"]
        else:
            surface[f"{name}({each.name})"] = [
                *[f"position {position}"] * (each.kind != each.KEYWORD_ONLY),
                *["by name"] * (each.kind != each.POSITIONAL_ONLY),
                "required" if each.default is each.empty else f"default {_shown(each.default)}",
                *_values(each.annotation, owner),
            ]
    return surface


def _field_defaults(cls):
    return {
        field.name: field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        for field in dataclasses.fields(cls)
        if (field.default, field.default_factory) != (dataclasses.MISSING,) * 2
    }


def _shown(value):
    """A record shows only the fields that were set, so that it may gain others."""
    if not dataclasses.is_dataclass(value):
        return repr(value)
    given = dataclasses.asdict(value).items() - _field_defaults(type(value)).items()
    return f"{type(value).__name__}({', '.join(f'{name}={v!r}' for name, v in sorted(given))})"


def _values(annotation, owner):
    """Those of each Literal within an annotation."""
    if isinstance(annotation, str):
        annotation = _evaluated(annotation, vars(sys.modules[owner.__module__]))
    if get_origin(annotation) is Literal:
        return [f"accepts {value!r}" for value in get_args(annotation)]
    return [value for part in get_args(annotation) for value in _values(part, owner)]


def _evaluated(annotation, names):
    try:
        return eval(annotation, dict(names))
    except NameError as error:  # imported only for the type checker
        return _evaluated(annotation, names | {error.name: MagicMock()})


SECTIONS = {
    "personagraph": lambda: exports("personagraph"),
    "evaluation": lambda: exports("personagraph.evaluation"),
    "sample": lambda: exports("personagraph.sample"),
    "langchain": lambda: exports("personagraph.integrations.langchain"),
    "results": results,
    "commands": commands,
}

if __name__ == "__main__":
    sections = (
        f'"{section}": {{\n'
        + ",\n".join(f'  "{name}": {json.dumps(promises)}' for name, promises in read().items())
        + "\n}"
        for section, read in SECTIONS.items()
    )
    RELEASED.write_text("{\n" + ",\n".join(sections) + "\n}\n")
