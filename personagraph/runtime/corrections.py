"""Corrections. Each is an event, so it survives a rebuild and leaves the messages as they are."""

from datetime import UTC, datetime, timedelta

from personagraph.extractors.statements.claims import TASTE_RELATIONS
from personagraph.graph.descriptions import attitude, describe_fact
from personagraph.graph.facts.relations import FAVOURITE_PREFIX, RELATIONS, is_companion
from personagraph.graph.lookup import FactPattern, find_facts, names_for
from personagraph.records import Event, Fact, InputError, Polarity, Preference
from personagraph.records.events import RETRACTION, SET_FACT, TRIPLE
from personagraph.records.extraction import THE_USER
from personagraph.runtime.graphs import Parts
from personagraph.runtime.services import Services


def correct(services: Services, user: str, target: str, polarity: Polarity | None) -> Event:
    if polarity is None and isinstance(target, str) and target.strip():
        graph = services.graphs.load(user, Parts.PREFERENCES)
        key_of, facts = graph.resolver.key, find_facts(graph, FactPattern(value=target), history=False)
        facts = [fact for fact in facts if key_of(fact.value) == key_of(target)]
        if facts and all(key_of(p.target) != key_of(target) for p in graph.preferences):
            raise InputError(
                f"{target!r} is no preference but a fact: {describe_fact(facts[0])}. "
                f"End it with retract({facts[0].id!r})."
            )
    return services.add_event(user, {"text": target, "kind": "correction", "label": polarity})


def retract(services: Services, user: str, id: str) -> Event:
    graph = services.graphs.load(user, Parts.PREFERENCES)
    current: list[Fact | Preference] = [*graph.facts, *graph.preferences]
    match next((memory for memory in current if memory.id == id), None):
        case Fact() as fact:
            text, triple = describe_fact(fact), (fact.subject, fact.relation, fact.value)
        case Preference() as p:
            text, triple = f"{attitude(p)} {p.target}", (THE_USER, f"{p.polarity}s", p.target)
        case _:
            raise InputError(f"No fact or preference that holds for {user!r} has the id {id!r}.")
    return _record(services, user, RETRACTION, f"Not so: {text}", dict(zip(TRIPLE, triple, strict=True)))


def set_fact(services: Services, user: str, relation: str, value: str, subject: str) -> Event:
    graph, own = services.graphs.load(user), {each.name: each for each in services.settings.relations}
    if len(subjects := names_for(graph, subject)) > 1:
        raise InputError(f"{subject!r} may be {' or '.join(subjects)}. Give one of those names.")
    if relation in TASTE_RELATIONS.values() and subjects == [THE_USER]:
        raise InputError("The user's own tastes are preferences. Set one with correct(target, polarity).")
    known = {*RELATIONS, *own, *(fact.relation for fact in graph.fact_state.select(history=True))}
    is_role = is_companion(relation) and relation != "has_person"
    if not (
        relation in known or (relation.isidentifier() and (is_role or relation.startswith(FAVOURITE_PREFIX)))
    ):
        raise InputError(
            f"There is no relation {relation!r}. Use one of {', '.join(sorted(known))}; has_ and a role; "
            "favourite_ and a kind; or add it to Settings(relations=...)."
        )
    known_as = (
        f.subject for f in graph.facts if graph.resolver.key(f.subject) == graph.resolver.key(subjects[0])
    )
    triple = next(known_as, subjects[0]), relation, value
    metadata: dict[str, object] = dict(zip(TRIPLE, triple, strict=True))
    metadata |= {"single": True} if relation in own and own[relation].single else {}
    return _record(
        services, user, SET_FACT, f"Corrected to: {describe_fact(Fact(*triple, None, None, ()))}", metadata
    )


def _record(services: Services, user: str, label: str, text: str, metadata: object) -> Event:
    """It comes after every event so far, even if a clock was ahead."""
    now, latest = datetime.now(UTC), services.graphs.load(user).now
    time = max(now, latest + timedelta(milliseconds=1)) if latest else now
    return services.add_event(
        user, {"text": text, "time": time, "kind": "correction", "label": label, "metadata": metadata}
    )
