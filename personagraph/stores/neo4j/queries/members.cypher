// The events of one community, named by its id or its title
// :param {user: "ana", community: "an id from the query themes"}
MATCH (:PgUser {id: $user})-[:HAS_THEME]->(:PgCommunity)<-[:PART_OF*0..1]-(c:PgCommunity)
WHERE $community IN [c.id, c.title]
WITH c ORDER BY c.level LIMIT 1
MATCH (c)<-[:MEMBER_OF]-(e:PgEvent)
RETURN e.id AS event, e.time AS time, e.kind AS kind, coalesce(e.text, e.title, e.item) AS text
ORDER BY e.order
