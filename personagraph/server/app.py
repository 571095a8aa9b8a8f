"""The ASGI application for one open graph."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer

from personagraph.api import PersonaGraph
from personagraph.server.errors import RESPONSES, handle_error
from personagraph.server.guard import HEALTH, Guard
from personagraph.server.routes import routes


def create_app(graph: PersonaGraph, key: str | None) -> FastAPI:
    """There are no pages of API docs, since FastAPI's load their scripts from another host."""
    app = FastAPI(
        title="personagraph",
        version=version("personagraph"),
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.add_middleware(Guard, key=key)
    app.add_exception_handler(RequestValidationError, handle_error)
    # The guard checks the key. This only puts it into the OpenAPI document.
    app.include_router(routes(graph), dependencies=[Depends(HTTPBearer(auto_error=False))] * bool(key))

    @app.get(HEALTH, operation_id="health", responses={status: RESPONSES[status] for status in (403, 503)})
    def health() -> dict[str, str]:
        """Check that the store can be read. This needs no key."""
        graph._services.store.counters()
        return {"status": "ok"}

    # Many tools cannot read the schema of a tuple.
    schemas = app.openapi()["components"]["schemas"]
    schemas["Event"]["properties"]["scale"] = schemas["Add"]["properties"]["scale"]
    return app
