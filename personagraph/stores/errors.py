"""What every store says alike."""

from personagraph.records import PersonaGraphError


def closed(name: str) -> PersonaGraphError:
    return PersonaGraphError(f"{name}: the graph is closed. Open it again.")


def damaged(name: str) -> PersonaGraphError:
    return PersonaGraphError(f"{name}: a record is damaged. Restore a backup.")


def other_format(name: str, theirs: object, ours: int) -> PersonaGraphError:
    return PersonaGraphError(
        f"{name}: the store has format {theirs}, and this personagraph reads format {ours}. "
        "Upgrade personagraph."
    )
