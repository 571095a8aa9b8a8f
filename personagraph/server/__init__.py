"""The HTTP server: a thin layer over the Python API. It needs the extra `server`."""

from importlib.util import find_spec

from personagraph.records.errors import missing_extra

if not all(map(find_spec, ("fastapi", "uvicorn"))):
    raise missing_extra("The HTTP server", "server")
