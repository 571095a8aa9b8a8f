"""Short answers, which take their attitude from the question."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from personagraph.extractors.english.cues import Statement
from personagraph.extractors.english.lexicon import CUES, WORDS
from personagraph.extractors.english.lists import FINITE, phrase_at
from personagraph.extractors.english.questions import Asked

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token


def short_answer(doc: Doc, asked: Asked) -> Iterator[Statement]:
    """Any dislikes? Olives and capers. Do you like opera? Not really."""
    opening = next(doc.sents)
    if not asked.attitude or opening.text.rstrip().endswith("?"):
        return
    if asked.offered:
        if (agrees := _agrees(opening)) is not None:
            attitude = asked.attitude if agrees else asked.attitude.negated()
            yield Statement("yes or no", opening[0], attitude, asked.offered)
        return
    said = opening[
        next((n for n, t in enumerate(opening) if not _is_filler(t.lower_, t.is_punct)), len(opening)) :
    ]
    if said and not any(map(_says_more, said)) and (head := phrase_at(said.start, said[0])) is not None:
        yield Statement("answer", said[0], asked.attitude, [head])


def afterthoughts(statements: Sequence[Statement]) -> Iterator[Statement]:
    """I don't like shellfish. Especially mussels."""
    for statement in {statement.verb.sent: statement for statement in statements}.values():
        following = statement.verb.doc[statement.verb.sent.end :][:1]
        sentence = following[0].sent if following else None
        if (
            sentence
            and sentence[0].lower_ in WORDS["additions"]
            and not any(t.pos_ in ("VERB", "AUX") for t in sentence)
        ):
            head = phrase_at(sentence.start + 1, sentence[0])
            yield from () if head is None else [Statement("answer", head, statement.attitude, [head])]


def _is_filler(word: str, is_punctuation: bool) -> bool:
    return is_punctuation or word in WORDS["answer_fillers"] or word in WORDS["assents"]


def _says_more(token: Token) -> bool:
    """A clause, a denial or a cue of its own makes it more than a list."""
    is_verb = token.tag_ in FINITE and (
        token.pos_ == "AUX" or any(c.dep_ == "nsubj" and c.pos_ == "PRON" for c in token.children)
    )
    return (
        is_verb or token.lower_ in (*WORDS["negations"], "none", "nothing") or token.lemma_ in CUES["nouns"]
    )


def _agrees(opening: Span) -> bool | None:
    words = [token.lower_ for token in opening if not token.is_punct and token.lower_ not in ("oh", "well")]
    if words and words[0] in ("no", "nope", "not", "never", "nah"):
        return None if words[1:2] in (["sure"], ["tried"], ["yet"], ["idea"]) else False
    return True if words and (words[0] in WORDS["assents"] or words == ["i", "do"]) else None
