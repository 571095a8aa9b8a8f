# A Neo4j server for personagraph, with Neo4j Browser at http://localhost:7474. This file is untested.
#   NEO4J_PASSWORD=... docker compose up
services:
  neo4j:
    image: neo4j:5.26
    ports:
      - "127.0.0.1:7474:7474"
      - "127.0.0.1:7687:7687"
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to 8 characters or more}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    volumes:
      - data:/data
volumes:
  data:
