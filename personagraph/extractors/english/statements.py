"""The ways of stating an attitude. Each rule looks at one word, and says what it states about what."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from personagraph.extractors.english import clauses
from personagraph.extractors.english.clauses import children, is_negated, lemma
from personagraph.extractors.english.lexicon import CUES, WORDS, Attitude
from personagraph.extractors.english.targets import objects, objects_of
from personagraph.extractors.nouns import noun_phrase

if TYPE_CHECKING:
    from spacy.tokens import Token

FAVOURITE = Attitude("like", 0.9)
HABIT = Attitude("like", 0.45)
WISH = Attitude("like", 0.3)
RULE = Attitude("dislike", 0.9, constraint=True)
LONGEST_CUE = 3


@dataclass(frozen=True, slots=True)
class Statement:
    """The speaker holds `attitude` to each of `about`. `verb` heads the clause, and `form` names the rule."""

    form: str
    verb: Token
    attitude: Attitude
    about: Sequence[Token]


def find_statements(token: Token) -> Iterator[Statement]:
    rules = (
        _feeling,
        _state,
        _noun,
        _diet,
        _favourite,
        _verdict,
        _effect,
        _habit,
        _abstention,
        _stopping,
        _wish,
    )
    for statement in (statement for rule in rules for statement in rule(token)):
        if clauses.is_asserted(statement.verb):
            past = clauses.is_past_habit(statement.verb)
            yield replace(statement, attitude=statement.attitude.ended()) if past else statement


def _cue(token: Token, cues: Mapping[str, Attitude]) -> tuple[Attitude, Token] | None:
    """The longest cue that starts at the token, and its last word."""
    for length in range(min(LONGEST_CUE, len(token.doc) - token.i - 1), -1, -1):
        rest = [word.lower_ for word in token.doc[token.i + 1 : token.i + 1 + length]]
        for first in (lemma(token), token.lower_):
            if attitude := cues.get(" ".join([first, *rest])):
                return attitude, token.nbor(length)
    return None


def _signed(attitude: Attitude, token: Token) -> Attitude:
    return attitude.negated() if is_negated(token) else attitude


def _complements(cue: Token, last: Token) -> list[Token]:
    return (objects_of(last) if last != cue else []) or objects(cue)


def _clause_of(token: Token) -> Token:
    return next((t for t in token.ancestors if t.pos_ in ("VERB", "AUX")), token.sent.root)


def _feeling(verb: Token) -> Iterator[Statement]:
    """I love X. I can't stand X."""
    if verb.pos_ != "VERB" or not clauses.said_of_self(verb):
        return
    if is_negated(verb) and (found := _cue(verb, CUES["negated_verbs"])):
        yield Statement("feeling", verb, found[0], _complements(verb, found[1]))
    elif found := _cue(verb, CUES["verbs"]):
        attitude, last = found
        wished = attitude.polarity == "like" and bool(clauses.modals(verb) & {"would", "will"})
        about = _complements(verb, last) or _shared_objects(verb)
        yield Statement(
            "wish" if wished else "feeling", verb, _signed(WISH if wished else attitude, verb), about
        )


def _shared_objects(verb: Token) -> list[Token]:
    """The object of "I love and respect X", and of "X is a dish that I love"."""
    if verb.dep_ == "relcl":
        copula = verb.head.head
        return children(copula, "nsubj") if verb.head.dep_ == "attr" else []
    return [noun for other in children(verb, "conj") if other.i == verb.i + 2 for noun in objects(other)]


def _state(word: Token) -> Iterator[Statement]:
    """I am keen on X. I am lactose intolerant."""
    verb = word if word.tag_ == "VBN" and children(word, "auxpass") else _clause_of(word)
    if not (
        verb == word or lemma(verb) in ("be", "get", "become", "feel", "grow", "fall")
    ) or not clauses.said_of_self(verb):
        return
    if found := _cue(word, CUES["states"]):
        attitude, last = found
        if "would" in clauses.modals(verb) and attitude.polarity == "like":
            attitude = WISH
        if word.dep_ != "prep" or word.head == verb:
            yield Statement("state", verb, _signed(attitude, word), objects_of(last))
    elif word.lower_ == "intolerant" and word.i:
        cause = word.nbor(-2 if word.nbor(-1).text == "-" else -1)
        yield Statement("state", verb, _signed(CUES["nouns"]["intolerance"], verb), [cause])


