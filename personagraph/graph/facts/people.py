"""Who is meant by a role or a pronoun: "my brother" and "he" are Tomas. In doubt, nobody is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from personagraph.extractors.authorship import speaker_of
from personagraph.extractors.statements.claims import ANY_ROLE
from personagraph.extractors.statements.roles import (
    NUMEROUS,
    PRONOUNS,
    ROLES,
    fits_pronoun,
    is_name,
    role_of,
    usual_word,
)
from personagraph.graph.confidence import MIN_CONFIDENCE
from personagraph.graph.entities.resolution import KeyCache
from personagraph.graph.facts.relations import DatedClaim, is_companion, is_death, is_single
from personagraph.graph.facts.values import kinds_of
from personagraph.graph.history import HistoryEntry
from personagraph.records import Claim
from personagraph.records.extraction import THE_USER

MAX_EVENTS_TO_ANTECEDENT = 4

Role = tuple[str, str]  # whose, and what: ("user", "brother")


@dataclass(frozen=True)
class People:
    """The named people, pets and things.

    Attributes:
        names: For each role, the rows from which it stands for one name, or for none.
        relations: By an owner and a name's key, the relations between the two.
        deaths: By the key of a name, or of a role that has none, the claim that tells of the death.
    """

    names: Mapping[Role, Sequence[tuple[int, str | None]]] = field(default_factory=dict)
    relations: Mapping[Role, frozenset[str]] = field(default_factory=dict)
    deaths: Mapping[str, DatedClaim] = field(default_factory=dict)

    def name_of(self, owner: str, phrase: str, row: int) -> str | None:
        """The name that a role stands for in the event at a row."""
        periods = (
            () if phrase == THE_USER or is_name(phrase) else self.names.get((owner, role_of(phrase)), ())
        )
        return next((name for start, name in reversed(periods) if start <= row), None)

    def named_in(self, entry: HistoryEntry, row: int) -> dict[str, str]:
        """The name for each role that the event's facts speak of: "cousin" is Dara."""
        claims = entry.claims if self.names else ()
        roles = [(THE_USER, c.subject) for c in claims] + [
            (c.subject, c.value) for c in claims if is_companion(c.relation)
        ]
        named = {usual_word(role): name for owner, role in roles if (name := self.name_of(owner, role, row))}
        stated = (c for c in claims if is_companion(c.relation) and is_name(c.value))
        return named | {c.relation[4:]: c.value for c in stated if self.holder(c, row)}

    def holder(self, claim: Claim, row: int) -> str | None:
        """Who has the role that a claim such as `has_sister` is about."""
        return self.name_of(claim.subject, claim.relation[4:], row) if is_companion(claim.relation) else None

    def resolved(self, dated: DatedClaim, key_of: KeyCache) -> list[DatedClaim]:
        """The claim with names in place of roles. One that ends "Rex" is made for each relation to him."""
        claim, row = dated.claim, dated.row
        owner, _, role = claim.subject.rpartition("'s ")
        subject = self.name_of(owner or THE_USER, role, row) or claim.subject
        value = (is_possession(claim.relation) and self.name_of(subject, claim.value, row)) or claim.value
        relations = [claim.relation]
        if claim.relation == ANY_ROLE:
            unnamed = (
                () if is_name(value) else [f"has_{role}" if (role := role_of(value)) in ROLES else "has_pet"]
            )
            relations = sorted(self.relations.get((subject, key_of(value)), unnamed))
            relations *= "has_pet" not in relations or len(relations) == 1  # the dog Max, or the son?
        if (subject, relations, value) == (claim.subject, [claim.relation], claim.value):
            return [dated]
        claims = (replace(claim, subject=subject, relation=relation, value=value) for relation in relations)
        return [dated._replace(claim=each) for each in claims]


def is_possession(relation: str) -> bool:
    return is_companion(relation) or relation == "owns"


def may_be_resolved(claim: Claim) -> bool:
    """Whether `People.resolved` may change the claim, or it may have a `holder`."""
    has_role = claim.subject != THE_USER and not is_name(claim.subject.rpartition("'s ")[2])
    is_unnamed_thing = claim.relation == "owns" and not is_name(claim.value)
    return has_role or claim.relation == ANY_ROLE or is_companion(claim.relation) or is_unnamed_thing


def may_name_somebody(claim: Claim) -> bool:
    is_kind = claim.relation == "is_a" and claim.subject != THE_USER and not claim.withdrawn
    return is_kind or (is_possession(claim.relation) and claim.confidence >= MIN_CONFIDENCE)


@dataclass
class _Period:
    """Who holds a role from a row on: their names by key, and the row at which the first was named."""

    start: int
    names: dict[str, str] = field(default_factory=dict)
    named_at: int | None = None


