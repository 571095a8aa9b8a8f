"""The commands that query a store."""

import json
from typing import Annotated, Any

from typer import Argument, Option, Typer

from personagraph.cli.options import (
    DEFAULT_STORE,
    AsOf,
    Count,
    Embedder,
    Json,
    Llm,
    Query,
    Store,
    UserId,
    open_existing,
    open_user,
)
from personagraph.cli.output import answer_text, show, show_table
from personagraph.records import InputError

app = Typer()

Mode = Annotated[
    Any, Option("--mode", parser=str, metavar="MODE", help="auto, local, global, drift or flat.")
]
History = Annotated[bool, Option("--history", help="Include those that have ended.")]
Cohorts = Annotated[bool, Option("--cohorts", help="Include what similar users choose.")]
Filters = Annotated[
    str | None,
    Option("--filters", metavar="JSON", help='Only what meets conditions: {"tags": "jazz"}.'),
]
DocumentFilters = Annotated[
    str | None, Option("--document-filters", metavar="JSON", help="The same, for the shared documents.")
]
MaxTokens = Annotated[int, Option("--max-tokens", help="The context's size limit.")]


@app.command()
def ask(
    query: Query,
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    llm: Llm = None,
    as_of: AsOf = None,
    mode: Mode = "auto",
    cohorts: Cohorts = False,
    agents: Annotated[bool, Option("--agents", help="Have agents search and check the answer.")] = False,
    filters: Filters = None,
    document_filters: DocumentFilters = None,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Answer a question for one user, with citations."""
    with open_user(store, user, embedder=embedder, llm=llm) as person:
        answer = person.ask(
            query,
            as_of=as_of,
            mode=mode,
            cohorts=cohorts,
            agents=agents,
            filters=_parsed(filters),
            document_filters=_parsed(document_filters),
        )
    show(answer if as_json else answer_text(answer), as_json)


@app.command()
def search(
    query: Query,
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    k: Count = 10,
    as_of: AsOf = None,
    mode: Mode = "auto",
    filters: Filters = None,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Search one user's history."""
    with open_user(store, user, embedder=embedder) as person:
        hits = person.search(query, k, as_of=as_of, mode=mode, filters=_parsed(filters))
    show_table(hits, ["id", "time", "text", "why"], as_json)


@app.command()
def context(
    query: Query,
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    max_tokens: MaxTokens = 1500,
    as_of: AsOf = None,
    mode: Mode = "auto",
    cohorts: Cohorts = False,
    filters: Filters = None,
    document_filters: DocumentFilters = None,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Print the context that an LLM would get for a question."""
    with open_user(store, user, embedder=embedder) as person:
        found = person.context(
            query,
            max_tokens,
            as_of=as_of,
            mode=mode,
            cohorts=cohorts,
            filters=_parsed(filters),
            document_filters=_parsed(document_filters),
        )
    show(found, as_json)


@app.command()
def profile(
    store: Store = DEFAULT_STORE, user: UserId = None, embedder: Embedder = None, as_json: Json = False
) -> None:
    """Print a user's profile."""
    with open_user(store, user, embedder=embedder) as person:
        show({"user": person.id, "text": person.profile()} if as_json else person.profile(), as_json)


@app.command()
def preferences(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    as_of: AsOf = None,
    history: History = False,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """List a user's likes and dislikes."""
    columns = ["target", "polarity", "strength", "constraint", "source", "since", "until", "id"]
    with open_user(store, user, embedder=embedder) as person:
        show_table(person.preferences(as_of, history), columns, as_json)


@app.command()
def facts(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    as_of: AsOf = None,
    history: History = False,
    subject: Annotated[str | None, Option(help="Only about: user, a name, or a role.")] = None,
    relation: Annotated[str | None, Option(help="Only of this relation, such as lives_in.")] = None,
    value: Annotated[str | None, Option(help="Only with this value.")] = None,
    topic: Annotated[str | None, Option(help="Only of this topic, such as health.")] = None,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """List the facts about a user and the people they mention."""
    with open_user(store, user, embedder=embedder) as person:
        found = person.facts(as_of, history, subject=subject, relation=relation, value=value, topic=topic)
    show_table(found, ["subject", "relation", "value", "since", "until", "id"], as_json)


@app.command()
def about(
    name: Annotated[str, Argument(help="A name, or a role such as brother.")],
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Print what is known of one person, place or thing."""
    with open_user(store, user, embedder=embedder) as person:
        show(person.about(name), as_json)


@app.command()
def communities(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    level: Annotated[int, Option(help="0 for broad themes, 1 for narrower ones.")] = 0,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """List the communities (themes) in a user's history."""
    with open_user(store, user, embedder=embedder) as person:
        show_table(person.communities(level), ["title", "summary"], as_json)


@app.command()
def events(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    filters: Filters = None,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """List a user's events in time order."""
    with open_user(store, user, embedder=embedder) as person:
        found = person.events(filters=_parsed(filters))
    show_table(found, ["id", "time", "kind", "role", "item", "value", "title", "text"], as_json)


@app.command()
def users(store: Store = DEFAULT_STORE, embedder: Embedder = None, as_json: Json = False) -> None:
    """List the users' ids."""
    with open_existing(store, embedder=embedder) as graph:
        show(graph.users() if as_json else "\n".join(graph.users()), as_json)


@app.command()
def recommend(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    k: Count = 10,
    filters: Filters = None,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Recommend items that a user has not seen."""
    with open_user(store, user, embedder=embedder) as person:
        show_table(person.recommend(k, filters=_parsed(filters)), ["id", "text", "why"], as_json)


@app.command()
def search_documents(
    query: Query,
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    k: Count = 10,
    unseen: Annotated[bool, Option("--unseen", help="Leave out what the user has seen.")] = False,
    filters: Filters = None,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Search the shared documents, personalized for one user."""
    with open_user(store, user, embedder=embedder) as person:
        hits = person.search_documents(query, k, unseen=unseen, filters=_parsed(filters))
    show_table(hits, ["id", "text", "why"], as_json)


@app.command()
def cohorts(store: Store = DEFAULT_STORE, embedder: Embedder = None, as_json: Json = False) -> None:
    """List groups of users with similar interests."""
    with open_existing(store, embedder=embedder) as graph:
        show_table(graph.cohorts(), ["title", "summary", "users"], as_json)


def _parsed(filters: str | None) -> Any:
    try:
        return None if filters is None else json.loads(filters)
    except (ValueError, RecursionError) as error:
        raise InputError(f'A filter is JSON, such as \'{{"tags": "jazz"}}\'. {error}.') from None
