-- One row. `clock` rises with every write; a version is the clock at the write that made it.
-- `written` counts events, `erased` erasures, and `scrubbed` the erasures of which no byte is left.
-- `reset_version` is the shared version at the last rebuild or migration, which outdates every graph.
CREATE TABLE store (
    clock INTEGER NOT NULL,
    written INTEGER NOT NULL,
    erased INTEGER NOT NULL,
    scrubbed INTEGER NOT NULL,
    shared_version INTEGER NOT NULL,
    embedder TEXT,
    extractor TEXT,
    reset_version INTEGER NOT NULL DEFAULT 0
);
INSERT INTO store VALUES (0, 0, 0, 0, 0, NULL, NULL, 0);

CREATE TABLE users (
    id TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    last_position INTEGER NOT NULL
);

-- `record` and `analysis` are JSON. `vectors` holds little-endian float16, one row a passage.
-- An event with a `shared_analysis` leaves the last two empty.
CREATE TABLE events (
    user TEXT NOT NULL,
    id TEXT NOT NULL,
    kind TEXT NOT NULL,
    session TEXT,
    sort_key TEXT NOT NULL,
    position INTEGER NOT NULL,
    previous TEXT,
    record TEXT NOT NULL,
    analysis TEXT NOT NULL,
    vectors BLOB NOT NULL,
    version INTEGER NOT NULL,
    shared_analysis INTEGER,
    PRIMARY KEY (user, id)
);
CREATE INDEX writes ON events (user, version);
CREATE INDEX event_order ON events (user, sort_key);
CREATE INDEX turns ON events (user, session, sort_key) WHERE kind = 'message';

-- The analyses of items' names and descriptions, which many events have in common.
CREATE TABLE analyses (
    id INTEGER PRIMARY KEY,
    digest BLOB NOT NULL UNIQUE,
    analysis TEXT NOT NULL,
    vectors BLOB NOT NULL
);

-- A salt, and a digest of each event that was forgotten.
CREATE TABLE tombstones (
    user TEXT PRIMARY KEY,
    digests BLOB NOT NULL
);

CREATE TABLE documents (
    id TEXT PRIMARY KEY,
    record TEXT NOT NULL,
    analysis TEXT NOT NULL,
    vectors BLOB NOT NULL
);

-- So that an item which was taken out of the catalogue is not recommended from the logs.
CREATE TABLE removed_documents (id TEXT PRIMARY KEY) WITHOUT ROWID;

-- When each document was last put or removed, so that only the users who refer to it are loaded again.
CREATE TABLE document_changes (id TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID;
CREATE INDEX document_changes_by_version ON document_changes (version);

CREATE TABLE topics (
    topic TEXT NOT NULL,
    document TEXT NOT NULL,
    PRIMARY KEY (topic, document)
) WITHOUT ROWID;
CREATE INDEX topics_by_document ON topics (document);

-- What an LLM extracted, so that it is paid for once.
CREATE TABLE extractions (
    user TEXT NOT NULL,
    event TEXT NOT NULL,
    extractor TEXT NOT NULL,
    basis TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (user, event, extractor)
);

CREATE TABLE snapshots (
    user TEXT PRIMARY KEY,
    archive BLOB NOT NULL
);

CREATE TABLE partitions (
    user TEXT PRIMARY KEY,
    record TEXT NOT NULL
);

CREATE TABLE summaries (
    user TEXT NOT NULL,
    community TEXT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (user, community)
);

-- The vectors of the names of a user's entities and preferences.
CREATE TABLE names (
    user TEXT NOT NULL,
    name TEXT NOT NULL,
    embedder TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (user, name)
);

-- Models across users, as NumPy archives. They are fitted again if they are missing.
CREATE TABLE models (
    name TEXT PRIMARY KEY,
    arrays BLOB NOT NULL
);
