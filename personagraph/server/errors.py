"""Errors as responses, each {"detail": "the cause"}, and as log records with no user's text."""

import logging
import traceback
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel

from personagraph.records import InputError, ModelError, StoreError

logger = logging.getLogger(__name__)

MAX_FAULTS = 5
RETRY_SECONDS = 5


class Error(BaseModel):
    detail: str


RESPONSES: dict[int | str, dict[str, Any]] = {
    status: {
        "description": description,
        "content": {"application/json": {"schema": Error.model_json_schema()}},
    }
    for status, description in {
        400: "The request cannot be read.",
        401: "The key is missing or wrong.",
        403: "There is no key, and the Host or Origin is not this machine.",
        404: "There is no such route.",
        413: "The body is too large.",
        415: "The body is not sent as JSON.",
        422: "An argument is invalid.",
        503: "The store is busy or away, or a model failed.",
    }.items()
}


def error_response(status: int, detail: str) -> Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": str(RETRY_SECONDS)}}.get(status)
    body = Error(detail=detail.encode(errors="replace").decode()).model_dump_json()
    return Response(body, status, headers, "application/json")


async def handle_error(_: Request, error: Exception) -> Response:
    return error_response(*describe_error(error))


def describe_error(error: Exception) -> tuple[int, str]:
    """The status and the cause. Only a store's message is logged, since others may quote a request."""
    if isinstance(error, RequestValidationError):
        return 422, " ".join(map(_fault, error.errors()[:MAX_FAULTS]))
    if isinstance(error, InputError):
        return 422, str(error)
    if isinstance(error, StoreError | ModelError):
        logger.warning("A request failed: %s", error if isinstance(error, StoreError) else "a model failed.")
        return 503, str(error)
    frames = "".join(traceback.format_tb(error.__traceback__))
    logger.error("A request failed with %s:\n%s", type(error).__name__, frames)
    return 500, f"personagraph failed with {type(error).__name__}. The server's log shows where."


def _fault(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']}, at character {fault['loc'][-1]}."
    return f"{'.'.join(map(str, fault['loc'][1:])) or 'The body'}: {fault['msg']}."
