"""The commands that read a store."""

from typing import Annotated, Any

import typer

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

app = typer.Typer()

Mode = Annotated[
    Any, typer.Option("--mode", parser=str, metavar="MODE", help="auto, local, global, drift or flat.")
]
History = Annotated[bool, typer.Option("--history", help="Also those that have ended.")]
Cohorts = Annotated[bool, typer.Option("--cohorts", help="Add what people like this user choose.")]
MaxTokens = Annotated[int, typer.Option("--max-tokens", help="The context's budget.")]


@app.command()
def ask(
    query: Query,
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    llm: Llm = None,
    as_of: AsOf = None,
    mode: Mode = "auto",
    cohorts: Cohorts = False,
    agents: Annotated[bool, typer.Option("--agents", help="Let the agents search and check.")] = False,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Answer a question for one user, with citations."""
    with open_user(store, user, embedder=embedder, llm=llm) as person:
        answer = person.ask(query, as_of=as_of, mode=mode, cohorts=cohorts, agents=agents)
    show(answer if as_json else answer_text(answer), as_json)


@app.command()
def search(
    query: Query,
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    k: Count = 10,
    as_of: AsOf = None,
    mode: Mode = "auto",
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Search one user's history."""
    with open_user(store, user, embedder=embedder) as person:
        show_table(person.search(query, k, as_of=as_of, mode=mode), ["id", "time", "text", "why"], as_json)


@app.command()
def context(
    query: Query,
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    max_tokens: MaxTokens = 1500,
    as_of: AsOf = None,
    mode: Mode = "auto",
    cohorts: Cohorts = False,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """Print what a model would be given to answer a question."""
    with open_user(store, user, embedder=embedder) as person:
        show(person.context(query, max_tokens, as_of=as_of, mode=mode, cohorts=cohorts), as_json)


@app.command()
def profile(
    store: Store = DEFAULT_STORE, user: UserId = None, embedder: Embedder = None, as_json: Json = False
) -> None:
    """Say who a user is."""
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
    columns = ["target", "polarity", "strength", "constraint", "source", "since", "until"]
    with open_user(store, user, embedder=embedder) as person:
        show_table(person.preferences(as_of, history), columns, as_json)


@app.command()
def facts(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    as_of: AsOf = None,
    history: History = False,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """List what holds of a user and the people around them."""
    with open_user(store, user, embedder=embedder) as person:
        show_table(person.facts(as_of, history), ["subject", "relation", "value", "since", "until"], as_json)


@app.command()
def communities(
    store: Store = DEFAULT_STORE,
    user: UserId = None,
    level: Annotated[int, typer.Option(help="0 for broad themes, 1 for narrower ones.")] = 0,
    embedder: Embedder = None,
    as_json: Json = False,
) -> None:
    """List the themes of a user's history."""
    with open_user(store, user, embedder=embedder) as person:
        show_table(person.communities(level), ["title", "summary"], as_json)


@app.command()
def events(
    store: Store = DEFAULT_STORE, user: UserId = None, embedder: Embedder = None, as_json: Json = False
) -> None:
    """List a user's events in time order."""
    with open_user(store, user, embedder=embedder) as person:
        show_table(person.events(), ["id", "time", "kind", "role", "item", "value", "title", "text"], as_json)


@app.command()
def users(store: Store = DEFAULT_STORE, embedder: Embedder = None, as_json: Json = False) -> None:
    """List the users' ids."""
    with open_existing(store, embedder=embedder) as graph:
        show(graph.users() if as_json else "\n".join(graph.users()), as_json)
