"""Whose clause it is, and whether the speaker asserts it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from personagraph.extractors.english.lexicon import WORDS

if TYPE_CHECKING:
    from spacy.tokens import Token

SUBJECTS = ("nsubj", "nsubjpass", "csubj")
CONDITIONS = ("if", "unless", "whether", "suppose", "supposing")
UNSURE_MODALS = ("might", "may", "should", "could")


def children(token: Token, *relations: str) -> list[Token]:
    return [child for child in token.children if child.dep_ in relations]


def lemma(token: Token) -> str:
    return "be" if token.norm_ == "am" else token.lemma_.lower()


def governors(verb: Token) -> Iterator[Token]:
    """The verb, then each verb that it borrows its subject from."""
    yield verb
    while verb.dep_ in ("conj", "xcomp", "acomp", "advcl") and not children(verb, *SUBJECTS):
        if verb.dep_ == "advcl" and verb.tag_ != "VBG":
            break
        verb = verb.head
        yield verb


def subject(verb: Token) -> Token | None:
    return next((found[-1] for v in governors(verb) if (found := children(v, *SUBJECTS))), None)


def is_speaker(token: Token | None) -> bool:
    if token is not None and token.lower_ == "who" and token.head.dep_ == "relcl":  # "As someone who runs, I"
        return is_speakers_role(token.head.head)
    return token is not None and any(t.lower_ in ("i", "we", "im") for t in (token, *token.conjuncts))


def is_someone_else(token: Token) -> bool:
    other = (
        token.lower_ in ("he", "she", "they", "you")
        or lemma(token) in WORDS["relations"]
        or token.ent_type_ == "PERSON"
    )
    return other and not is_speaker(token)


def is_speakers_own(noun: Token) -> bool:
    return any(owner.lower_ in ("my", "our") for owner in children(noun, "poss"))


def is_speakers_role(noun: Token) -> bool:
    """As in "As a vegan, I ..."."""
    return (
        noun.dep_ == "pobj"
        and noun.head.lower_ == "as"
        and noun.head.i < noun.head.head.i
        and is_speaker(subject(clause_of(noun)))
    )


def clause_of(token: Token) -> Token:
    return next((t for t in token.ancestors if t.pos_ in ("VERB", "AUX")), token.sent.root)


def follows_speaker(verb: Token) -> bool:
    """Word order alone says "I really don't like", where the tagger may take "like" for a preposition."""
    for word in reversed(verb.doc[verb.sent.start : verb.i]):
        if word.pos_ not in ("ADV", "SPACE") and word.norm_ not in ("do", "not", "would", "'d", "can", "am"):
            return word.lower_ in ("i", "we", "im")
    return False


def said_of_self(verb: Token) -> bool:
    """The subject is "I" or "we", or left out as in "Love sushi!"."""
    if doer := subject(verb):
        return is_speaker(doer)
    *_, top = governors(verb)
    opening = verb.doc[verb.sent.start : top.i]
    if verb.lower_ == "enjoy" and (verb != top or not opening):  # "Enjoy the film!"
        return False
    return top.dep_ == "ROOT" and all(t.pos_ in ("ADV", "INTJ", "PUNCT", "AUX", "PART") for t in opening)


def is_negated(token: Token) -> bool:
    if _has_negation(token):
        return True
    head = token.head
    if token.i > 0 and token.nbor(-1).norm_ == "not" and token.pos_ != "NOUN":
        return True
    if token.dep_ in ("acomp", "attr", "xcomp", "prep", "oprd"):
        return is_negated(head)
    if token.dep_ == "relcl" and head.dep_ == "attr" and not children(token, "dobj"):
        return is_negated(head)  # "not something I enjoy"
    if token.dep_ == "conj" and not children(token, "aux", *SUBJECTS):
        return is_negated(head) and any(cc.lower_ in ("or", "nor") for cc in children(head, "cc"))
    return token.dep_ == "ccomp" and lemma(head) in ("think", "say", "believe") and _has_negation(head)


def is_past_habit(verb: Token) -> bool:
    """As in "I used to run"."""
    return any(v.lower_ == "used" and v.tag_ == "VBD" and children(v, "xcomp") for v in governors(verb))


def has_ended(verb: Token) -> bool:
    """A negated clause with "any more" or "no longer"."""
    said = " ".join(token.lower_ for token in verb.subtree)
    return any(marker in said for marker in ("anymore", "any more", "no longer", "any longer"))


def modals(verb: Token) -> set[str]:
    """Contractions such as "'d" and "ca" come spelled out."""
    return {
        aux.norm_.replace("'d", "would")
        for v in governors(verb)
        for aux in children(v, "aux")
        if aux.tag_ == "MD"
    }


def is_asserted(verb: Token) -> bool:
    """False for a question, a condition, a guess, a quotation and what others say."""
    *_, top = governors(verb)
    unsure = bool(modals(verb) & set(UNSURE_MODALS)) and not is_negated(verb)
    return not (unsure or is_supposed(verb) or _is_asked(top) or is_quoted(verb)) and _is_endorsed(top)


def is_supposed(verb: Token) -> bool:
    """Either half of "If I had time, I would run"."""
    chain = list(governors(verb))
    conditions = (
        [c for c in children(chain[-1], "advcl") if c.tag_ == "VBD" or modals(c)]
        if "would" in modals(verb)
        else []
    )
    return any(map(_is_conditional, [*chain, *conditions]))


def _has_negation(token: Token) -> bool:
    for child in token.children:
        if child.dep_ in ("neg", "advmod", "det", "preconj") and child.lower_ in WORDS["negations"]:
            return child.i + 1 == len(token.doc) or child.nbor().lower_ not in ("only", "just")
        if child.dep_ == "advmod" and any(t.lower_ in ("no", "not") for t in child.lefts):
            return child.lower_ not in ("only", "just")
    return False


def _is_conditional(verb: Token) -> bool:
    return any(mark.lower_ in CONDITIONS for mark in children(verb, "mark"))


def _is_inverted(verb: Token) -> bool:
    doers = children(verb, *SUBJECTS)
    leading = [*children(verb, "aux", "auxpass"), *([verb] if verb.pos_ == "AUX" else [])]
    return bool(doers and leading) and min(token.i for token in leading) < doers[0].i


def _is_asked(verb: Token) -> bool:
    """In "I love jazz, can you suggest some?" only the second clause is a question."""
    sentence = verb.sent
    if _is_inverted(verb):
        return True
    asks_later = any(
        _is_inverted(t) or t.tag_[:1] == "W" or t.lower_ == "any" for t in sentence if t.i > verb.i
    )
    return sentence.text.rstrip().endswith("?") and not asks_later and verb.dep_ not in ("advcl", "relcl")


def is_quoted(token: Token) -> bool:
    """In quotation marks, or in square brackets, which hold captions and notes."""
    text = token.doc.text
    if text.count('"') == 2 and text.strip()[0] == text.strip()[-1] == '"':
        return False  # the whole message, as some exports write it
    before = text[: token.idx].rpartition("\n")[2]
    return (
        before.count('"') % 2 == 1
        or before.count("“") > before.count("”")
        or before.count("[") > before.count("]")
    )


def _is_endorsed(verb: Token) -> bool:
    """A clause inside another stands only if the speaker vouches for it: "I think", but not "I wish"."""
    head = verb.head
    run_on = verb.left_edge.i > head.i + 3 and not children(verb, "mark")
    if verb.dep_ != "ccomp" or verb.i < head.i or run_on or verb.doc[verb.left_edge.i - 1].is_punct:
        return True  # the parser also joins run-on sentences this way
    if lemma(head) == "be":
        return is_asserted(head)
    mine = subject(head) is None or is_speaker(subject(head))
    return mine and lemma(head) in WORDS["asserting_verbs"] and not _is_asked(head)
