import random

from personagraph import Event, Turn
from personagraph.extractors import BuiltinExtractor
from personagraph.models import Pipeline
from tests.helpers import day

WORDS = [
    *"I I I I'm my My not no to of and but it she is a Rex , . ? - / \" ' [ ( : 3 🍣 <b> &#39; İ".split(),
    *"love hate allergic favourite live in sister dog called left went yesterday jazz Oslo job".split(),
    *["I love", "I live in", "my sister", "\n", "\n- ", " "],
]


def random_text(draw):
    return "".join(draw.choice(WORDS) + draw.choice(["", *" " * 6]) for _ in range(draw.randint(1, 9)))


def test_random_words_never_break_the_extractor(models):
    draw = random.Random(0)
    events = [Event(user="ana", text=random_text(draw), time=day(0)) for _ in range(600)]
    turns = [Turn(event, previous) for event, previous in zip(events, [None, *events], strict=False)]
    extractor = BuiltinExtractor(Pipeline(models["nlp"]), models["reader"])
    found = list(zip(events, extractor.extract(turns), strict=True))
    assert sum(len(extraction.signals) for _, extraction in found) > 10
    assert sum(len(extraction.claims) for _, extraction in found) > 10
    for event, extraction in found:
        assert all(
            s.target.strip() and s.quote in event.text and 0 < s.strength <= 1 for s in extraction.signals
        )
        assert all(claim.subject and claim.quote in event.text for claim in extraction.claims)
