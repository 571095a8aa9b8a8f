// A user's tastes, the strongest first
// :param {user: "ana"}
MATCH (:PgUser {id: $user})-[:LIKES|DISLIKES]->(p:PgPreference)
RETURN p.target AS target, p.polarity AS polarity, p.strength AS strength, p.constraint AS is_constraint
ORDER BY strength DESC, is_constraint DESC, target
