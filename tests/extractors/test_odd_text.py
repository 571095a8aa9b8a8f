import random

from personagraph import Event, Turn
from personagraph.extractors import RuleExtractor
from personagraph.extractors.english.lexicon import CUES, WORDS
from personagraph.models import Pipeline
from tests.helpers import day

GLUE = [
    *"I I I'm my not no to of and but it is a Rex , . ? - / \" ' [ : 3 🍣 yesterday intolerant".split(),
    "\n",
    " ",
]
VOCABULARY = sorted({word for words in (*WORDS.values(), *CUES.values()) for word in words})
CUE_WORDS = sorted(word for cues in CUES.values() for word in cues)


def word_salad(draw):
    words = (draw.choice(draw.choice([GLUE, GLUE, VOCABULARY, CUE_WORDS])) for _ in range(draw.randint(1, 9)))
    return "".join(word + draw.choice(["", *" " * 6]) for word in words)


def test_word_salad_never_breaks_the_rules(models):
    draw = random.Random(0)
    events = [Event(user="ana", text=word_salad(draw), time=day(0)) for _ in range(2000)]
    events.append(Event(user="ana", text="- intolerant", time=day(0)))
    turns = [Turn(event, previous) for event, previous in zip(events, [None, *events], strict=False)]
    found = list(zip(events, RuleExtractor(Pipeline(models["nlp"])).extract(turns), strict=True))
    assert sum(len(extraction.signals) for _, extraction in found) > 20
    for event, extraction in found:
        assert all(
            s.target.strip() and s.quote in event.text and 0 < s.strength <= 1 for s in extraction.signals
        )
        assert all(claim.subject and claim.quote in event.text for claim in extraction.claims)
