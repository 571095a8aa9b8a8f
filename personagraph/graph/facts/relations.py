"""The built-in relations, and what a statement in one implies for the others."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from personagraph.extractors.statements.claims import ANY_ROLE
from personagraph.graph.confidence import MIN_TO_PART
from personagraph.records import Claim
from personagraph.text.terms import folded

DID = "did"  # the relation for something that the subject did once
FAVOURITE_PREFIX = "favourite_"
PARTNERS = (
    "has_wife has_husband has_spouse has_fiance has_fiancee has_partner has_girlfriend has_boyfriend".split()
)
SINGLE_VALUED = frozenset(
    "lives_in works_at works_as studies_at is_named is_aged has_boss has_manager has_landlord has_dentist "
    "has_therapist".split()
).union(PARTNERS)
# Nobody's origin changes, so two statements of it hold together. Only a correction replaces one.
ORIGINS = ("comes_from", "born_in", "grew_up_in")
RELATIONS = frozenset(
    "is_named is_aged is_a lives_in works_at works_as studies_at studied_at studies speaks practises has_pet "
    "owns uses has_condition takes plans visited did instructs likes dislikes avoids requires".split()
).union(ORIGINS)
LEAVABLE = ("works_at", "studies_at", "lives_in", "uses")
# To state one of these can show that a plan was carried out.
ACHIEVEMENTS = frozenset("did visited lives_in works_at works_as studies_at owns has_pet practises".split())

_JOB, _STUDIES = "works_at works_as", "studies_at studies is_a:student"
_SPOUSES = "has_wife has_husband has_spouse"
_COURTSHIP = "has_girlfriend has_boyfriend has_fiance has_fiancee is_a:engaged"
_DEGREE = "degree|master'?s|bachelor'?s|phd|doctorate|mba|[bm]sc|[bm]a|diploma|thesis|dissertation"
_HAVING = r"(?:did|is_a) (?:got |just |finally |newly |recent(?:ly)? |was |been )?"
# A statement's relation and value, and what it ends: any value of a relation, or the one after the colon.
_ENDS = [
    (re.compile(pattern, re.IGNORECASE), [each.partition(":")[::2] for each in ended.split()])
    for pattern, ended in {
        rf"{_HAVING}(graduated?|graduation|dropped out( of .*)?|qualified)( (from|with|as|in) .*)?": _STUDIES,
        rf"did (\w+ )?(finished|completed|got|earned|received|defended) .*\b({_DEGREE})\b.*": _STUDIES,
        r"did (\w+ )?(finished|done with) (\w+ )?(uni|university|college|school|studies)": _STUDIES,
        r"did (had )?(my )?graduation (ceremony|day)": _STUDIES,
        r"did (convocation|commencement|walked (across )?the stage|defended)": _STUDIES,
        r"did (passed my viva|degree\b.*)": _STUDIES,
        r"did (finished|completed) (the|my) (course|program(me)?)": _STUDIES,
        rf"{_HAVING}(retired|retirement|unemployed|laid off|fired|made redundant|jobless|out of work)": _JOB,
        r"did (quit|left|lost) (my )?job": _JOB,
        rf"{_HAVING}(divorced?|separated|widow(ed|er)?)( from .*)?": f"{_SPOUSES} is_a:married",
        rf"{_HAVING}(broke up|break-?up|split up|dumped|single)( with .*)?": f"has_partner {_COURTSHIP}",
        r"did (called|broke) off (the |our )?(engagement|wedding)": f"{_COURTSHIP} plans:wedding",
        rf"{_HAVING}(married|tied the knot)": f"{_COURTSHIP} is_a:single plans:wedding plans:married",
        r"has_wife .*": "has_girlfriend has_fiancee",
        r"has_husband .*": "has_boyfriend has_fiance",
        r"has_fiancee .*": "has_girlfriend",
        r"has_fiance .*": "has_boyfriend",
        r"has_(girlfriend|boyfriend|wife|husband) .*": "is_a:single",
        r"works_at .*": "is_a:unemployed",
        r"did (gave birth|had (a |our |my )?baby)\b.*|has_newborn .*": "is_a:pregnant is_a:expecting",
    }.items()
]
_DIED = r"died|passed away|was killed|(?:was )?put (?:down|to sleep)"
# With an object, it was a test that was passed.
_PASSED = r"passed(?! (?:its|his|her|their|out)\b| (?:\w+ ){0,2}(?:tests?|exams?|inspection|mot|course)\b)"
_DEATH = re.compile(
    rf"(?i)\b(?:{_DIED}|dead|death|{_PASSED}|funeral|buried|rip|rainbow bridge|put \w+ (?:down|to sleep))\b"
)
_PARTING = re.compile(r"(?i)\b(?:split|divorced?|broke|separated|dumped|left)\b")
_FINISHED = re.compile(r"(?i)\b(?:graduat\w+|grad|dropped|finished|completed|done|wrapped|quit|left)\b")
_SCHOOLDAYS = re.compile(r"(?i)\b(?:high|secondary|primary|middle|elementary)\b")


class DatedClaim(NamedTuple):
    """A claim with its event. `time` is the claim's own date, or else the event's.

    It takes effect by the time `effective`: a move "in January" may follow what was said on 10 January.
    An implied claim only withdraws what holds. One that `fulfils` withdraws the plans that it carries out.
    """

    claim: Claim
    row: int
    event_id: str
    time: datetime | None
    effective: datetime | None
    is_correction: bool = False
    is_implied: bool = False
    fulfils: str | None = None


def is_single(claim: Claim) -> bool:
    return claim.single or claim.relation in SINGLE_VALUED or claim.relation.startswith(FAVOURITE_PREFIX)


def is_companion(relation: str) -> bool:
    """Whether the relation's value is a person or a pet."""
    return relation.startswith("has_") and relation != "has_condition"


