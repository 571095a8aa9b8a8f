"""One user's graph as tools for an LLM."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from pydantic import Field

from personagraph.agents.functions import by_name
from personagraph.records import Hit, PersonaGraphError
from personagraph.text.prose import shortened

if TYPE_CHECKING:
    from personagraph.api.user import User

Count = Annotated[int, Field(ge=1, le=50)]

HIT_CHARACTERS = 1000
MOST_PREFERENCES = 50


class Tools(NamedTuple):
    """Pass `schemas` as OpenAI's `tools=`. `dispatch(name, arguments)` runs a call, and returns JSON."""

    schemas: list[dict[str, Any]]
    dispatch: Callable[[str, str | Mapping[str, Any]], str]


def tools_of(user: User) -> Tools:
    """No tool takes a user's id, so no call can reach anyone else."""

    def search_history(query: str, k: Count = 5) -> object:
        """Search what this user has said and done."""
        return list(map(_shown, user.search(query, k)))

    def get_preferences(topic: str | None = None) -> object:
        """This user's constraints, which must be respected, and their tastes, on a topic if given."""
        known = user.preferences()
        tastes = user.context(topic).preferences if topic else known[:MOST_PREFERENCES]
        return [
            {"target": p.target, "polarity": p.polarity, "constraint": p.constraint, "strength": p.strength}
            for p in dict.fromkeys([*(p for p in known if p.constraint), *tastes])
        ]

    def search_documents(query: str, k: Count = 5) -> object:
        """Search the shared documents and catalogue, ranked for this user."""
        return list(map(_shown, user.search_documents(query, k)))

    def remember(text: str) -> object:
        """Keep something that the user told you about themselves. Give it in their own words: "I …"."""
        return {"id": user.add(text, kind="note").id}

    functions = by_name([search_history, get_preferences, search_documents, remember])

    def dispatch(name: str, arguments: str | Mapping[str, Any]) -> str:
        if name not in functions:
            raise PersonaGraphError(f"There is no tool {name!r}. Use one of {', '.join(functions)}.")
        return functions[name].call(arguments)

    return Tools([function.schema for function in functions.values()], dispatch)


def _shown(hit: Hit) -> dict[str, object]:
    return {"id": hit.id, "text": shortened(hit.text, HIT_CHARACTERS), "time": hit.time, "why": hit.why}
