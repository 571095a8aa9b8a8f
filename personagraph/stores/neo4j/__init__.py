"""A store that is a property graph in a Neo4j database. docs/reference/neo4j.md has its schema."""
