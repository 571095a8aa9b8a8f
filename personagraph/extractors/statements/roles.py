"""The usual words for the people and animals in somebody's life."""

import re

SYNONYMS = {
    word: usual
    for usual, words in {
        "mother": "mom mum mommy mummy mama momma ma mam",
        "father": "dad daddy papa pa",
        "grandmother": "grandma granny gran nan nana nonna",
        "grandfather": "grandpa granddad grandad",
        "child": "kid kiddo children",
        "grandchild": "grandkid grandchildren",
        "husband": "hubby hubs",
        "wife": "wives wifey missus",
        "fiance": "fiancé",
        "fiancee": "fiancée",
        "sister": "sis",
        "brother": "bro",
        "aunt": "auntie aunty",
        "boyfriend": "bf bfs",
        "girlfriend": "gf gfs",
        "roommate": "roomie",
        "colleague": "coworker co-worker",
        "neighbour": "neighbor",
        "friend": "buddy pal mate bestie",
        "baby": "babies",
        "cat": "kitten kitty kitties",
        "dog": "puppy puppies pup doggo",
    }.items()
    for word in words.split()
}
# Phrases whose last word is not their role.
_IDIOMS = {"other half": "partner", "better half": "partner", "little one": "child", "little ones": "child"}
# With a capital, these are still no names: "Wife says no."
ROLES = frozenset(
    "son daughter parent sibling cousin uncle niece nephew grandson granddaughter partner spouse boss "
    "manager roommate flatmate housemate landlord landlady doctor dentist therapist teacher coach ex".split()
).union(SYNONYMS.values()) - {"cat", "dog"}
# People have many of these, so the only one with a name need not be the one who is meant.
NUMEROUS = ("friend", "colleague", "neighbour", "classmate", "teammate", "client", "student")

_HE, _SHE = ("he", "him", "his", "hes"), ("she", "her", "shes")
PRONOUNS = frozenset([*_HE, *_SHE, "they", "them", "their", "it"])
_MEN = "father grandfather son grandson brother uncle nephew husband fiance boyfriend".split()
_WOMEN = "mother grandmother daughter granddaughter sister aunt niece wife fiancee girlfriend".split()
_PLURAL = re.compile(r"(?<=\w\w[^siu])s$")
_IN_LAW = re.compile(r"(?i)s?[ -]in[ -]law")
_FORMER = frozenset(["ex", "former", "previous"])
_REPLACEABLE = (
    "boss manager landlord dentist doctor therapist roommate flatmate housemate girlfriend boyfriend".split()
)
_ROMANTIC = "new life long-term current romantic domestic lovely wonderful".split()


def usual_word(phrase: str) -> str:
    """The phrase for a person or an animal, with its usual word, in the singular."""
    plain = phrase.lower().removesuffix("'s")
    *modifiers, word = _IDIOMS.get(plain, plain).split() or [phrase]
    singular = word if word in SYNONYMS or not word.endswith("s") else _PLURAL.sub("", word)
    return " ".join([*modifiers, SYNONYMS.get(singular, singular)])


def role_of(phrase: str) -> str:
    """The role as in a relation's name. A little sister is a sister, but a gym partner is no partner."""
    *modifiers, role = usual_word(_IN_LAW.sub("_in_law", phrase)).split() or [""]
    if not _FORMER.isdisjoint(modifiers) or ("old" in modifiers and role in _REPLACEABLE):
        return f"ex_{role}"
    kept = [word for word in modifiers if word == "step" or (role == "partner" and word not in _ROMANTIC)]
    return "_".join([*kept, role]).replace("-", "_")


def is_name(phrase: str) -> bool:
    return phrase[:1].isupper() and role_of(phrase).removesuffix("_in_law") not in (*ROLES, "cat", "dog")


def fits_pronoun(person: str, pronoun: str) -> bool:
    """False only if the person's role is of the other sex."""
    role = role_of(person).removesuffix("_in_law").removeprefix("ex_")
    return not any(pronoun in own and role in other for own, other in ((_HE, _WOMEN), (_SHE, _MEN)))
