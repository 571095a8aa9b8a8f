"""What a text or a catalogue's item offers, and what it claims to be free from."""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import NamedTuple

from personagraph.records import Document
from personagraph.records.events import full_text
from personagraph.text.foods import (
    ALLERGENS,
    AMBIGUOUS,
    DIETS,
    FAMILIES,
    FOODS,
    IMPLIED,
    LABELS,
    SUBSTITUTES,
    find_names,
    plain_words,
)
from personagraph.text.terms import stems

LISTS = tomllib.loads(files(__package__).joinpath("words.toml").read_text(encoding="utf-8"))
WORDS = {name: frozenset(text.split()) for name, text in LISTS.items() if isinstance(text, str)}
# A negation carries along a list for this many words.
MAX_NEGATED_WORDS = 30

_CLAUSE_END = re.compile(r"(?i)[.;:!?()|\n]|(?=\bwith\b)")
_NONE = re.compile(r"(?i)\W*(none|no|nil|no (\w+ )?allergens?|none (known|declared|listed))?\W*")
_WARNING = re.compile(r"(?i)\b(?:not suitable|unsuitable|not safe|not recommended) for ([^.;\n]{1,100})")
_TRACES = frozenset(["may", "traces"])


class Named(NamedTuple):
    """A food as it is spelt in a text. It is made `instead` of the usual if it is a substitute."""

    spelling: str
    instead: frozenset[str]


class Clause(NamedTuple):
    """A sentence, or its part from "with" on.

    Attributes:
        terms: The stem of each word, or "" where it is negated or only spoken of.
        foods: The foods that it offers.
        claims: The diets that it claims to suit, and the things that it claims to be free from, as spelt.
        absent: The foods that it leaves out.
    """

    words: Sequence[str]
    terms: Sequence[str]
    foods: Sequence[Named]
    claims: frozenset[str]
    absent: frozenset[str]


@dataclass(frozen=True)
class Offer:
    """An answer, or an item of the catalogue.

    Attributes:
        clauses: Its running text. A clause's claims cover the foods that it names.
        listed: The clauses of its lists of allergens and ingredients, by the list's name.
        claims: Those that cover all of it.
        warnings: The foods and diets of those for whom it says that it is not suitable.
        is_food: False for what nobody eats or puts on their skin, and None where that is not known.
        lists_allergens, lists_ingredients: Whether those lists are there, and can be taken as complete.
    """

    clauses: Sequence[Clause]
    listed: Sequence[tuple[str, Clause]] = ()
    claims: frozenset[str] = frozenset()
    warnings: Sequence[str] = ()
    is_food: bool | None = None
    lists_allergens: bool = False
    lists_ingredients: bool = False


def text_offer(text: str, *, about_food: bool = False) -> Offer:
    return Offer(list(_clauses(text, about_food)), is_food=about_food or None)


def item_offer(document: Document, fields: Mapping[str, object], *, is_food: bool) -> Offer:
    """`fields` has what the catalogue states as "allergens", "ingredients" and "diet"."""
    stated = {name: _as_text(fields[name]) for name in ("allergens", "ingredients", "diet") if name in fields}
    is_food = is_food or bool(stated)
    heading = list(
        _clauses("\n".join([document.title or "", *document.tags, stated.get("diet", "")]), is_food)
    )
    body = list(_clauses(document.text or "", is_food))
    lists = {name: list(_clauses(stated.get(name, ""), True)) for name in ("allergens", "ingredients")}
    whole = (c for c in (*heading, *body[:1], *(c for c in body if not c.foods)) if c.words[0] != "with")
    declared = (f for c in lists["allergens"] if _TRACES.isdisjoint(c.words[:2]) for f in c.foods)
    warned = " ".join(_WARNING.findall("\n".join([full_text(document), *stated.values()])))
    return Offer(
        [*heading, *body],
        [(name, clause) for name, clauses in lists.items() for clause in clauses],
        frozenset().union(*(clause.claims for clause in (*whole, *lists["allergens"]))),
        [name for *_, name in find_names(plain_words(warned), FOODS, DIETS, IMPLIED)],
        is_food,
        any(declared) or bool(_NONE.fullmatch(stated.get("allergens", "unknown"))),
        any(clause.foods for clause in lists["ingredients"]),
    )


def freed_by(claims: Iterable[str]) -> frozenset[str]:
    """The foods that these claims rule out. What is lactose-free may still be dairy."""
    ruled_out = ([FOODS[c].name] if c in FOODS else DIETS.get(c) or LABELS.get(c, ()) for c in claims)
    return frozenset().union(*ruled_out)


