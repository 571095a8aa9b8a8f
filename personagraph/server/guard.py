"""What every request must pass before its body is read: the key or a local origin, and the limits."""

import hashlib
import hmac
import ipaddress
import re
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from personagraph.server.errors import describe_error, error_response

KEY_VARIABLE = "PERSONAGRAPH_API_KEY"
HEALTH = "/health"
MAX_BODY_BYTES = 4 * 2**20
TOO_LARGE = f"The body is over the limit of {MAX_BODY_BYTES // 2**20} MiB. Send it in parts."

_AUTHORITY = re.compile(r"(?:\[(?P<v6>[\da-fA-F:.]+)\]|(?P<name>[\w.-]+))(?::(?P<port>\d+))?")


def is_loopback(host: str) -> bool:
    """No other name is looked up, since its owner could point it anywhere."""
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


@dataclass
class Guard:
    """ASGI middleware. It also keeps an unforeseen error from uvicorn, which would log its message."""

    app: ASGIApp
    key: str | None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        if refusal := self._access_refusal(scope["path"], headers) or _request_refusal(scope, headers):
            return await error_response(*refusal)(scope, receive, send)
        try:
            return await self.app(scope, _limited(receive), send)
        except Exception as error:
            return await error_response(*describe_error(error))(scope, receive, send)

    def _access_refusal(self, path: str, headers: Headers) -> tuple[int, str] | None:
        """With no key, any web page that the machine's user opens could otherwise call the server."""
        if self.key:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            is_valid = scheme.lower() == "bearer" and _is_same(
                token.strip().encode("latin-1"), self.key.encode()
            )
            return None if is_valid or path == HEALTH else (401, "Send the key as Authorization: Bearer KEY.")
        if (port := _local_port(headers.get("host", ""))) is None:
            return 403, f"The Host is not this machine. To be called by another name, set {KEY_VARIABLE}."
        if "origin" in headers and _local_port(headers["origin"].removeprefix("http://")) != port:
            return 403, f"The Origin is not this server. To be called from elsewhere, set {KEY_VARIABLE}."
        return None


def _is_same(given: bytes, key: bytes) -> bool:
    """Digests are compared, so that not even the key's length shows in the time."""
    return hmac.compare_digest(hashlib.sha256(given).digest(), hashlib.sha256(key).digest())


def _local_port(authority: str) -> str | None:
    parts = _AUTHORITY.fullmatch(authority)
    return (parts["port"] or "80") if parts and is_loopback(parts["v6"] or parts["name"]) else None


def _request_refusal(scope: Scope, headers: Headers) -> tuple[int, str] | None:
    try:
        unquote_to_bytes(scope["raw_path"]).decode()
    except UnicodeDecodeError:  # read leniently, two users' ids would become one
        return 400, "The path is not percent-encoded UTF-8."
    if (length := int(headers.get("content-length", 0))) > MAX_BODY_BYTES:
        return 413, TOO_LARGE
    has_body = length or "transfer-encoding" in headers
    if has_body and not headers.get("content-type", "").lower().startswith("application/json"):
        return 415, "Send the body as JSON, with Content-Type: application/json."
    return None


def _limited(receive: Receive) -> Receive:
    """For a body that comes in chunks, with no length."""
    size = 0

    async def limited() -> Message:
        nonlocal size
        message = await receive()
        if (size := size + len(message.get("body", b""))) > MAX_BODY_BYTES:
            raise HTTPException(413, TOO_LARGE)
        return message

    return limited
