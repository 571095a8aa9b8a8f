"""Rules for attitudes that are put into words. Each looks at one token."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from personagraph.extractors.english import clauses
from personagraph.extractors.english.clauses import children, clause_of, is_negated, lemma
from personagraph.extractors.english.cues import FAVOURITE, SECOND_CHOICE, WISH, Statement, cue_at, signed
from personagraph.extractors.english.lexicon import CUES, WORDS
from personagraph.extractors.english.lists import phrase_at
from personagraph.extractors.english.targets import objects, objects_of
from personagraph.extractors.nouns import is_noun, noun_phrase

if TYPE_CHECKING:
    from spacy.tokens import Token

MARKERS = (("rather", "than"), ("instead", "of"))


def feeling(verb: Token) -> Iterator[Statement]:
    """I love X. I can't stand X."""
    negative, plain = cue_at(verb, "negated_verbs"), cue_at(verb, "verbs")
    if not (negative or plain) or not (
        clauses.follows_speaker(verb) or (verb.pos_ == "VERB" and clauses.said_of_self(verb))
    ):
        return
    if "can" in clauses.modals(verb) and not is_negated(verb):  # "That way I can avoid the queue"
        return
    if negative and is_negated(verb):
        yield Statement("feeling", verb, negative.attitude, negative.complements())
    elif plain:
        about = _named_elsewhere(verb) if verb.dep_ == "relcl" else plain.complements()
        prospective = any(lemma(noun) in WORDS["prospects"] for noun in about) or lemma(verb) in (
            "lean",
            "opt",
        )
        wished = plain.attitude.polarity == "like" and (
            prospective or clauses.modals(verb) & {"would", "will"}
        )
        attitude = signed(WISH if wished else plain.attitude, verb)
        refrains = any(word.norm_ == "not" for word in verb.doc[verb.i + 1 : verb.i + 3]) and any(
            a.pos_ == "VERB" for a in about
        )
        yield Statement(
            "wish" if wished else "feeling", verb, attitude.negated() if refrains else attitude, about
        )


def comparison(word: Token) -> Iterator[Statement]:
    """I prefer X over Y, or rather than Y: a faint dislike of Y."""
    is_marker = word.lower_ == "over" or (word.i > 0 and (word.nbor(-1).lower_, word.lower_) in MARKERS)
    verbs = (
        [verb for verb in word.doc[word.sent.start : word.i] if lemma(verb) == "prefer"] if is_marker else []
    )
    if verbs and clauses.said_of_self(verbs[-1]) and not is_negated(verbs[-1]) and word.i + 1 < word.sent.end:
        about = (
            word.nbor()
            if (word.nbor().pos_ == "VERB" and word.nbor().dep_ != "amod")
            or word.nbor().lower_ in WORDS["placeholders"]
            else phrase_at(word.i + 1, word)
        )
        if about is not None and word.nbor().pos_ != "NUM":
            yield Statement("comparison", verbs[-1], SECOND_CHOICE, [about])


def _named_elsewhere(verb: Token) -> list[Token]:
    """The X of "X is a dish that I love", "the only one I dislike is X" and "X, which I love"."""
    noun = verb.head
    if own := [o for o in objects(verb) if o.tag_[0] != "W" and o.i > verb.i]:
        return own
    if lemma(noun.head) == "be" and noun.dep_ in ("attr", "nsubj"):
        return [side for side in children(noun.head, "nsubj", "attr") if side != noun]
    return [noun] if any(word.lower_ == "which" for word in verb.lefts) else []


def state(word: Token) -> Iterator[Statement]:
    """I am keen on X. I am lactose intolerant."""
    cue = cue_at(word, "states")
    if not cue and word.lower_ != "intolerant":
        return
    verb = word if word.tag_ == "VBN" and children(word, "auxpass") else clause_of(word)
    bare = all(token.pos_ in ("ADV", "INTJ", "PUNCT", "PART") for token in word.doc[word.sent.start : word.i])
    linked = (verb == word or lemma(verb) in WORDS["linking_verbs"]) and clauses.said_of_self(verb)
    if not (linked or ((bare or clauses.follows_speaker(word)) and word.dep_ != "prep")):
        return
    if cue and (
        word.dep_ != "prep" or (word.head == verb and not any(map(is_noun, children(verb, "dobj", "attr"))))
    ):
        wished = "would" in clauses.modals(verb) and cue.attitude.polarity == "like"
        entered = (
            word.lower_ == "into" and verb.tag_ == "VBD" and any(children(n, "det") for n in objects_of(word))
        )
        form = "interest" if word.lower_ == "interested" else "state"
        if not entered:  # "I got into a fight"
            yield Statement(form, verb, signed(WISH if wished else cue.attitude, word), objects_of(cue.last))
    elif not cue:
        causes = [token for token in word.doc[word.sent.start : word.i] if token.text != "-"][-1:]
        yield Statement("state", verb, signed(CUES["nouns"]["intolerance"], verb), causes)


