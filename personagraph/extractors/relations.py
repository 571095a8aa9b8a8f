"""Reading an application's own relations from a few examples, by the reader's vectors of words."""

import re
from collections.abc import Iterator, Sequence
from hashlib import blake2b
from typing import NamedTuple

import numpy as np

from personagraph.extractors.authorship import FIRST_PERSON, PADDING, own_words, speaker_of
from personagraph.models.embedders import normalize
from personagraph.models.loading import Lazy
from personagraph.models.reader import Reader, Word
from personagraph.records import Claim, Extraction, InputError, Relation, Turn
from personagraph.records.settings import MARKED_VALUE
from personagraph.text.passages import sentences
from personagraph.text.terms import STOPWORDS

# A word is a value from this cosine with the examples' values. A neighbour joins it from a share of its own.
MIN_COSINE = 0.28
NEIGHBOUR_SHARE = 0.8
# The confidence at that cosine, which rises to 1 at three times as much.
LEAST_CONFIDENCE = 0.65

# The reader knows statements of its own relations only. For others, this rules out what plainly is none.
_NOT_A_STATEMENT = re.compile(r"(?i)\?|n't\b|\b(?:not|never|no|if|wish|would|might|should|maybe)\b|'d ")


class _Centres(NamedTuple):
    """The mean vector of the examples' values, and that of their other words."""

    value: np.ndarray
    rest: np.ndarray


class RelationExtractor:
    """Finds at most one value for each relation in a sentence, and only the writer's own.

    Words that fit several relations go to the nearest.
    """

    def __init__(self, reader: Reader, relations: Sequence[Relation]) -> None:
        self.name = f"relations-{digest_of(relations)}"
        self._reader = reader
        self._centres = Lazy(lambda: {relation: self._fit(relation) for relation in relations})

    def extract(self, turns: Sequence[Turn]) -> list[Extraction]:
        return [Extraction(claims=tuple(self._claims(turn))) for turn in turns]

    def _fit(self, relation: Relation) -> _Centres:
        values, rest = [], []
        for example in relation.examples:
            marks = [
                (m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in enumerate(MARKED_VALUE.finditer(example))
            ]
            words = self._reader.words(own_words(MARKED_VALUE.sub(r"\1", example)))
            inside = [w for w in words if any(start < w.span[1] and w.span[0] < end for start, end in marks)]
            values += [np.mean([word.vector for word in inside], axis=0)] if inside else []
            rest += [word.vector for word in words if all(word is not other for other in inside)]
        if not values:
            raise InputError(f"No example of {relation.name} has its value in the writer's own words.")
        return _Centres(normalize(np.sum(values, axis=0)), normalize(np.sum([0 * values[0], *rest], axis=0)))

    def _claims(self, turn: Turn) -> Iterator[Claim]:
        if not (turn.event.text and (speaker := speaker_of(turn.event))):
            return
        own = own_words(turn.event.text)
        for start, end in sentences(own):
            sentence = own[start:end]
            words = self._reader.words(sentence)
            centres = self._centres.get() if words else {}
            found = {r: best for r, own in centres.items() if (best := _value(sentence, words, own))}
            for relation, (value, word, cosine) in found.items():
                if cosine >= max(other for text, _, other in found.values() if text == value):
                    confidence = round(
                        float(np.interp(cosine / MIN_COSINE, (1, 3), (LEAST_CONFIDENCE, 1))), 2
                    )
                    quote, ended = turn.event.text[start:end], word.ended >= 0.5
                    yield Claim(
                        speaker, relation.name, value, quote, None, ended, confidence, single=relation.single
                    )


def digest_of(relations: Sequence[Relation]) -> str:
    return blake2b(repr(sorted(relations, key=lambda each: each.name)).encode(), digest_size=4).hexdigest()


def _value(sentence: str, words: Sequence[Word], centres: _Centres) -> tuple[str, Word, float] | None:
    """The words around the one that is nearest to the examples' values, that word, and its cosine."""
    vectors = np.array([word.vector for word in words])
    cosines = vectors @ centres.value
    texts = [sentence[slice(*word.span)].lower() for word in words]
    is_content = np.array([text not in STOPWORDS and any(map(str.isalnum, text)) for text in texts])
    best = int((cosines * is_content * (cosines > vectors @ centres.rest)).argmax())
    is_personal = FIRST_PERSON.search(sentence) and not _NOT_A_STATEMENT.search(sentence)
    is_stated = words[best].is_own >= 0.5 and (words[best].in_statement >= 0.5 or is_personal)
    if not (is_content[best] and cosines[best] >= MIN_COSINE and is_stated):
        return None
    first = last = best
    joins = cosines >= NEIGHBOUR_SHARE * cosines[best]
    while first and joins[first - 1]:
        first -= 1
    while last + 1 < len(words) and joins[last + 1]:
        last += 1
    first, last = (first + np.flatnonzero(is_content[first : last + 1])[[0, -1]]).tolist()
    return (
        sentence[words[first].span[0] : words[last].span[1]].replace(PADDING, ""),
        words[best],
        cosines[best],
    )
