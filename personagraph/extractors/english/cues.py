"""Finding a cue word, and the statement that a rule makes of it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from personagraph.extractors.english.clauses import is_negated, lemma
from personagraph.extractors.english.lexicon import CUES, Attitude
from personagraph.extractors.english.targets import objects, objects_of

if TYPE_CHECKING:
    from spacy.tokens import Token

LONGEST_CUE = 4
_OPENINGS = {kind: {cue.split()[0] for cue in cues} for kind, cues in CUES.items()}

FAVOURITE = Attitude("like", 0.9)
HABIT = Attitude("like", 0.45)
WISH = Attitude("like", 0.3)
REFUSAL = Attitude("dislike", 0.45)
SECOND_CHOICE = Attitude("dislike", 0.25)
RULE = Attitude("dislike", 0.9, constraint=True)


@dataclass(frozen=True, slots=True)
class Statement:
    """The speaker holds `attitude` to each of `about`. `verb` heads the clause, and `form` names the rule.

    `among` is the "band" of "my favourite band". `name` is the target, where the rule itself knows it.
    """

    form: str
    verb: Token
    attitude: Attitude
    about: Sequence[Token]
    among: str | None = None
    name: str | None = None


class Cue(NamedTuple):
    attitude: Attitude
    first: Token
    last: Token

    def complements(self) -> list[Token]:
        if self.last == self.first:
            return objects(self.first)
        return objects_of(self.last) or objects(self.first)


def cue_at(token: Token, kind: str) -> Cue | None:
    """The longest cue of that kind that starts at the token."""
    if _OPENINGS[kind].isdisjoint((lemma(token), token.lower_)):
        return None
    following = [word.lower_ for word in token.doc[token.i + 1 : token.i + LONGEST_CUE]]
    for length in range(len(following), -1, -1):
        for first in (lemma(token), token.lower_):
            if attitude := CUES[kind].get(" ".join([first, *following[:length]])):
                return Cue(attitude, token, token.nbor(length))
    return None


def signed(attitude: Attitude, token: Token) -> Attitude:
    return attitude.negated() if is_negated(token) else attitude
