"""Rules for what the speaker does, keeps to, gives up or asks for. Each looks at one token."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from personagraph.extractors.english import clauses
from personagraph.extractors.english.clauses import children, clause_of, is_negated, lemma
from personagraph.extractors.english.cues import HABIT, REFUSAL, RULE, WISH, Statement, signed
from personagraph.extractors.english.lexicon import CUES, WORDS
from personagraph.extractors.english.targets import objects, objects_of

if TYPE_CHECKING:
    from spacy.tokens import Token

ALL_PURPOSE = ("have", "do", "make", "go")

_DIET_ENDINGS = {ending for name in CUES["diets"] for ending in (name, name.partition("-")[2])}


def _diet_name(word: Token) -> str | None:
    """The diet whose name ends at this word: "vegan", or "gluten-free" with or without its hyphen."""
    if _DIET_ENDINGS.isdisjoint((word.lower_, lemma(word))):
        return None
    before = [token.lower_ for token in word.doc[max(word.i - 2, 0) : word.i] if token.text != "-"]
    names = (word.lower_, lemma(word), "-".join([*before[-1:], word.lower_]))
    return next((name for name in names if name in CUES["diets"]), None)


def diet(word: Token) -> Iterator[Statement]:
    """I am vegan. I follow a vegan diet."""
    if not (name := _diet_name(word)):
        return
    following = word.doc[word.i + 1 : word.i + 2]
    describes = any(token.pos_ == "NOUN" and token.ent_type_ != "DATE" for token in following)
    if describes and lemma(following[0]) not in ("diet", "lifestyle"):
        return
    verb = clause_of(word)
    kept = (
        lemma(verb) in WORDS["keeping_verbs"]
        and (word.dep_ != "pobj" or describes)
        and not clauses.modals(verb)
    )
    being = verb.lower_ == "being" and clauses.is_speaker(clauses.subject(verb.head))
    hoped = verb.dep_ == "xcomp" and lemma(verb.head) in ("want", "like", "hope", "plan", "consider")
    if being or clauses.is_speakers_role(word) or (kept and not hoped and clauses.said_of_self(verb)):
        stopped = is_negated(word) or (kept and is_negated(verb)) or _stops(verb.head) or verb.lower_ == "was"
        attitude = CUES["diets"][name]
        yield Statement("diet", verb, attitude.ended() if stopped else attitude, [word], name=name)


def _is_own_practice(verb: Token) -> bool:
    practised = lemma(verb) in WORDS["consuming_verbs"] or lemma(verb) in WORDS["pastime_verbs"]
    return verb.pos_ == "VERB" and practised and clauses.is_speaker(clauses.subject(verb))


def _practice(verb: Token) -> list[Token]:
    """The tea of "I drink tea", but the running of "I run"."""
    has_source = any(word.lower_ == "from" for word in children(verb, "prep"))  # "I buy from markets"
    return objects(verb) or ([verb] if lemma(verb) in WORDS["pastime_verbs"] or has_source else [])


def habit(verb: Token) -> Iterator[Statement]:
    """I drink X every day."""
    if (
        not _is_own_practice(verb)
        or verb.tag_ in ("VBD", "VBN")
        or is_negated(verb)
        or lemma(verb.head) in CUES["verbs"]
    ):
        return
    owners = (*clauses.governors(verb), *objects(verb))
    phrases = (c for owner in owners for c in children(owner, "advmod", "npadvmod"))
    adverbs = {token.lower_ for phrase in phrases for token in phrase.subtree}
    if lemma(verb) in ALL_PURPOSE:  # "I only have eggs" is a report
        adverbs.discard("only")
    regular = (
        adverbs & {*WORDS["habit_adverbs"], "every", "each", "lot", "most"} or lemma(verb.head) == "tend"
    )
    if (regular and not clauses.modals(verb)) or clauses.is_past_habit(verb):
        yield Statement("habit", verb, HABIT, _practice(verb))


def abstention(verb: Token) -> Iterator[Statement]:
    """I never eat X. I can't have X."""
    if (
        not _is_own_practice(verb)
        or verb.tag_ not in ("VB", "VBP")
        or (verb.dep_ == "xcomp" and lemma(verb.head) not in ("try", "choose"))
        or not is_negated(verb)
    ):
        return
    helpers = {token.norm_ for token in children(verb, "aux", "neg", "advmod")}
    if "did" in helpers or lemma(verb) in ALL_PURPOSE:
        return
    hedged = helpers & {
        *WORDS["habit_adverbs"],
        "to",
        "rather",
        "really",
        "rarely",
        "seldom",
        "hardly",
        "much",
    }
    hedged |= {lemma(noun) for noun in objects(verb)} & {"lot", "much"}
    if not hedged and ("never" in helpers or lemma(verb) in WORDS["dietary_verbs"]):
        yield Statement("rule", verb, RULE, _practice(verb))
    elif clauses.has_ended(verb):
        yield Statement("stop", verb, HABIT.ended(), _practice(verb))
    elif clauses.modals(verb) <= {"will", "would"}:
        yield Statement("habit", verb, REFUSAL, objects(verb))


def _stops(verb: Token) -> bool:
    return (
        " ".join([lemma(verb), *(particle.lower_ for particle in children(verb, "prt"))])
        in WORDS["stopping_verbs"]
    )


def stopping(verb: Token) -> Iterator[Statement]:
    """I've stopped drinking X. I gave up X."""
    done = verb.dep_ != "xcomp" or lemma(verb.head) in ("have", "decide")
    if (
        _stops(verb)
        and done
        and clauses.is_speaker(clauses.subject(verb))
        and not (is_negated(verb) or clauses.modals(verb))
    ):
        yield Statement("stop", verb, HABIT.ended(), [o for o in objects(verb) if o.tag_ != "VB"])


def wish(word: Token) -> Iterator[Statement]:
    """I want X. I'm in the mood for X."""
    if word.lower_ == "mood" and word.dep_ == "pobj":
        verb, about = (
            clause_of(word),
            [n for p in word.doc[word.i + 1 : word.i + 2] if p.lower_ == "for" for n in objects_of(p)],
        )
    elif lemma(word) == "want" or (word.lower_ == "looking" and is_negated(word)):
        verb, about = word, objects(word)
    else:
        return
    if clauses.is_speaker(clauses.subject(verb)) and verb.tag_ != "VBD":
        yield Statement("wish", verb, signed(WISH, verb), about)
