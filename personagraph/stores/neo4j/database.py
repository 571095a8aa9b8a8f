"""One Neo4j database: connecting, its format version, transactions and errors."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.resources import files
from operator import itemgetter
from typing import Any, TypeVar

from msgspec import DecodeError
from neo4j import Driver, GraphDatabase, ManagedTransaction, Record, Session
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

from personagraph.records import StoreError
from personagraph.stores.common import closed_error, damaged_error, format_error
from personagraph.stores.neo4j.address import SIGN_IN_ADVICE, Auth, credentials, read_address

T = TypeVar("T")
Transaction = ManagedTransaction

FORMAT_VERSION = 3
CONNECT_SECONDS = 10
# Long enough for a server to restart.
RETRY_SECONDS = 60
# The driver retries neither a commit that may have landed, nor a read of a node that was deleted meanwhile.
REPEATS = 3

_SET_FORMAT = """
MERGE (s:PgStore {id: 1}) ON CREATE SET s.version = 0, s.written = 0, s.erased = 0
SET s.format = $format, s.reset_version = coalesce(s.reset_version, s.version)
"""


class Database:
    """A connection pool whose transactions are retried, and whose errors are `StoreError`s."""

    def __init__(self, location: str, auth: Auth | None, *, migrate: bool, timeout: float) -> None:
        self._timeout = timeout
        self._address = read_address(location)
        self.name = str(self._address)
        self._closed = False
        self._auth = credentials(auth)
        # By process id. A forked child must neither use nor close the sockets of its parent's driver.
        self._drivers: dict[int, Driver] = {}
        try:
            self._prepare(migrate)
        except BaseException:
            self.close()
            raise

    def transact(self, work: Callable[[Transaction], T]) -> T:
        """Run `work`, which must be safe to repeat. Even reads go to a cluster's leader: followers lag."""
        if self._closed:
            raise closed_error(self.name)
        with self._as_store_errors(), self._session() as session:
            for _ in range(REPEATS):
                try:
                    return session.execute_write(work)
                except IncompleteCommit:
                    continue
                except ClientError as error:
                    if error.code != "Neo.ClientError.Statement.EntityNotFound":
                        raise
            return session.execute_write(work)

    def query(self, cypher: str, read: Callable[[Record], T], /, **parameters: Any) -> list[T]:
        """`read(row)` for each row. A row that it cannot read is reported as damage."""
        return self.transact(lambda tx: list(map(read, tx.run(cypher, parameters))))

    def column(self, cypher: str, /, **parameters: Any) -> list[Any]:
        """The values of a query that returns one column."""
        return self.query(cypher, itemgetter(0), **parameters)

    def run(self, cypher: str, /, **parameters: Any) -> None:
        self.transact(lambda tx: tx.run(cypher, parameters).consume())

    def close(self) -> None:
        self._closed = True
        if driver := self._drivers.pop(os.getpid(), None):
            driver.close()

    def _session(self) -> Session:
        driver = self._drivers.get(os.getpid()) or self._drivers.setdefault(os.getpid(), self._new_driver())
        return driver.session(database=self._address.database)

    def _new_driver(self) -> Driver:
        return GraphDatabase.driver(
            self._address.server,
            auth=self._auth,
            telemetry_disabled=True,
            notifications_min_severity="OFF",
            connection_timeout=CONNECT_SECONDS,
            max_transaction_retry_time=min(RETRY_SECONDS, self._timeout),
            fetch_size=10_000,
        )

    def _prepare(self, migrate: bool) -> None:
        # Not in a managed transaction, whose retries would hide a wrong address for a minute.
        with self._as_store_errors(), self._session() as session:
            found = session.run("MATCH (s:PgStore) RETURN s.format").value()
        if found and found[0] not in range(1, FORMAT_VERSION + 1):
            raise format_error(self.name, found[0], FORMAT_VERSION)
        if not found or (migrate and found[0] != FORMAT_VERSION):
            self._create_schema()

    def _create_schema(self) -> None:
        """Create a store, or migrate an older one, which lacks some indexes and perhaps `reset_version`.

        The format is set last, so an interrupted run is finished by the next to open the store.
        """
        schema = files(__package__).joinpath("schema.cypher").read_text(encoding="utf-8")
        for statement in filter(str.strip, schema.split(";\n")):
            try:
                self.run(statement)
            except StoreError as error:  # another process may have got there first
                if not (isinstance(error.__cause__, ClientError) and "AlreadyExists" in error.__cause__.code):
                    raise
        self.run(_SET_FORMAT, format=FORMAT_VERSION)

    @contextmanager
    def _as_store_errors(self) -> Iterator[None]:
        try:
            yield
        except AuthError:
            raise StoreError(f"{self.name}: the server refused the sign-in. {SIGN_IN_ADVICE}") from None
        except (ServiceUnavailable, SessionExpired, OSError) as error:
            raise StoreError(
                f"{self.name}: the server cannot be reached. Check that it runs, that this is its Bolt port, "
                "and that the address starts with neo4j+s:// if it uses TLS. What was written is kept, so "
                "an import can simply be run again."
            ) from error
        except Neo4jError as error:
            raise StoreError(f"{self.name}: the server reports: {error.message}") from error
        except DriverError as error:
            raise StoreError(f"{self.name}: {error}. Check the address.") from error
        except (ValidationError, DecodeError, KeyError) as error:
            raise damaged_error(self.name) from error
