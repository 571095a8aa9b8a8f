"""Bringing a user's derived nodes up to date, by writing only what differs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

from personagraph.records.stored import Version
from personagraph.records.view import GraphView
from personagraph.stores.neo4j import cypher
from personagraph.stores.neo4j.database import Database, Transaction
from personagraph.stores.neo4j.nodes import Link, Node, nodes_of
from personagraph.stores.neo4j.properties import digest

# Nodes and relationships in one transaction, which the server holds in memory.
BATCH_SIZE = 20_000

_SHOWN = "MATCH (n:PgDerived {user: $user}) RETURN n.key, n.digest, n.links_digest"
_PUT = "UNWIND $nodes AS node MERGE (n:PgDerived {{key: node.key}}) SET n = node, n:{label}"
_UNLINK = "UNWIND $keys AS key MATCH (n:PgDerived {{key: key}}) MATCH {pattern} WHERE other:{label} DELETE r"
_LINK = """
UNWIND $rows AS row
MATCH (n:PgDerived {{key: row[0]}})
UNWIND range(0, size(row[1]) - 1) AS rank
WITH n, rank, row[1][rank] AS end
MATCH (other:{other})
CREATE {pattern}
"""
_RANKED = (Link.EVIDENCE, Link.ABOUT)
_DELETE = "UNWIND $keys AS key MATCH (n:PgDerived {key: key}) DETACH DELETE n"
_DONE = "MATCH (u:PgUser {id: $user}) REMOVE u:PgOutdated"


class _Entry(NamedTuple):
    """A node, with digests of its properties and of its links."""

    node: Node
    digests: tuple[str, str]


def show(database: Database, view: GraphView) -> None:
    """Stops once the user's version has moved on: whoever moved it shows the newer graph."""
    entries = {n.key: _Entry(n, _digests(n)) for n in nodes_of(view)}
    shown = {key: (own, links) for key, own, links in database.query(_SHOWN, tuple, user=view.user)}
    changed = [entry for key, entry in entries.items() if shown.get(key) != entry.digests]

    def finish(tx: Transaction) -> None:
        tx.run(_DELETE, keys=list(shown.keys() - entries.keys()))
        tx.run(_DONE, user=view.user)

    def if_current(step: Callable[[Transaction], None], tx: Transaction) -> bool:
        if is_current := is_still(tx, view.user, view.version):
            step(tx)
        return is_current

    steps: list[Callable[[Transaction], None]] = [partial(_write, view.user, b) for b in _batches(changed)]
    for step in (*steps, finish):
        if not database.transact(partial(if_current, step)):
            return


def is_still(tx: Transaction, user: str, version: Version) -> bool:
    """Whether the user has this version. It then stays so until the transaction ends."""
    found = tx.run(f"{cypher.LOCK_USER} WITH u AS locked {cypher.VERSION}", user=user).values()
    return found == [list(version)]


def _digests(node: Node) -> tuple[str, str]:
    return digest(node.properties), digest([(link.name, ends) for link, ends in node.links.items()])


def _batches(entries: Sequence[_Entry]) -> Iterator[list[_Entry]]:
    batch: list[_Entry] = []
    size = 0
    for entry in entries:
        batch.append(entry)
        size += 1 + sum(map(len, entry.node.links.values()))
        if size >= BATCH_SIZE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _write(user: str, entries: Sequence[_Entry], tx: Transaction) -> None:
    query = "UNWIND $keys AS key MATCH (n:PgDerived {key: key}) RETURN key, n.links_digest"
    linked = dict(tx.run(query, keys=[entry.node.key for entry in entries]).values())
    for label, same in groupby(entries, lambda entry: entry.node.label):
        nodes = [
            node.properties | {"key": node.key, "user": user, "digest": own, "links_digest": links}
            for node, (own, links) in same
        ]
        tx.run(_PUT.format(label=label), nodes=nodes)
    relinked = [node for node, (_, links) in entries if linked.get(node.key) != links]
    for link in Link:
        pattern, other = link.value
        if keys := [node.key for node in relinked if link in node.links and node.key in linked]:
            tx.run(_UNLINK.format(pattern=pattern, label=other.split()[0]), keys=keys)
        if rows := [[node.key, node.links[link]] for node in relinked if node.links.get(link)]:
            ranked = "SET r.rank = rank" if link in _RANKED else ""
            tx.run(_LINK.format(pattern=pattern, other=other) + ranked, rows=rows, user=user)
