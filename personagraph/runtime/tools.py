"""One user's graph as tools for an LLM."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from personagraph.agents.tool_use import tools_by_name
from personagraph.graph.lookup import FactPattern, entity_details, find_facts
from personagraph.models.topics import topics_named
from personagraph.queries.filters import FIELDS, OPERATORS, parse_filters
from personagraph.records import Document, Event, Fact, Hit, InputError, Preference
from personagraph.records.extraction import THE_USER
from personagraph.records.results import Tools
from personagraph.records.settings import field_key
from personagraph.runtime import corrections
from personagraph.runtime.graphs import Parts
from personagraph.runtime.queries import QueryService
from personagraph.runtime.services import Services
from personagraph.text.formatting import shortened

_FILTERS = (
    "Conditions that must all hold, such as {example}. The fields are {fields} and metadata.NAME. "
    'Each takes a value, or some of {operators}. "or" takes a list of filters, and "not" one.'
)


def _filters_field(record: type[Event | Document], example: str) -> Any:
    names = {"fields": ", ".join(FIELDS[record]), "operators": ", ".join(OPERATORS)}
    return Field(description=_FILTERS.format(example=example, **names))


Count = Annotated[int, Field(ge=1, le=50)]
EventFilters = Annotated[dict[str, Any] | None, _filters_field(Event, '{"time": {"gte": "2025-01-01"}}')]
DocumentFilters = Annotated[
    dict[str, Any] | None, _filters_field(Document, '{"metadata.price": {"lte": 30}}')
]

MAX_HIT_CHARACTERS = 1000
MAX_PREFERENCES = 50
MAX_FACTS = 50


def tools_for(queries: QueryService) -> Tools:
    """The tools for one user. Their docstrings are sent to the LLM. None takes a user's id."""
    tools = tools_by_name([*_history_tools(queries), *_fact_tools(queries.services, queries.user)])

    def dispatch(name: str, arguments: str | Mapping[str, Any]) -> str:
        if name not in tools:
            raise InputError(f"There is no tool {name!r}. Use one of {', '.join(tools)}.")
        return tools[name].call(arguments)

    return Tools([tool.schema for tool in tools.values()], dispatch)


def _history_tools(queries: QueryService) -> list[Callable[..., object]]:
    services, user = queries.services, queries.user

    def search_history(query: str, k: Count = 5, filters: EventFilters = None) -> object:
        """Search what this user has said and done."""
        options = replace(queries.options, filter=parse_filters(filters, Event))
        return list(map(_as_json, replace(queries, options=options).search(query, k)))

    def get_preferences(topic: str | None = None) -> object:
        """This user's constraints, which must be respected, and their tastes, on a topic if given."""
        known = services.graphs.load(user, Parts.PREFERENCES).preferences
        tastes = queries.context(topic).preferences if topic else known[:MAX_PREFERENCES]
        return list(map(_preference_as_json, dict.fromkeys([*(p for p in known if p.constraint), *tastes])))

    def search_documents(query: str, k: Count = 5, filters: DocumentFilters = None) -> object:
        """Search the shared documents and catalogue, ranked for this user."""
        hits = services.recommender.search(user, query, k, False, parse_filters(filters, Document))
        return [_as_json(hit) | _chosen_fields(hit, services) for hit in hits]

    def remember(text: str) -> object:
        """Keep something that the user told you about themselves. Give it in their own words: "I …"."""
        return {"id": queries.record(text, kind="note").id}

    return [search_history, get_preferences, search_documents, remember]


def _fact_tools(services: Services, user: str) -> list[Callable[..., object]]:
    def get_facts(
        subject: str | None = None,
        relation: str | None = None,
        value: str | None = None,
        topic: str | None = None,
    ) -> object:
        """Facts about this user (subject "user") and their people, such as relation "lives_in", or subject
        "brother", or topic "health". Give nothing for all of them."""
        pattern = FactPattern(subject, relation, value, topics_named([topic]) if topic else None)
        return list(
            map(
                _fact_as_json,
                find_facts(services.graphs.load(user, Parts.MEMORIES), pattern, False)[:MAX_FACTS],
            )
        )

    def about(name: str) -> object:
        """What is known of one person, pet, place or thing in this user's life, by name or role."""
        found = entity_details(services.graphs.load(user, Parts.KNOWLEDGE), name)
        return {
            "name": found.entity.name,
            "type": found.entity.type,
            "facts": list(map(_fact_as_json, found.facts[:MAX_FACTS])),
            "preferences": list(map(_preference_as_json, found.preferences)),
        }

    def retract(id: str) -> object:
        """End a fact or a preference, by its id, when the user says that it is wrong or over."""
        return {"id": corrections.retract(services, user, id).id}

    def set_fact(
        relation: str, value: Annotated[str, Field(pattern=r"\S")], subject: str = THE_USER
    ) -> object:
        """State or replace a fact that the user corrected, such as relation "works_at"."""
        return {"id": corrections.set_fact(services, user, relation, value.strip(), subject).id}

    return [get_facts, about, retract, set_fact]


def _preference_as_json(p: Preference) -> dict[str, object]:
    return {name: getattr(p, name) for name in ("target", "polarity", "constraint", "strength", "id")}


def _fact_as_json(fact: Fact) -> dict[str, object]:
    return {name: getattr(fact, name) for name in ("subject", "relation", "value", "since", "id")}


def _chosen_fields(hit: Hit, services: Services) -> dict[str, object]:
    chosen = {
        name: value for name, value in hit.metadata.items() if field_key(name) in services.prompt_fields
    }
    return {"metadata": chosen} if chosen else {}


def _as_json(hit: Hit) -> dict[str, object]:
    return {"id": hit.id, "text": shortened(hit.text, MAX_HIT_CHARACTERS), "time": hit.time, "why": hit.why}
