"""Parsing a server's address and finding its credentials. No error repeats what could be a password."""

import os
from typing import NamedTuple, TypeAlias
from urllib.parse import urlsplit

from personagraph.records import InputError

Auth: TypeAlias = tuple[str, str]

SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")
SIGN_IN_ADVICE = "Pass auth=(name, password), or set NEO4J_USERNAME and NEO4J_PASSWORD."


class Address(NamedTuple):
    """A server's URI and a database on it. None stands for the account's home database."""

    server: str
    database: str | None

    def __str__(self) -> str:
        return f"{self.server}/{self.database}" if self.database else self.server


def read_address(location: str) -> Address:
    if "@" in location:
        raise InputError(f"A Neo4j address must not hold credentials. {SIGN_IN_ADVICE}")
    try:
        parts = urlsplit(location)
        is_valid = parts.hostname and parts.port != 0 and not (parts.query or parts.fragment)
    except ValueError:
        is_valid = False
    if not is_valid:
        raise InputError("Write a Neo4j address as neo4j://HOST, with :PORT and /DATABASE if need be.")
    return Address(f"{parts.scheme}://{parts.netloc}", parts.path.strip("/") or None)


def credentials(auth: Auth | None) -> Auth | None:
    """`auth`, or else the environment's credentials, or else None for a server that needs none."""
    if auth is None:
        password = os.environ.get("NEO4J_PASSWORD")
        return (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
    if not (isinstance(auth, tuple | list) and len(auth) == 2 and all(isinstance(p, str) for p in auth)):
        raise InputError("auth is a pair of strings: (name, password).")
    return auth[0], auth[1]
