"""Varying the examples anew in each epoch, so that no result depends on a noun, a spelling or a position."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random

from personagraph.extractors.statements.roles import PRONOUNS, is_name
from personagraph.text.passages import sentences
from training.corpus import Example

# Half of all real messages hold nothing, and most of those are easy. Each epoch skips some, to save time.
SKIP_RATE = 0.35
SWAP_RATE = 0.35
INVENTION_RATE = 0.3
CARELESS_RATE = 0.15
TYPO_RATE = 0.1
BURY_RATE = 0.4
MAX_GUEST_CHARACTERS = 200
CONNECTIVES = ("", "", "", "", "Also, ", "By the way, ", "Anyway, ", "Oh, and ", "Actually, ")
# The relations of one group take each other's spans.
GROUPS = {
    **dict.fromkeys(["like", "dislike"], "taste"),
    **dict.fromkeys(["lives_in", "comes_from", "visited"], "place"),
    **{
        name: name
        for name in "avoid practises is_named works_at works_as studies_at studies owns uses takes".split()
    },
}
PEOPLE = ("is_named", "has_person", "has_pet")
NAMES = ("is_named", "place", "works_at", "studies_at", "takes")


def augmented(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    spans = defaultdict(set)
    for label in (label for example in examples for label in example.labels if label.relation in GROUPS):
        if label.span.count(" ") < 3 and not (label.minor or label.ended):
            spans[GROUPS[label.relation]].add(label.span)
    spans["is_named"] |= {"Ana"}  # a few labels of one's own may have no name
    spans["taste"] |= spans["uses"] | spans["avoid"] | spans["practises"]
    pools = {group: sorted(pool) for group, pool in spans.items()}
    kept = (e for e in examples if e.labels or e.source == "made-up" or random.random() >= SKIP_RATE)
    renamed = (_renamed(e, pools, random) if random.random() < SWAP_RATE else e for e in kept)
    swapped = [_swapped(e, pools, random) if random.random() < SWAP_RATE else e for e in renamed]
    for example in _buried(swapped, random):
        if random.random() < CARELESS_RATE:
            for mark in reversed(
                list(re.finditer(r"['’]|[.!]$" + "|," * (random.random() < 0.3), example.text))
            ):
                example = _edited(example, *mark.span(), "")
        if random.random() < TYPO_RATE and (words := list(re.finditer("[a-z]{5,}", example.text))):
            at = random.choice(words).start() + random.randint(1, 2)
            pair = example.text[at : at + 2]
            example = _edited(example, at, at + 2, random.choice([pair[::-1], pair[0], pair[0] + pair]))
        yield example


def _swapped(example: Example, pools: dict[str, list[str]], random: Random) -> Example:
    """Only a short span that occurs once is swapped. A verb ("I like to swim") would not fit."""
    whole = f"{example.before} {example.text}".lower()
    for label in sorted(example.labels, key=lambda label: -label.start):
        is_verb = (
            example.text[: label.start].lower().endswith(("to ", "i "))
            and GROUPS.get(label.relation) != "place"
        )
        is_single = whole.count(label.span.lower()) == 1 and label.span.count(" ") < 3
        is_owner = any(other.who == label.span for other in example.labels)
        if (
            label.relation in GROUPS
            and is_single
            and not (label.ended and label.relation == "works_at" and label.span.islower())
            and not (label.in_before or is_verb or is_owner)
        ):
            example = _edited(example, label.start, label.end, _drawn(pools, GROUPS[label.relation], random))
    return example


def _renamed(example: Example, pools: dict[str, list[str]], random: Random) -> Example:
    """Each person gets another name, wherever the text and the labels have it."""
    words = (word for x in example.labels for word in (x.who, x.span * (x.relation in PEOPLE)) if word)
    for old in sorted({word for word in words if _is_own_name(word) and word not in example.before}):
        new = _drawn(pools, "is_named", random)
        for found in reversed(list(re.finditer(rf"\b{old}\b", example.text))):
            example = _edited(example, *found.span(), new)
        example = replace(
            example, labels=tuple(replace(x, who=new) if x.who == old else x for x in example.labels)
        )
    return example


def _is_own_name(word: str) -> bool:
    return word.isalpha() and is_name(word) and word.lower() not in PRONOUNS


def _drawn(pools: dict[str, list[str]], group: str, random: Random) -> str:
    """A span of the group. Some names are made of two halves, so that no unknown word confuses the reader."""
    first, second = random.choices(pools[group], k=2)
    if group in NAMES and random.random() < INVENTION_RATE:
        return first[: max(len(first) // 2, 2)].strip() + second[len(second) // 2 :].strip()
    return first


def _buried(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    """Some short examples go between the sentences of others, where real statements often stand."""
    guests, hosts = list[Example](), list[Example]()
    for example in examples:
        is_whole = not example.before and example.text.endswith((".", "!", "?")) and '"' not in example.text
        is_guest = is_whole and example.labels and len(example.text) < MAX_GUEST_CHARACTERS
        (guests if is_guest and not example.only_tastes and random.random() < BURY_RATE else hosts).append(
            example
        )
    random.shuffle(guests)
    fitting = [n for n, host in enumerate(hosts) if _can_host(host)]
    chosen = random.choices(fitting, [len(hosts[n].text) for n in fitting], k=len(guests)) if fitting else []
    for number in chosen:
        hosts[number] = _with_guest(hosts[number], guests.pop(), random)
    yield from (*hosts, *guests)


def _can_host(example: Example) -> bool:
    """Pasted text cannot, since nothing in it is the writer's. Nor can text in another language."""
    is_chat = example.source == "longmemeval" and re.search(r"\bI\b", example.text)
    is_plain = example.text.endswith((".", "!", "?")) and not re.search(r'[:"\n]', example.text)
    return bool((is_chat or example.labels) and is_plain and not example.only_tastes)


def _with_guest(host: Example, guest: Example, random: Random) -> Example:
    """The guest goes after a sentence, or at the very start if the host answers nothing."""
    ends = (end for _, end in sentences(host.text) if not any(x.start < end < x.end for x in host.labels))
    at = random.choice([*ends, *[0] * (not host.before)] or [len(host.text)])
    lead = f" {random.choice(CONNECTIVES)}" if at else ""
    host = _edited(host, at, at, f"{lead}{guest.text}" if at else f"{guest.text} ")
    moved = (replace(label, start=label.start + at + len(lead)) for label in guest.labels)
    return replace(host, labels=(*host.labels, *moved), has_degrees=host.has_degrees and guest.has_degrees)


def _edited(example: Example, start: int, end: int, new: str) -> Example:
    """The example with a part of its text replaced, and its labels moved along."""
    text, growth = example.text[:start] + new + example.text[end:], len(new) - (end - start)
    labels = []
    for label in example.labels:
        if not label.in_before and label.end > start:
            first = label.start + growth * (label.start >= end)
            label = replace(label, start=first, span=text[first : label.end + growth])
        labels.append(label)
    return replace(example, text=text, labels=tuple(labels))
