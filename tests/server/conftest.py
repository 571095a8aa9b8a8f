import socket
import threading
from contextlib import ExitStack

import httpx2
import pytest
import uvicorn

from personagraph.server.app import create_app
from tests.helpers import Scripted


@pytest.fixture
def serve(open_graph):
    """Serves a new graph from a thread on loopback, and gives a client for it."""

    def serve(key=None, **options):
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        app = create_app(open_graph(**{"extractors": [Scripted()], **options}), key)
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        return stack.enter_context(httpx2.Client(base_url=url, trust_env=False, timeout=60))

    with ExitStack() as stack:
        yield serve


@pytest.fixture
def client(serve):
    return serve()
