"""A Neo4j database as JSON and back, in plain Cypher. `cypher(query, **parameters)` gives rows as tuples."""

import json
from base64 import b64decode, b64encode
from datetime import datetime
from itertools import groupby


def dump(cypher, path):
    schema = [
        *cypher("SHOW CONSTRAINTS YIELD createStatement"),
        *cypher(
            "SHOW INDEXES YIELD * WHERE owningConstraint IS NULL AND type <> 'LOOKUP' RETURN createStatement"
        ),
    ]
    nodes = cypher("MATCH (n) RETURN labels(n) AS labels, elementId(n), properties(n) ORDER BY labels")
    links = cypher(
        "MATCH (a)-[r]->(b) RETURN type(r) AS t, elementId(a), elementId(b), properties(r) ORDER BY t"
    )
    number = {id: n for n, (_, id, _) in enumerate(nodes)}
    parts = {
        "schema": [statement for (statement,) in schema],
        "nodes": [[":".join(labels), number[id], own] for labels, id, own in nodes],
        "relationships": [[kind, number[start], number[end], own] for kind, start, end, own in links],
    }
    sections = (
        f'"{name}": [\n'
        + ",\n".join(json.dumps(row, default=_encoded, sort_keys=True) for row in rows)
        + "\n]"
        for name, rows in parts.items()
    )
    path.write_text("{\n" + ",\n".join(sections) + "\n}\n")


def load(cypher, path):
    saved = json.loads(path.read_text(), object_hook=_decoded)
    for statement in saved["schema"]:
        cypher(statement)
    ids = {}
    for labels, rows in groupby(saved["nodes"], lambda row: row[0]):
        create = f"UNWIND $rows AS row CREATE (n:{labels}) SET n = row[2] RETURN row[1], elementId(n)"
        ids.update(cypher(create, rows=list(rows)))
    for kind, rows in groupby(saved["relationships"], lambda row: row[0]):
        cypher(
            "UNWIND $rows AS row MATCH (a), (b) WHERE elementId(a) = row[0] AND elementId(b) = row[1] "
            f"CREATE (a)-[r:{kind}]->(b) SET r = row[2]",
            rows=[[ids[start], ids[end], own] for _, start, end, own in rows],
        )


def drop_schema(cypher):
    """Only personagraph's. A constraint takes its own index with it, so constraints go first."""
    ours = "name STARTS WITH 'pg_' OR any(label IN labelsOrTypes WHERE label =~ 'Pg[A-Z].*')"
    for kind in ("CONSTRAINT", "INDEX"):
        for (name,) in cypher(f"SHOW {kind} YIELD name, labelsOrTypes WHERE {ours} RETURN name"):
            cypher(f"DROP {kind} `{name}`")


def _encoded(value):
    if isinstance(value, bytes | bytearray):
        return {"$bytes": b64encode(value).decode()}
    return {"$time": value.to_native().isoformat()}


def _decoded(value):
    if "$bytes" in value:
        return b64decode(value["$bytes"])
    return datetime.fromisoformat(value["$time"]) if "$time" in value else value
