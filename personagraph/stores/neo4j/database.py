"""One Neo4j database: connecting, its format version, transactions and errors."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.resources import files
from typing import Any, TypeVar

from neo4j import GraphDatabase, ManagedTransaction, Record
from neo4j.exceptions import (
    AuthError,
    ClientError,
    DriverError,
    IncompleteCommit,
    Neo4jError,
    ServiceUnavailable,
    SessionExpired,
)
from pydantic import ValidationError

from personagraph.records import PersonaGraphError
from personagraph.stores.errors import closed, damaged, other_format
from personagraph.stores.neo4j.address import SIGN_IN, Auth, credentials, read_address

T = TypeVar("T")
Transaction = ManagedTransaction

FORMAT_VERSION = 1
CONNECT_SECONDS = 10
# Long enough for a server to restart.
RETRY_SECONDS = 60


class Database:
    def __init__(self, location: str, auth: Auth | None) -> None:
        self._address = read_address(location)
        self.name = str(self._address)
        self._closed = False
        with self._clear_errors():
            self._driver = GraphDatabase.driver(
                self._address.server,
                auth=credentials(auth),
                telemetry_disabled=True,
                notifications_min_severity="OFF",
                connection_timeout=CONNECT_SECONDS,
                max_transaction_retry_time=RETRY_SECONDS,
                fetch_size=10_000,
            )
        try:
            self._prepare()
        except BaseException:
            self.close()
            raise

    def transact(self, work: Callable[[Transaction], T]) -> T:
        """`work` must be safe to repeat. Reads go to a cluster's leader too, since a follower may lag."""
        if self._closed:
            raise closed(self.name)
        with self._clear_errors(), self._driver.session(database=self._address.database) as session:
            with suppress(IncompleteCommit):  # the driver leaves this one to us, as it may have landed
                return session.execute_write(work)
            return session.execute_write(work)

    def query(self, cypher: str, read: Callable[[Record], T], /, **parameters: Any) -> list[T]:
        return self.transact(lambda tx: list(map(read, tx.run(cypher, parameters))))

    def run(self, cypher: str, /, **parameters: Any) -> None:
        self.transact(lambda tx: tx.run(cypher, parameters).consume())

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._driver.close()

    def _prepare(self) -> None:
        # Not in a managed transaction, whose retries would hide a wrong address for a minute.
        with self._clear_errors(), self._driver.session(database=self._address.database) as session:
            found = session.run("MATCH (s:PgStore) RETURN s.format").value()
        if not found:
            self._create_schema()
        elif found[0] != FORMAT_VERSION:
            raise other_format(self.name, found[0], FORMAT_VERSION)

    def _create_schema(self) -> None:
        """The PgStore node comes last, so a half-made schema is finished by the next to open it."""
        schema = files(__package__).joinpath("schema.cypher").read_text(encoding="utf-8")
        for statement in filter(str.strip, schema.split(";\n")):
            try:
                self.run(statement)
            except PersonaGraphError as error:  # another process may have got there first
                if not (isinstance(error.__cause__, ClientError) and "AlreadyExists" in error.__cause__.code):
                    raise
        self.run(
            "MERGE (s:PgStore {id: 1}) "
            "ON CREATE SET s.format = $format, s.version = 0, s.written = 0, s.erased = 0",
            format=FORMAT_VERSION,
        )

    @contextmanager
    def _clear_errors(self) -> Iterator[None]:
        try:
            yield
        except AuthError:
            raise PersonaGraphError(f"{self.name}: the server refused the sign-in. {SIGN_IN}") from None
        except (ServiceUnavailable, SessionExpired, OSError) as error:
            raise PersonaGraphError(
                f"{self.name}: the server cannot be reached. Check that it runs, that this is its Bolt port, "
                "and that the address starts with neo4j+s:// if it uses TLS. What was written is kept, so "
                "an import can simply be run again."
            ) from error
        except Neo4jError as error:
            raise PersonaGraphError(f"{self.name}: the server reports: {error.message}") from error
        except DriverError as error:
            raise PersonaGraphError(f"{self.name}: {error}. Check the address.") from error
        except (ValidationError, KeyError) as error:
            raise damaged(self.name) from error