def family_of(relation: str) -> str:
    """The relation as a question has it: any favourite is `favourite`, and any role `has_person`."""
    if relation.startswith(FAVOURITE_PREFIX):
        return "favourite"
    return "has_person" if is_companion(relation) and relation != "has_pet" else relation


def is_death(claim: Claim) -> bool:
    is_gone = claim.withdrawn and is_companion(claim.relation)
    return is_gone and bool(_DEATH.search(claim.quote)) and not _PARTING.search(claim.quote)


def as_known(claims: Sequence[Claim], known: Mapping[tuple[str, str], str]) -> Iterator[Claim]:
    """The claims, with a name that was left in the relation in which it is `known`, by `name_key`.

    "I moved from Google to Stripe" is about a job if Google was the employer, whatever was read.
    """
    left = (c for c in claims if c.withdrawn and c.relation in LEAVABLE and " " not in c.value)
    left = (claim for claim in left if not re.search(r"(?i)\b(us(e|es|ed|ing)|app|account)\b", claim.quote))
    meant = {(c.subject, c.relation, c.quote): known.get(name_key(c), c.relation) for c in left}
    return (replace(c, relation=meant.get((c.subject, c.relation, c.quote), c.relation)) for c in claims)


def name_key(claim: Claim) -> tuple[str, str]:
    """The subject, and the first word of the value: people say "Halvorsen" for Halvorsen Marine."""
    return claim.subject, folded(claim.value).partition(" ")[0]


def with_implied(dated: DatedClaim, speaker: str) -> Iterator[DatedClaim]:
    """The claim, after the withdrawals that follow from it: a graduation ends the studies."""
    claim = dated.claim
    # The reader suspects a parting in some sentences about a bare name, and to be wrong about one is grave.
    is_suspicion = claim.relation == ANY_ROLE and claim.confidence < MIN_TO_PART
    if is_suspicion and not (_DEATH.search(claim.quote) or _PARTING.search(claim.quote)):
        return

    def withdrawal(relation: str, value: str, subject: str = claim.subject) -> DatedClaim:
        implied = Claim(subject, relation, value, claim.quote, claim.since, True, claim.confidence)
        return dated._replace(claim=implied, is_implied=True, is_correction=False)

    if not claim.withdrawn:
        yield from (withdrawal(*ended) for ended in _ended_by_statement(claim))
        if claim.relation in ACHIEVEMENTS:
            yield withdrawal("plans", claim.value)._replace(fulfils=claim.relation)
        if claim.relation == DID and claim.subject != speaker and re.match(_DIED, claim.value):
            yield withdrawal(ANY_ROLE, claim.subject, subject=speaker)
        if claim.relation == DID and (
            pet := re.search(r"\bput (?:\w+ )?(\w+) (?:down|to sleep)$", claim.value)
        ):
            yield withdrawal("has_pet", pet[1])
    elif not dated.is_correction:
        yield from (withdrawal(*ended) for ended in _ended_by_withdrawal(claim))
    yield dated


def _ended_by_statement(claim: Claim) -> Iterator[tuple[str, str]]:
    statement = f"{claim.relation} {claim.value}"
    if not _SCHOOLDAYS.search(statement):
        yield from (each for pattern, ended in _ENDS if pattern.fullmatch(statement) for each in ended)
    if claim.relation.startswith("has_ex_"):
        yield claim.relation.replace("_ex_", "_"), claim.value


def _ended_by_withdrawal(claim: Claim) -> Iterator[tuple[str, str]]:
    if claim.relation in PARTNERS:  # "my partner" may be the wife
        others = PARTNERS if claim.relation == "has_partner" else ["has_partner"]
        value = "" if claim.relation.endswith(claim.value) else claim.value
        yield from ((other, value) for other in others if other != claim.relation)
    if (claim.relation, claim.value) == ("is_a", "student"):
        yield from (("studies", ""), ("studies_at", ""))
    if claim.relation in _SPOUSES.split():
        yield "is_a", "married"
    if (
        claim.relation == "studies_at"
        and _FINISHED.search(claim.quote)
        and not _SCHOOLDAYS.search(claim.value)
    ):
        yield from (("studies", ""), ("is_a", "student"))
        yield from [("studies_at", "")] * claim.value.islower()  # "law school" names no school
    if (
        claim.relation == "studies"
        and _FINISHED.search(claim.quote)
        and re.search(rf"(?i)\b({_DEGREE}|graduat\w+|course|program\w*|school)\b", claim.quote)
    ):
        yield "studies_at", ""
