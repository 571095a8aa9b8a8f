"""Where a server is and who signs in. No message here repeats what could be a password."""

import os
from typing import NamedTuple, TypeAlias
from urllib.parse import urlsplit

from personagraph.records import PersonaGraphError

Auth: TypeAlias = tuple[str, str]

SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")
SIGN_IN = "Pass auth=(name, password), or set NEO4J_USERNAME and NEO4J_PASSWORD."


class Address(NamedTuple):
    """With no `database`, the account's home database is meant."""

    server: str
    database: str | None

    def __str__(self) -> str:
        return f"{self.server}/{self.database}" if self.database else self.server


def read_address(location: str) -> Address:
    if "@" in location:
        raise PersonaGraphError(f"A Neo4j address must not hold credentials. {SIGN_IN}")
    try:
        parts = urlsplit(location)
        is_valid = parts.hostname and parts.port != 0 and not (parts.query or parts.fragment)
    except ValueError:
        is_valid = False
    if not is_valid:
        raise PersonaGraphError("Write a Neo4j address as neo4j://HOST, with :PORT and /DATABASE if need be.")
    return Address(f"{parts.scheme}://{parts.netloc}", parts.path.strip("/") or None)


def credentials(auth: Auth | None) -> Auth | None:
    """None suits a server that asks for no password."""
    if auth is None:
        password = os.environ.get("NEO4J_PASSWORD")
        return (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
    if not (isinstance(auth, tuple | list) and len(auth) == 2 and all(isinstance(p, str) for p in auth)):
        raise PersonaGraphError("auth is a pair of strings: (name, password).")
    return auth[0], auth[1]
