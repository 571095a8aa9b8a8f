"""Python functions as tools for an LLM: a schema from the signature, and checked calls."""

import inspect
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, get_type_hints

from pydantic import ConfigDict, Field, ValidationError, create_model
from pydantic_core import to_json

from personagraph.records import PersonaGraphError


class Function:
    def __init__(self, function: Callable[..., object]) -> None:
        self.name: str = getattr(function, "__name__", "")
        if not callable(function) or not self.name.isidentifier() or inspect.iscoroutinefunction(function):
            raise PersonaGraphError(f"A tool is a named function that is not async, not {function!r}.")
        self._function = function
        try:
            self._arguments = create_model(
                self.name, __config__=ConfigDict(extra="forbid"), **_fields(function)
            )
            parameters = self._arguments.model_json_schema()
        except (TypeError, NameError, ValueError, RuntimeError) as error:
            raise PersonaGraphError(f"The parameters of {self.name} must have JSON types: {error}") from error
        described = {
            "name": self.name,
            "description": inspect.getdoc(function) or "",
            "parameters": parameters,
        }
        self.schema: dict[str, Any] = {"type": "function", "function": described}

    def call(self, arguments: str | Mapping[str, Any]) -> str:
        """The result, as JSON."""
        try:
            given = self._arguments.model_validate_json(
                (arguments or "{}") if isinstance(arguments, str) else json.dumps(arguments, default=str)
            )
        except ValidationError as error:
            faults = (
                f"{'.'.join(map(str, e['loc'])) or 'the arguments'}: {e['msg']}" for e in error.errors()
            )
            raise PersonaGraphError(f"Bad arguments for {self.name}. {'; '.join(faults)}.") from None
        named = {
            field.alias or name: getattr(given, name) for name, field in type(given).model_fields.items()
        }
        return to_json(self._function(**named), fallback=str).decode()


def by_name(functions: Iterable[Callable[..., object]]) -> dict[str, Function]:
    return {function.name: function for function in map(Function, functions)}


def _fields(function: Callable[..., object]) -> dict[str, Any]:
    """Under aliases, since a parameter may have a name that pydantic keeps for itself."""
    hints = get_type_hints(function, include_extras=True)
    return {
        f"argument_{number}": (
            hints.get(name, Any),
            Field(... if p.default is p.empty else p.default, alias=name),
        )
        for number, (name, p) in enumerate(inspect.signature(function).parameters.items())
        if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)
    }
