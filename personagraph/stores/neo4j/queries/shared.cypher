// What two entities share: events, communities and neighbouring entities
// :param {user: "ana", first: "brother", second: "Tomas"}
MATCH (a:PgDerived:PgEntity {user: $user}) WHERE toLower(a.name) = toLower($first)
MATCH (b:PgDerived:PgEntity {user: $user}) WHERE toLower(b.name) = toLower($second)
CALL (a, b) {
    MATCH (a)<-[:MENTIONS]-(e:PgEvent)-[:MENTIONS]->(b)
    RETURN "event" AS kind, coalesce(e.text, e.title, e.item) AS name
    UNION
    MATCH (a)<-[:MENTIONS]-()-[:MEMBER_OF]->(c:PgCommunity {level: 0})
    WHERE EXISTS { (b)<-[:MENTIONS]-()-[:MEMBER_OF]->(c) }
    RETURN "community" AS kind, c.title AS name
    UNION
    MATCH (a)<-[:MENTIONS]-()-[:MENTIONS]->(n:PgEntity)
    WHERE n <> b AND EXISTS { (b)<-[:MENTIONS]-()-[:MENTIONS]->(n) }
    RETURN "entity" AS kind, n.name AS name
}
RETURN kind, name
ORDER BY kind DESC, name
