"""Whether a text offers what a user must avoid or dislikes. It goes by words, and knows common foods."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files

from personagraph.records import Preference
from personagraph.text.terms import stems, terms, words

_LISTS = tomllib.loads(files(__package__).joinpath("restrictions.toml").read_text(encoding="utf-8"))
_WORDS = {name: frozenset(stems(text.split())) for name, text in _LISTS.items() if isinstance(text, str)}

_SENTENCE_END = re.compile(r"[.;:!?()\n]")


@dataclass(frozen=True)
class Restriction:
    """A text breaks it with all the terms of `phrase`, or with any of `foods` unless it says `assurance`."""

    preference: Preference
    phrase: frozenset[str]
    foods: frozenset[str]
    assurance: str

    def is_broken_by(self, text: str, tags: Sequence[str] = ()) -> bool:
        if self.foods and not _WORDS["inedible"].isdisjoint(terms(" ".join(tags))):
            return False
        sentences = [_tokens(part) for part in (*_SENTENCE_END.split(text), *tags)]
        if self.phrase and any(self._names_phrase(sentence) for sentence in sentences):
            return True
        return not any(self._is_assured(_tokens(tag)) for tag in tags) and any(
            self._names_food(sentence) and not self._is_assured(sentence) for sentence in sentences
        )

    def _names_phrase(self, sentence: list[str]) -> bool:
        """Its terms must stand close together."""
        offered = [term if _is_offered(sentence, place) else "" for place, term in enumerate(sentence)]
        return any(
            self.phrase <= set(offered[start : start + len(self.phrase) + 1]) for start in range(len(offered))
        )

    def _names_food(self, sentence: list[str]) -> bool:
        return any(
            term in self.foods and _is_offered(sentence, place) and not _is_imitated(sentence, place)
            for place, term in enumerate(sentence)
        )

    def _is_assured(self, sentence: list[str]) -> bool:
        """Gluten-free pasta and a vegan lasagne are taken at their word."""
        said = self.assurance.split()
        return any(
            sentence[place : place + len(said)] == said and not _is_denied(sentence, place)
            for place in range(len(sentence))
        )


def restrictions(preferences: Iterable[Preference]) -> list[Restriction]:
    """For the dislikes among these, and for the required diets that are known."""
    found = (_restriction(preference) for preference in preferences)
    return [each for each in found if each.phrase or each.foods]


def telling_terms(target: str) -> list[str]:
    """The target's terms, without those that only name its kind."""
    own = terms(target)
    return [term for term in own if term not in _WORDS["kinds"]] or own


def _restriction(preference: Preference) -> Restriction:
    own = telling_terms(preference.target)
    name = " ".join(term for term in own if term != "free")
    foods = next((_foods(key) for key in _LISTS["foods"] if _as_terms(key) == name), frozenset[str]())
    if preference.polarity == "dislike" or (preference.constraint and foods and "free" in own):
        return Restriction(preference, frozenset(name.split()), foods, f"{name} free")
    diets = (ruled_out for key, ruled_out in _LISTS["diets"].items() if f" {_as_terms(key)} " in f" {name} ")
    return Restriction(preference, frozenset(), _foods(" ".join(diets) * preference.constraint), name)


def _foods(names: str) -> frozenset[str]:
    found: set[str] = set()
    pending = names.split()
    while pending:
        if (name := pending.pop()) not in found:
            found.add(name)
            pending += _LISTS["foods"].get(name, "").split()
    return frozenset(stems(list(found)))


def _as_terms(key: str) -> str:
    return " ".join(stems(key.split("_")))


def _tokens(text: str) -> list[str]:
    return [token for part in text.split(",") for token in (*stems(words(part)), ",")]


def _is_offered(sentence: list[str], place: int) -> bool:
    return _WORDS["absent_after"].isdisjoint(sentence[place + 1 : place + 2]) and not _is_denied(
        sentence, place
    )


def _is_denied(sentence: list[str], place: int) -> bool:
    """A denial reaches along a list of foods: "no eggs, milk or peanuts"."""
    for back in range(place - 1, -1, -1):
        word = sentence[back]
        if word in _WORDS["absent_before"]:
            return word != "free" or sentence[back + 1] == "of"
        is_listed = word in _FOODS and sentence[back + 1] in (",", "or", "and", "nor")
        if not (word in _WORDS["between"] or is_listed or (word == "," and "or" in sentence[back:])):
            break
    return False


def _is_imitated(sentence: list[str], place: int) -> bool:
    before, food = sentence[place - 1], sentence[place]
    is_plant_milk = food in _DAIRY and before in _WORDS["plant_milks"]
    return is_plant_milk or (
        food in _ANIMAL and before in _WORDS["imitations"] and (before == "vegan" or food not in _DAIRY)
    )


_FOODS, _DAIRY, _ANIMAL = map(_foods, (" ".join(_LISTS["foods"]), "dairy", "meat seafood dairy"))
