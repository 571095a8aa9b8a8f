"""Starting the server: uvicorn, with worker processes that each open the store."""

import atexit
import json
import logging
import os
from typing import Any

import uvicorn
from fastapi import FastAPI

from personagraph.api import PersonaGraph
from personagraph.records import InputError, Settings
from personagraph.server.app import create_app
from personagraph.server.guard import KEY_VARIABLE, is_loopback

# How uvicorn's workers, which take no arguments, learn what to open.
OPTIONS_VARIABLE = "_PERSONAGRAPH_SERVER_OPTIONS"
# A client is better told to try again than kept waiting.
STORE_TIMEOUT = 10.0
# A worker that takes longer to answer its parent is killed. Clustering holds the GIL for seconds.
HEALTH_CHECK_SECONDS = 60


def serve(host: str, port: int, workers: int, **options: Any) -> None:
    """Serve until a signal comes. `options` are `redact`, and arguments of `PersonaGraph`."""
    if not (_key() or is_loopback(host)):
        raise InputError(f"{host!r} is not a loopback address, so others could reach it. Set {KEY_VARIABLE}.")
    if workers > 1 and options["store"] == ":memory:":
        raise InputError("Workers cannot share a :memory: store. Give a file, or use one worker.")
    _open(**options).close()  # so that a fault is told once, and a migration is done before any worker starts
    os.environ[OPTIONS_VARIABLE] = json.dumps(options)
    uvicorn.run(
        f"{__name__}:{worker_app.__name__}",
        factory=True,
        host=host,
        port=port,
        workers=workers,
        ws="none",
        access_log=False,  # an address may hold anything
        timeout_worker_healthcheck=HEALTH_CHECK_SECONDS,
    )


def worker_app() -> FastAPI:
    if not logging.getLogger("personagraph").handlers:
        logging.basicConfig(format="%(levelname)s: %(message)s")
    graph = _open(**json.loads(os.environ[OPTIONS_VARIABLE]))
    atexit.register(graph.close)
    graph._services.load_models()
    return create_app(graph, _key())


def _open(*, redact: bool, **options: Any) -> PersonaGraph:
    return PersonaGraph(**options, settings=Settings(redact=redact, store_timeout=STORE_TIMEOUT))


def _key() -> str | None:
    return os.environ.get(KEY_VARIABLE, "").strip() or None