def find_people(claims: Sequence[DatedClaim], key_of: KeyCache) -> People:
    """A role stands for a name while exactly one is known in it, from the end of its last holder on."""
    kinds: dict[str, set[str]] = defaultdict(set)
    for claim in (dated.claim for dated in claims if dated.claim.relation == "is_a"):
        kinds[key_of(claim.subject)] |= {role_of(claim.value), *kinds_of(claim.value)}
    periods: dict[Role, list[_Period]] = defaultdict(lambda: [_Period(0)])
    relations: dict[Role, frozenset[str]] = defaultdict(frozenset)
    deaths: dict[Role, tuple[DatedClaim, frozenset[str]]] = {}  # with the relations in which they died
    for dated in (dated for dated in claims if dated.claim.relation != "is_a"):
        claim, key = dated.claim, key_of(dated.claim.value)
        is_thing = claim.relation in ("has_pet", "owns")
        is_named = key in kinds if is_thing else bool(claim.value) and not _is_only_the_role(claim)
        if claim.relation != ANY_ROLE and (is_named or (is_thing and is_name(claim.value))):
            relations[claim.subject, key] |= {claim.relation}
        if claim.withdrawn:
            for gone in _end(periods, dated, key) or [key] * (role_of(claim.value) not in NUMEROUS):
                died_as = relations[claim.subject, gone] if claim.relation == ANY_ROLE else {claim.relation}
                deaths = (
                    {(claim.subject, gone): (dated, frozenset(died_as))} | deaths
                    if is_death(claim)
                    else deaths
                )
        elif is_named and claim.relation not in deaths.get((claim.subject, key), ((), ()))[1]:
            for role in kinds[key] if is_thing else [claim.relation.removeprefix("has_")]:
                _name(periods[claim.subject, role], dated, key)
    names = {
        role: [(p.start, next(iter(p.names.values())) if len(p.names) == 1 else None) for p in own]
        for role, own in periods.items()
        if role[1] not in NUMEROUS
    }
    # Where a name has a further relation, it may be a namesake's, who lives on.
    certain = {who[1]: dated for who, (dated, died_as) in deaths.items() if relations[who] <= died_as}
    return People(names, {who: own for who, own in relations.items() if own}, certain)


def _name(periods: list[_Period], dated: DatedClaim, key: str) -> None:
    """A new name replaces the last in a role that has one holder, and otherwise joins it from now on."""
    last = periods[-1]
    if last.names and key not in last.names and last.named_at != dated.row:
        periods.append(last := _Period(dated.row, {} if is_single(dated.claim) else dict(last.names)))
    last.named_at = last.named_at if last.names else dated.row
    last.names.setdefault(key, dated.claim.value)


def antecedent(history: Sequence[HistoryEntry], row: int, pronoun: str) -> str | None:
    """The one person whom the writer spoke of in their last message of the session, or else None."""
    entry, speaker = history[row], speaker_of(history[row].event)
    for earlier in reversed(history[max(row - MAX_EVENTS_TO_ANTECEDENT, 0) : row + 1]):
        if (earlier.event.session, earlier.author) == (entry.event.session, entry.author):
            subjects = {claim.subject for claim in earlier.claims} - {speaker}
            companions = {_as_subject(claim) for claim in earlier.claims if is_companion(claim.relation)}
            named = {mention.name for mention in earlier.extraction.mentions if mention.type == "person"}
            if people := (companions | subjects - PRONOUNS) or (named if earlier is not entry else set()):
                roles = {c.value: c.relation[4:] for c in earlier.claims if is_companion(c.relation)}
                fitting = [person for person in people if fits_pronoun(roles.get(person, person), pronoun)]
                return fitting[0] if len(fitting) == 1 else None
            if not subjects:
                return None
    return None


def _as_subject(claim: Claim) -> str:
    is_own = claim.subject == THE_USER or is_name(claim.value)
    return claim.value if is_own else f"{claim.subject}'s {claim.value}"


def _is_only_the_role(claim: Claim) -> bool:
    role = role_of(claim.value)
    return claim.relation == f"has_{role}" or (claim.relation == ANY_ROLE and not is_name(claim.value))


def _end(periods: Mapping[Role, list[_Period]], dated: DatedClaim, key: str) -> set[str]:
    """Take whom a withdrawal means out of their roles, from the next row on. Returns their keys."""
    claim = dated.claim
    role = role_of(claim.value) if claim.value else claim.relation.removeprefix("has_")
    holders = periods[claim.subject, role][-1].names if (claim.subject, role) in periods else {}
    meant = set(holders) if len(holders) == 1 and role not in NUMEROUS else {key}
    found = set()
    for (owner, kind), own in periods.items():
        is_its_role = claim.relation in (ANY_ROLE, f"has_{kind}") or (
            kind not in ROLES and claim.relation in ("has_pet", "owns")
        )
        if owner == claim.subject and is_its_role and (here := meant & own[-1].names.keys()):
            own.append(
                _Period(dated.row + 1, {k: name for k, name in own[-1].names.items() if k not in here})
            )
            found |= here
    return found