def _noun(noun: Token) -> Iterator[Statement]:
    """I am a fan of X. I have an X allergy. My passion is X."""
    if not (found := _cue(noun, CUES["nouns"])) or noun.pos_ == "VERB":
        return
    attitude, noun = found
    verb = _clause_of(noun)
    linked = lemma(verb) in ("be", "have", "develop", "become", "get") and clauses.said_of_self(verb)
    fragment = verb.pos_ not in ("VERB", "AUX") and not children(noun, "poss")
    role = noun.dep_ == "pobj" and noun.head.lower_ == "as" and clauses.is_speaker(clauses.subject(verb))
    if not (clauses.is_speakers_own(noun) or role or fragment or (linked and not children(noun, "poss"))):
        return
    prepositions = [
        p for p in noun.doc[noun.i + 1 : noun.i + 2] if p.lower_ in ("of", "for", "to", "in", "towards")
    ]
    about = [n for p in prepositions for n in objects_of(p)] or children(noun, "compound", "nmod")
    if not about and noun.dep_ == "nsubj":
        about = children(verb, "attr", "xcomp")
    negated = is_negated(noun) or ((linked or fragment) and is_negated(verb))
    yield Statement("noun", verb, attitude.negated() if negated else attitude, about)


def _diet(word: Token) -> Iterator[Statement]:
    """I am vegan. I follow a vegan diet."""
    phrase = noun_phrase(word) if word.dep_ != "punct" else word.doc[0:0]
    last = word.i + 1 == len(word.doc) or word.nbor().text != "-"
    name = word.lower_ if word.lemma_ not in CUES["diets"] else word.lemma_
    hyphenated = "-".join(
        token.lower_ for token in word.doc[max(word.i - 2, 0) : word.i + 1] if token.text != "-"
    )
    attitude = CUES["diets"].get(name) or CUES["diets"].get("-".join(hyphenated.split("-")[-2:]))
    if not attitude or not last or not phrase:
        return
    describes = word.dep_ in ("amod", "compound", "nmod")
    if describes and lemma(word.head) not in ("diet", "lifestyle"):
        return
    verb = _clause_of(word)
    role = word.dep_ == "pobj" and word.head.lower_ == "as"
    kept = lemma(verb) in WORDS["keeping_verbs"] and (word.dep_ != "pobj" or describes)
    being = verb.lower_ == "being" and clauses.is_speaker(clauses.subject(verb.head))
    if being or ((role or kept) and clauses.said_of_self(verb)):
        stopped = (
            is_negated(word) or (kept and is_negated(verb)) or lemma(verb.head) in WORDS["stopping_verbs"]
        )
        yield Statement("diet", verb, attitude.ended() if stopped else attitude, [word])


def _favourite(word: Token) -> Iterator[Statement]:
    """My favourite band is X. X is one of my favourites."""
    if word.lower_ not in WORDS["favourites"]:
        return
    noun = word.head if word.dep_ in ("amod", "compound") else word
    if children(noun, "poss") and not clauses.is_speakers_own(noun):
        return
    verb = _clause_of(noun)
    sides = (
        children(verb, "nsubj", "csubj", "attr", "acomp", "xcomp", "dobj")
        if lemma(verb) in ("be", "include")
        else []
    )
    if any(side == noun or side.is_ancestor(noun) for side in sides):
        about = [side for side in sides if side != noun and not side.is_ancestor(noun)]
        least = word.i > 0 and word.nbor(-1).lower_ == "least"
        yield Statement("favourite", verb, FAVOURITE.negated() if least else _signed(FAVOURITE, verb), about)
    elif clauses.is_speakers_own(noun):
        yield Statement("favourite", verb, FAVOURITE, children(noun, "appos"))


