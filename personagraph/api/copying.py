"""Moving a store between SQLite and Neo4j."""

from contextlib import closing

from personagraph import indexing
from personagraph.indexing import ProgressChoice
from personagraph.records import PersonaGraphError
from personagraph.stores import Auth, Location, is_missing, open_store


def copy_store(
    source: Location,
    target: Location,
    *,
    source_auth: Auth | None = None,
    target_auth: Auth | None = None,
    progress: ProgressChoice = None,
) -> None:
    """Copy all users and documents, with what was derived from them. No model runs.

    The target must hold nothing that the source lacks. Run an interrupted copy again to finish it.
    """
    if is_missing(source):
        raise PersonaGraphError(f"{source}: no such store.")
    with closing(open_store(source, source_auth)) as old, closing(open_store(target, target_auth)) as new:
        indexing.copy(old, new, progress)
