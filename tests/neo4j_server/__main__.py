"""`make neo4j`: the tests' server, for trying things by hand. Its data stays in .neo4j/."""

from contextlib import suppress

from tests.neo4j_server import Server

with Server(".neo4j", "personagraph", 7687) as server, suppress(KeyboardInterrupt):
    print("Neo4j is running. Ctrl-C stops it. In another shell:\n")
    print(f"  export NEO4J_USERNAME={server.auth[0]} NEO4J_PASSWORD={server.auth[1]}")
    print(f"  personagraph demo --store {server.uri}", flush=True)
    server.process.wait()
