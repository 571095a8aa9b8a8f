"""The Neo4j store: its four roles, and the calls that concern it as a whole."""

import warnings

from personagraph.records import StoreError
from personagraph.records.settings import STORE_TIMEOUT
from personagraph.records.stored import Counters, ModelIdentity
from personagraph.stores.neo4j import cypher, erasing
from personagraph.stores.neo4j.address import Auth
from personagraph.stores.neo4j.cache import Neo4jCache
from personagraph.stores.neo4j.database import Database
from personagraph.stores.neo4j.documents import Neo4jDocuments
from personagraph.stores.neo4j.events import Neo4jEvents
from personagraph.stores.neo4j.projection import Neo4jProjection
from personagraph.stores.protocols import Store


class Neo4jStore(Neo4jEvents, Neo4jDocuments, Neo4jCache, Neo4jProjection, Store):
    def __init__(
        self, location: str, auth: Auth | None, *, migrate: bool = True, timeout: float = STORE_TIMEOUT
    ) -> None:
        self._database = Database(location, auth, migrate=migrate, timeout=timeout)
        try:
            self.scrub(0)
        except StoreError as error:  # an account that may not write can still read
            warnings.warn(f"An erasure is unfinished. {error}", stacklevel=1)

    @property
    def name(self) -> str:
        return self._database.name

    def identity(self) -> ModelIdentity | None:
        query = f"{cypher.STORE} WHERE s.embedder IS NOT NULL RETURN s.embedder, s.extractor"
        return next(iter(self._database.query(query, ModelIdentity._make)), None)

    def set_identity(self, identity: ModelIdentity) -> None:
        query = f"{cypher.NEXT_SHARED_VERSION} SET s += $identity, s.reset_version = s.version"
        self._database.run(query, identity=identity._asdict())

    def counters(self) -> Counters:
        query = f"{cypher.STORE} RETURN s.written, s.erased, s.version"
        return self._database.query(query, Counters._make)[0]

    def scrub(self, wait: float) -> None:
        """A client cannot reach the server's files, so this only finishes erasures."""
        erasing.sweep(self._database)

    def faults(self) -> list[str]:
        users = self._database.column(
            "MATCH (n:PgEvent) WHERE NOT (n)<-[:DID]-(:PgUser) RETURN DISTINCT n.user"
        )
        return [f"Events of {user!r} are cut off from their user. Import them again." for user in users]

    def close(self, *, keep_empty: bool = True) -> None:
        self._database.close()