def _as_text(value: object) -> str:
    if isinstance(value, Mapping):
        named = ((key, each) for key, each in value.items() if each or each is False)
        return "\n".join(f"{key}{' free' * (each is False)} {_as_text(each)}" for key, each in named)
    if isinstance(value, list):
        return "\n".join(map(_as_text, value))
    return "" if value is None or value is False else str(value)


def _clauses(text: str, about_food: bool) -> Iterator[Clause]:
    for part in _CLAUSE_END.split(text.replace("&", " and ")):
        tokens = [token for piece in part.split(",") for token in (*plain_words(piece), ",")][:-1]
        if tokens:
            yield _read_clause(tokens, about_food)


def _read_clause(tokens: list[str], about_food: bool) -> Clause:
    names = list(find_names(tokens, FOODS, DIETS, LABELS))
    is_clear = about_food or any(name not in AMBIGUOUS for *_, name in names) or WORDS["cooking"] & {*tokens}
    in_name = {position for start, end, _ in names for position in range(start, end)}
    free = _before_free(tokens, names)
    foods, claims, absent = [], set(free.values()), set[str]()
    for start, end, name in names:
        negation = _negation(tokens, start, in_name)
        if start in free or not WORDS["spoken_of_after"].isdisjoint(tokens[end : end + 1]):
            continue
        if name not in FOODS:
            claims.update([name] if not negation and _is_claim(tokens, start, end) else [])
        elif negation in WORDS["absent_before"]:
            (claims if negation == "free" else absent).add(FOODS[name].name)
        elif not negation and (is_clear or name not in AMBIGUOUS):
            foods.append(Named(name, _replaced(tokens, start, name)))
    terms = [
        ""
        if at in free
        or not WORDS["spoken_of_after"].isdisjoint(tokens[at + 1 : at + 2])
        or _negation(tokens, at, in_name)
        else term
        for at, term in enumerate(stems(tokens))
    ]
    return Clause(tokens, terms, foods, frozenset(claims - {""}), frozenset(absent))


def _before_free(tokens: list[str], names: Sequence[tuple[int, int, str]]) -> dict[int, str]:
    """The things in "gluten, nut and egg free", by where they start. "" where that is no claim after all."""
    ending_at, found = {end: (start, name) for start, end, name in names}, dict[int, str]()
    for at in (at for at in range(1, len(tokens)) if tokens[at] == "free" and tokens[at - 1] != ","):
        if tokens[at + 1 : at + 2] in (["from"], ["of"], ["range"]):
            continue
        start, name = ending_at.get(at, (at - 1, tokens[at - 1]))
        things, joiners = {start: name}, {"and"}
        while start and tokens[start - 1] in joiners and start - 1 in ending_at:
            start, name = ending_at[start - 1]
            if name not in FOODS or FOODS[name].name not in ALLERGENS | FAMILIES | {"wheat", "lactose"}:
                break
            things[start], joiners = name, {"and", ","}
        is_claim = _is_claim(tokens, min(things), at + 1) and not _negation(tokens, min(things), set())
        found |= {start: name * is_claim for start, name in things.items()}
    return found


def _is_claim(tokens: list[str], start: int, end: int) -> bool:
    is_personal = not WORDS["personal_before"].isdisjoint(tokens[max(start - 3, 0) : start])
    return not is_personal and WORDS["no_claim_after"].isdisjoint(tokens[end : end + 1])


def _negation(tokens: list[str], position: int, in_name: set[int]) -> str | None:
    """The word that negates a position. It carries along a list: "no eggs, milk or peanuts"."""
    is_in_list = False
    for back in range(position - 1, max(position - MAX_NEGATED_WORDS, 0) - 1, -1):
        word, following = tokens[back], tokens[back + 1]
        if word in WORDS["absent_before"] or word in WORDS["spoken_of_before"]:
            return word if word != "free" or following in ("of", "from") else None
        behind, ahead = tokens[max(back - 12, 0) : back], tokens[back : back + MAX_NEGATED_WORDS]
        is_joined = word == "," and ("or" in ahead or ("and" in ahead and "free" in behind))
        is_in_list = back in in_name and (is_in_list or following in (",", "or", "and", "nor"))
        if not (word in WORDS["between"] or is_in_list or is_joined):
            break
    return None


def _replaced(tokens: list[str], start: int, name: str) -> frozenset[str]:
    """What a substitute does without: "oat milk" has no dairy, and a "bean burger" no meat."""
    before = {" ".join(tokens[max(start - length, 0) : start]) for length in (1, 2)}
    return frozenset(s.instead for s in SUBSTITUTES if name in s.forms and not before.isdisjoint(s.makers))
