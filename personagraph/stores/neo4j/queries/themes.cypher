// A user's broadest communities, the largest first
// :param {user: "ana"}
MATCH (:PgUser {id: $user})-[:HAS_THEME]->(c:PgCommunity)
RETURN c.id AS id, c.title AS title, COUNT { (c)<-[:MEMBER_OF]-() } AS events, c.summary AS summary
ORDER BY events DESC, title