def _verdict(word: Token) -> Iterator[Statement]:
    """X is great. I find X boring. X is not my thing."""
    if not (found := _cue(word, CUES["verdicts"])):
        return
    attitude, last = found
    predicate = word if word.dep_ == "prep" else last
    while predicate.dep_ == "conj" and predicate.head.pos_ == "ADJ":
        predicate = predicate.head
    verb = predicate.head
    if (
        predicate.dep_ in ("acomp", "attr", "prep")
        and lemma(verb) in ("be", "taste")
        and not clauses.modals(verb)
    ):
        about = children(verb, "nsubj", "csubj")
    elif predicate.dep_ in ("ccomp", "oprd") and lemma(verb) == "find" and clauses.said_of_self(verb):
        about = children(predicate, "nsubj") or children(verb, "dobj")
    else:
        return
    if word.dep_ != "prep" or is_negated(verb):
        yield Statement("verdict", verb, _signed(attitude, predicate), about)


def _effect(verb: Token) -> Iterator[Statement]:
    """X bores me."""
    found = _cue(verb, CUES["effects"]) if verb.pos_ == "VERB" else None
    if found and any(person.lower_ == "me" for person in _complements(verb, found[1])):
        yield Statement("verdict", verb, _signed(found[0], verb), children(verb, "nsubj", "csubj"))


def _is_own_consuming(verb: Token) -> bool:
    consumes = lemma(verb) in WORDS["consuming_verbs"] or lemma(verb) in ("have", "go", "do", "make")
    return verb.pos_ == "VERB" and consumes and clauses.is_speaker(clauses.subject(verb))


def _habit(verb: Token) -> Iterator[Statement]:
    """I drink X every day."""
    if (
        not _is_own_consuming(verb)
        or verb.tag_ == "VBD"
        or is_negated(verb)
        or lemma(verb.head) in CUES["verbs"]
    ):
        return
    adverbs = {
        t.lower_
        for v in clauses.governors(verb)
        for c in children(v, "advmod", "npadvmod")
        for t in c.subtree
    }
    regular = adverbs & {*WORDS["habit_adverbs"], "every", "lot", "most"} or lemma(verb.head) == "tend"
    if regular or clauses.is_past_habit(verb):
        yield Statement("habit", verb, HABIT, objects(verb))


def _abstention(verb: Token) -> Iterator[Statement]:
    """I never eat X. I can't have X."""
    if not _is_own_consuming(verb) or verb.tag_ not in ("VB", "VBP") or not is_negated(verb):
        return
    helpers = {token.norm_ for token in children(verb, "aux", "neg", "advmod")}
    unable = "can" in helpers and lemma(verb) == "have"
    if verb.dep_ == "xcomp" or "did" in helpers or not (lemma(verb) in WORDS["consuming_verbs"] or unable):
        return
    hedged = helpers & {*WORDS["habit_adverbs"], "really", "rarely", "seldom", "hardly", "much"}
    if not hedged and ("never" in helpers or unable or lemma(verb) in WORDS["dietary_verbs"]):
        yield Statement("rule", verb, RULE, objects(verb))
    elif clauses.has_ended(verb):
        yield Statement("stop", verb, HABIT.ended(), objects(verb))
    elif not clauses.modals(verb):
        yield Statement("habit", verb, replace(HABIT, polarity="dislike"), objects(verb))


def _stopping(verb: Token) -> Iterator[Statement]:
    """I've stopped drinking X. I gave up X."""
    name = " ".join([lemma(verb), *(particle.lower_ for particle in children(verb, "prt"))])
    if name in WORDS["stopping_verbs"] and clauses.is_speaker(clauses.subject(verb)) and not is_negated(verb):
        about = [o for o in objects(verb) if o.tag_ != "VB"]
        if verb.dep_ != "xcomp" and not clauses.modals(verb):
            yield Statement("stop", verb, HABIT.ended(), about)


def _wish(verb: Token) -> Iterator[Statement]:
    """I want X. I'm in the mood for X."""
    if verb.lower_ == "mood" and verb.dep_ == "pobj":
        about = [n for p in children(verb, "prep") for n in objects_of(p)]
        verb = _clause_of(verb)
    elif lemma(verb) == "want" or (
        lemma(verb) == "look" and any(p.lower_ == "for" for p in children(verb, "prep"))
    ):
        about = objects(verb)
    else:
        return
    if clauses.is_speaker(clauses.subject(verb)) and verb.tag_ != "VBD":
        yield Statement("wish", verb, _signed(WISH, verb), about)
