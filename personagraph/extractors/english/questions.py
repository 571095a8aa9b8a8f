"""What the turn before asked."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from personagraph.extractors.english.clauses import is_negated, lemma
from personagraph.extractors.english.cues import HABIT, cue_at
from personagraph.extractors.english.lexicon import CUES, WORDS, Attitude

if TYPE_CHECKING:
    from spacy.tokens import Doc, Span, Token

ASKED_LIKE = Attitude("like", 0.6)
ASKED_DISLIKE = Attitude("dislike", 0.6)

_INVITES = re.compile(r"\?|\b(tell me|let me know)\b", re.IGNORECASE)
_ADDRESSED = re.compile(r"\b(your?|any)\b|^\W*(favou?rite|allergies|likes|dislikes)", re.IGNORECASE)
_OPEN = re.compile(r"\b(what|which|who|any|anything|tell me|let me know|or)\b", re.IGNORECASE)
_ABOUT_OTHERS = re.compile(
    r"\b(he|she|they|his|her|their)\b|\b(does|is) your \w+ (like|love|enjoy|hate|prefer|allergic|into)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Asked:
    """`attitudes` are those that the questions ask for. `offered` is the X of a plain "Do you like X?"."""

    attitudes: frozenset[Attitude] = frozenset()
    offered: tuple[Token, ...] = ()

    @property
    def attitude(self) -> Attitude | None:
        """What a bare list of things would mean. "Any allergies or dislikes?" gives the weaker."""
        if len({attitude.polarity for attitude in self.attitudes}) != 1:
            return None
        return min(self.attitudes, key=lambda attitude: attitude.strength)


def read_questions(before: Doc | None) -> Asked:
    questions = [s for s in before.sents if _INVITES.search(s.text)] if before else []
    questions = [question for question in questions if _is_about_the_user(question.text)]
    cues = [(question, token, attitude) for question in questions for token, attitude in _cues(question)]
    offered: list[Token] = []
    if len(questions) == len(cues) == 1 and not _OPEN.search(questions[0].text):
        token = cues[0][1]
        cue = cue_at(token, "verbs") or cue_at(token, "states") or cue_at(token, "nouns")
        wished = any(word.lower_ == "would" for word in questions[0])
        offered = (
            [] if not cue or wished else cue.complements() or [n for p in token.rights for n in p.rights]
        )
    return Asked(frozenset(attitude for *_, attitude in cues), tuple(offered))


def _is_about_the_user(question: str) -> bool:
    return bool(_ADDRESSED.search(question)) and not _ABOUT_OTHERS.search(question)


def _cues(question: Span) -> list[tuple[Token, Attitude]]:
    return [(token, attitude) for token in question if (attitude := _asked_by(token))]


def _asked_by(token: Token) -> Attitude | None:
    if token.lower_.startswith(("allerg", "intoleran")):
        return CUES["nouns"]["allergy"]
    if token.lower_ in WORDS["favourites"] or token.lower_ in ("mood", "likes"):
        return ASKED_LIKE
    if token.lower_ in WORDS["habit_adverbs"] and lemma(token.head) in WORDS["consuming_verbs"]:
        return HABIT
    if token.lower_ in ("dislike", "dislikes") or (is_negated(token) and lemma(token) in ("eat", "stand")):
        return ASKED_DISLIKE
    verbal = token.pos_ == "VERB" or (token.i > 0 and token.nbor(-1).lower_ in ("you", "n't", "not"))
    cue = (verbal and cue_at(token, "verbs")) or cue_at(token, "states") or cue_at(token, "nouns")
    offers_help = token.lower_ == "like" and any(
        t.dep_ in ("xcomp", "ccomp") and lemma(t) not in WORDS["consuming_verbs"] for t in token.rights
    )
    if not cue or offers_help:  # "Would you like to hear more?"
        return None
    return ASKED_LIKE if (cue.attitude.polarity == "like") != is_negated(token) else ASKED_DISLIKE
