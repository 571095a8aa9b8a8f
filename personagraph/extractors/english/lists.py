"""Reading a list of things from left to right. Parsers often attach a list's later items wrongly."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from personagraph.extractors.english.clauses import SUBJECTS, children
from personagraph.extractors.english.lexicon import WORDS

if TYPE_CHECKING:
    from spacy.tokens import Token

PHRASE_PARTS = ("NOUN", "PROPN", "ADJ", "X")
OPENERS = ("DET", "NUM", "ADV", "SPACE")
FINITE = ("VBP", "VBZ", "VBD", "MD")


class Item(NamedTuple):
    """`excepted` marks the pears of "apples but not pears"."""

    head: Token
    excepted: bool = False


def list_items(first: Token) -> list[Item]:
    """The token and the rest of its list."""
    slashed = first.i > 1 and first.nbor(-1).text == "/" and _is_phrase_part(first.nbor(-2))
    pending = [first.nbor(-2), first] if slashed else [first]
    items = dict.fromkeys(pending, False)
    while pending:
        current = pending.pop(0)
        for head in (*_conjuncts(current), *_next_in_line(current)):
            lead_in = {
                token.lower_
                for token in current.doc[current.i + 1 : head.i]
                if not token.is_ancestor(head) or token.pos_ != "NOUN"
            }
            if head not in items and not _starts_a_clause(head) and lead_in.isdisjoint(WORDS["comparisons"]):
                items[head] = items[current] or not lead_in.isdisjoint(WORDS["exceptions"])
                pending.append(head)
    return [Item(head, items[head]) for head in sorted(items)]


def phrase_at(start: int, near: Token) -> Token | None:
    """The last word of the noun phrase that starts at this index of the same sentence."""
    rest = near.doc[start : near.sent.end]
    head = None
    for token in rest:
        if _is_phrase_part(token):
            if (
                head is not None
                and head.pos_ != "ADJ"
                and token.pos_ in ("ADJ", "ADV", "INTJ")
                and head.text != "-"
            ):
                break
            head = token
        elif head is not None or not (token.pos_ in OPENERS or token.text == '"'):
            break
    return head


def is_mistagged(word: Token) -> bool:
    """A "verb" with no subject that ends a phrase is a noun. Taggers do this to "shrimp" and "tofu"."""
    if (
        word.pos_ not in ("VERB", "ADV", "INTJ")
        or word.is_stop
        or word.lower_ in WORDS["chatter"]
        or word.lower_.endswith(("ly", "ed", "ing"))
    ):
        return False
    before = word.doc[word.sent.start : word.i][-1:]
    after = word.doc[word.i + 1 : word.sent.end][:1]
    has_subject = any(t.tag_ in ("PRP", "MD") or t.norm_ == "not" or t.dep_ in SUBJECTS for t in before)
    ends = all(
        t.is_punct or t.pos_ in ("CCONJ", "ADP", "SCONJ", "ADV") or t.lower_ in ("any", "every")
        for t in after
    )
    return ends and not has_subject


def _is_phrase_part(token: Token) -> bool:
    if token.ent_type_ in ("DATE", "TIME") or token.lower_ in WORDS["chatter"]:
        return False
    return (
        token.pos_ in PHRASE_PARTS
        or is_mistagged(token)
        or token.dep_ in ("amod", "compound")
        or (token.tag_ == "HYPH" and not token.whitespace_)
    )


def _conjuncts(token: Token) -> list[Token]:
    return [item for item in children(token, "conj", "appos") if item.i > token.i]


def _next_in_line(token: Token) -> Iterator[Token]:
    rest = token.doc[token.i + 1 : token.sent.end]
    links = next((n for n, word in enumerate(rest) if word.lower_ not in WORDS["list_links"]), 0)
    joined = any(word.lower_ in WORDS["list_joints"] for word in rest[:links])
    if (
        joined
        and (token.pos_ != "VERB" or is_mistagged(token))
        and (head := phrase_at(rest.start + links, token))
    ):
        yield head


def _starts_a_clause(token: Token) -> bool:
    if children(token, *SUBJECTS) or token.tag_ in FINITE:
        return not is_mistagged(token)
    following = token.doc[token.i + 1 : min(token.i + 3, token.sent.end)]
    return (
        token.dep_ in SUBJECTS
        and token.head.i > token.i
        and (token.head in following or token.head.tag_ in FINITE)
    )
