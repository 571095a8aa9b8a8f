"""The routes. Each is a Python call, by its name: a POST whose body has the arguments."""

import inspect
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any

from fastapi import APIRouter, Path, Response
from fastapi.responses import HTMLResponse, StreamingResponse
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.convertors import PathConvertor, register_url_convertor

from personagraph.api import PersonaGraph, User
from personagraph.records import Answer, AnswerStream, Context, Event, Fact, Hit, IngestReport, Preference
from personagraph.runtime.exports import Exporter
from personagraph.server import bodies
from personagraph.server.errors import RESPONSES, describe_error

USER = "/users/{id:user}"
# The path, the call, its arguments and its result.
USER_CALLS: list[tuple[str, Callable[..., object], type[bodies.Body], Any]] = [
    ("messages", User.add_messages, bodies.AddMessages, list[Event]),
    ("add", User.add, bodies.Add, Event),
    ("events", User.events, bodies.Events, list[Event]),
    ("search", User.search, bodies.Search, list[Hit]),
    ("context", User.context, bodies.GetContext, Context),
    ("ask", User.ask, bodies.Ask, Answer),
    ("profile", User.profile, bodies.Body, str),
    ("facts", User.facts, bodies.Facts, list[Fact]),
    ("preferences", User.preferences, bodies.Preferences, list[Preference]),
    ("correct", User.correct, bodies.Correct, Event),
    ("retract", User.retract, bodies.Retract, Event),
    ("set_fact", User.set_fact, bodies.SetFact, Event),
    ("recommend", User.recommend, bodies.Recommend, list[Hit]),
    ("search_documents", User.search_documents, bodies.SearchDocuments, list[Hit]),
    ("forget", User.forget, bodies.Forget, list[Event]),
]
# The page runs its own script, in an origin of its own, and can reach nothing.
PAGE_POLICY = (
    "sandbox allow-scripts; default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'"
)

_EVENT = {"event": {"enum": ["text", "answer", "error"]}, "data": {"contentMediaType": "application/json"}}
EVENT_STREAM = {"text/event-stream": {"schema": {"type": "object", "properties": _EVENT}}}

UserId = Annotated[str, Path(description="The user's id, percent-encoded.", examples=["ana"])]


class _UserConvertor(PathConvertor):
    """An id may hold any character, so a route is known by what follows the last slash."""

    regex = "(?s:.+)"


register_url_convertor("user", _UserConvertor())


def routes(graph: PersonaGraph) -> APIRouter:
    """FastAPI runs each plain function on a thread."""
    router = APIRouter(
        prefix="/v1", responses=RESPONSES, generate_unique_id_function=lambda route: route.name
    )
    for path, call, body, result in USER_CALLS:
        summary = (call.__doc__ or "").partition("\n")[0]
        endpoint = _endpoint(graph, call, body)
        router.post(f"{USER}/{path}", name=call.__name__, description=summary, response_model=result)(
            endpoint
        )

    @router.post(f"{USER}/ask_stream", response_class=Response, responses={200: {"content": EVENT_STREAM}})
    def ask_stream(id: UserId, body: bodies.GetContext) -> Response:
        """Answer as server-sent events: `text` for each piece, and then `answer` or `error`."""
        stream = graph.user(id).ask_stream(**body.arguments())
        first = next(stream, None)  # so that a dead model fails before the status is sent
        return StreamingResponse(_events(first, stream), media_type="text/event-stream")

    @router.post(f"{USER}/forget_user")
    def forget_user(id: UserId, body: bodies.Body | None = None) -> int:
        """Erase the user, and return the number of their events."""
        return graph.forget_user(id)

    @router.post(f"{USER}/export", response_model=bodies.Object)
    def export(id: UserId, body: bodies.Body | None = None) -> Response:
        """Return all that is held of the user."""
        return _json(b"".join(Exporter(graph._services, graph.user(id).id).json_pieces()))

    @router.get(f"{USER}/explore", response_class=HTMLResponse)
    def explore(id: UserId) -> Response:
        """Return a web page in which to search and click through the user's graph."""
        page = Exporter(graph._services, graph.user(id).id).page()
        return HTMLResponse(
            page, headers={"Content-Security-Policy": PAGE_POLICY, "Cache-Control": "no-store"}
        )

    @router.post("/documents")
    def add_documents(body: bodies.AddDocuments) -> IngestReport:
        """Add or replace documents in the catalogue that all users share."""
        return graph.add_documents(body.documents, progress=False)

    @router.post("/remove_documents")
    def remove_documents(body: bodies.RemoveDocuments) -> IngestReport:
        """Remove documents from the catalogue."""
        return graph.remove_documents(body.ids)

    return router


def _endpoint(
    graph: PersonaGraph, call: Callable[..., object], model: type[bodies.Body]
) -> Callable[..., Response]:
    """The body may be left out if every argument has a default."""

    def endpoint(id: str, body: bodies.Body | None) -> Response:
        return _json(to_json(call(graph.user(id), **(body.arguments() if body else {}))))

    is_required = any(field.is_required() for field in model.model_fields.values())
    kind, default = inspect.Parameter.KEYWORD_ONLY, inspect.Parameter.empty if is_required else None
    parameters = [
        inspect.Parameter("id", kind, annotation=UserId),
        inspect.Parameter("body", kind, annotation=model if is_required else model | None, default=default),
    ]
    endpoint.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    return endpoint


def _json(content: bytes) -> Response:
    return Response(content, media_type="application/json")


async def _events(piece: str | None, stream: AnswerStream) -> AsyncIterator[bytes]:
    """The model is stopped if the client goes away."""
    try:
        while piece is not None:
            yield _event("text", piece)
            piece = await run_in_threadpool(next, stream, None)
        yield _event("answer", stream.answer)
    except Exception as error:
        yield _event("error", {"detail": describe_error(error)[1]})
    finally:
        stream.close()


def _event(name: str, data: object) -> bytes:
    return b"event: %b\ndata: %b\n\n" % (name.encode(), to_json(data))
