"""The Cypher queries that ship for people who explore a store in Neo4j Browser."""

from importlib.resources import files


def named_queries() -> dict[str, str]:
    """The first line of each is a comment that says what it finds, and the second names its parameters."""
    found = files(__package__).joinpath("queries").iterdir()
    return dict(sorted((f.name.removesuffix(".cypher"), f.read_text(encoding="utf-8")) for f in found))
