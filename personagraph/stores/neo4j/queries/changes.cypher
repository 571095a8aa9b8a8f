// Preferences that have ended, the latest first
// :param {user: "ana"}
MATCH (:PgUser {id: $user})-[:LIKED|DISLIKED]->(p:PgPreference)
RETURN p.target AS target, p.polarity AS polarity, p.since AS since, p.until AS until
ORDER BY until DESC, target
