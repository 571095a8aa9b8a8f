// Every label and name starts with "Pg" or "pg_", so that nothing else in the database is touched.
CREATE CONSTRAINT pg_store IF NOT EXISTS FOR (n:PgStore) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT pg_user IF NOT EXISTS FOR (n:PgUser) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT pg_event IF NOT EXISTS FOR (n:PgEvent) REQUIRE (n.user, n.id) IS UNIQUE;
CREATE CONSTRAINT pg_document IF NOT EXISTS FOR (n:PgDocument) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT pg_removed IF NOT EXISTS FOR (n:PgRemoved) REQUIRE n.id IS UNIQUE;
CREATE CONSTRAINT pg_topic IF NOT EXISTS FOR (n:PgTopic) REQUIRE n.id IS UNIQUE;
CREATE INDEX pg_turns IF NOT EXISTS FOR (n:PgEvent) ON (n.thread, n.order);
CREATE INDEX pg_order IF NOT EXISTS FOR (n:PgEvent) ON (n.user, n.order);
CREATE INDEX pg_writes IF NOT EXISTS FOR (n:PgEvent) ON (n.user, n.version);
CREATE INDEX pg_items IF NOT EXISTS FOR (n:PgEvent) ON (n.item);
CREATE INDEX pg_document_writes IF NOT EXISTS FOR (n:PgDocument) ON (n.version);
CREATE INDEX pg_removals IF NOT EXISTS FOR (n:PgRemoved) ON (n.version);

// Entities, sessions, preferences, facts and communities all have this label beside their own.
CREATE CONSTRAINT pg_derived IF NOT EXISTS FOR (n:PgDerived) REQUIRE n.key IS UNIQUE;
CREATE INDEX pg_derived_by_user IF NOT EXISTS FOR (n:PgDerived) ON (n.user);

// The cache: snapshots, partitions, LLM output, the vectors of names, and models across users.
CREATE CONSTRAINT pg_saved IF NOT EXISTS FOR (n:PgSaved) REQUIRE n.key IS UNIQUE;
CREATE INDEX pg_saved_by_user IF NOT EXISTS FOR (n:PgSaved) ON (n.user, n.kind);
