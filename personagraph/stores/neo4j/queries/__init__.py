"""Ready-made Cypher queries, for people who explore a store in Neo4j Browser."""

from importlib.resources import files


def named_queries() -> dict[str, str]:
    """Each query by name. Its first line says what it finds, and its second sets example parameters."""
    names = sorted(file.name for file in files(__package__).iterdir() if file.name.endswith(".cypher"))
    return {name.removesuffix(".cypher"): (files(__package__) / name).read_text("utf-8") for name in names}