def attitude_noun(word: Token) -> Iterator[Statement]:
    """I am a fan of X. I have an X allergy. My passion is X."""
    if not (cue := cue_at(word, "nouns")) or word.pos_ == "VERB":
        return
    noun, verb = cue.last, clause_of(cue.last)
    owned = children(noun, "poss")
    linked = (
        lemma(verb) in (*WORDS["linking_verbs"], "have", "develop")
        and clauses.said_of_self(verb)
        and "will" not in clauses.modals(verb)
    )
    linked = linked and not any(
        above.pos_ == "ADP" and above.lower_ != "of" for above in noun.ancestors if above.i > verb.i
    )
    fragment = verb.pos_ not in ("VERB", "AUX")
    if not (
        clauses.is_speakers_own(noun)
        or clauses.is_speakers_role(noun)
        or ((linked or fragment) and not owned)
    ):
        return
    link = [p for p in noun.doc[noun.i + 1 : noun.i + 2] if p.lower_ in ("of", "for", "to", "in", "towards")]
    about = [n for p in link if noun.lower_ != "person" for n in objects_of(p)] or _modifiers(
        word, cue.attitude.constraint
    )
    if not about and noun.dep_ == "nsubj":
        about = children(verb, "attr", "xcomp")
    negated = (
        is_negated(noun)
        or ((linked or fragment) and is_negated(verb))
        or any(map(is_negated, _alternatives(noun)))
    )
    if negated and lemma(noun) == "preference":  # to have none is not to dislike
        return
    yield Statement("noun", verb, cue.attitude.negated() if negated else cue.attitude, about)


def _alternatives(noun: Token) -> list[Token]:
    """In "no allergies or dislikes" the "no" covers both."""
    return [
        other for other in noun.conjuncts if any(cc.lower_ in ("or", "nor") for cc in children(other, "cc"))
    ]


def _modifiers(noun: Token, is_allergy: bool) -> list[Token]:
    """The "cat" of "a cat person", but no adjective; unless it is an allergen, tagged as one."""
    nearest = [token for token in noun_phrase(noun) if token.i == noun.i - 1]
    return children(noun, "nmod")[:1] or [
        token for token in nearest if is_allergy or token.dep_ == "compound"
    ]


def favourite(word: Token) -> Iterator[Statement]:
    """My favourite band is X. X is one of my favourites."""
    if word.lower_ not in WORDS["favourites"]:
        return
    noun = word.head if word.dep_ in ("amod", "compound", "nmod") else word
    if not clauses.is_speakers_own(noun) and (
        children(noun, "poss") or any(p.lower_ in ("of", "among", "with") for p in children(noun, "prep"))
    ):
        return
    verb = clause_of(noun)
    least = word.i > 0 and word.nbor(-1).lower_ == "least"
    attitude = FAVOURITE.negated() if least else signed(FAVOURITE, verb)
    sides = children(verb, "nsubj", "csubj", "attr", "acomp", "xcomp", "dobj")
    own = [side for side in sides if side == noun or side.is_ancestor(noun)]
    if lemma(verb) in ("be", "include") and own:
        about = [side for side in sides if side not in own] or list(
            filter(None, [phrase_at(verb.i + 1, verb)])
        )
        sole = (
            own == [noun]
            and noun != word
            and noun.tag_ == "NN"
            and lemma(noun) not in WORDS["vague_nouns"]
            and attitude == FAVOURITE
        )
        kind = noun.doc[word.i + 1 : noun.i + 1].text.lower() if sole else None
        yield Statement("favourite", verb, attitude, [token for token in about if token != noun], kind)
    elif clauses.is_speakers_own(noun):
        yield Statement("favourite", verb, attitude, children(noun, "appos"))


def verdict(word: Token) -> Iterator[Statement]:
    """X is great. I find X boring. X is not my thing."""
    if not (cue := cue_at(word, "verdicts")):
        return
    predicate = word if word.dep_ == "prep" else cue.last
    while predicate.dep_ == "conj" and predicate.head.pos_ == "ADJ":
        predicate = predicate.head
    verb = predicate.head
    if predicate.dep_ in ("acomp", "attr", "prep") and lemma(verb) in ("be", "taste", "feel"):
        about = [] if clauses.modals(verb) else children(verb, "nsubj", "csubj")
    elif predicate.dep_ in ("ccomp", "oprd") and lemma(verb) == "find" and clauses.said_of_self(verb):
        about = children(predicate, "nsubj") or children(verb, "dobj")
    elif word.dep_ == "dobj" and lemma(verb) == "find" and clauses.said_of_self(verb):
        about = children(word, "compound")[-1:]
    else:
        return
    if word.dep_ != "prep" or is_negated(verb):
        yield Statement("verdict", verb, signed(cue.attitude, predicate), about)
