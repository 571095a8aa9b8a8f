// The evidence for one preference, the best first
// :param {user: "ana", target: "peanuts"}
MATCH (:PgUser {id: $user})-[:LIKES|DISLIKES]->(p:PgPreference)-[r:EVIDENCE]->(e:PgEvent)
WHERE toLower(p.target) = toLower($target)
RETURN e.id AS event, e.time AS time, e.kind AS kind, coalesce(e.text, e.title, e.item) AS text
ORDER BY r.rank
