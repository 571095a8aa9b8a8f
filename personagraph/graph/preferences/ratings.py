"""What a rating means, given its scale and how the user usually rates."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from personagraph.records import Event

Scale: TypeAlias = tuple[float, float]
Rating: TypeAlias = tuple[float, Scale | None]

# On a scale from 0 to 1, people treat a little above the middle as "so-so".
NEUTRAL = 0.55
# A user's mean pulls their neutral point at most this share of the way, so a top rating stays a like.
MAX_BIAS_WEIGHT = 0.6
# The number of ratings at which half of that pull applies.
PRIOR_RATINGS = 8
# The neutral point moves every n ratings, where n is the next power of two above count / UPDATE_STEPS.
UPDATE_STEPS = 64
USUAL_MAXIMA = (5, 10, 100)


class RatingBaseline(NamedTuple):
    """How one user rates: the scale of ratings that name none, and the neutral point from 0 to 1."""

    scale: Scale
    neutral: float

    def score(self, rating: Event) -> float:
        """The rating from -1 (hated) to 1 (loved)."""
        position = normalized_rating(rating.value or 0, rating.scale or self.scale)
        return max(-1.0, min(1.0, 2 * (position - self.neutral)))


def own_ratings(events: Iterable[Event]) -> list[Rating]:
    return [(e.value or 0, e.scale) for e in events if e.kind == "rating" and e.role == "user"]


def rating_baseline(ratings: Sequence[Rating]) -> RatingBaseline:
    """A user's baseline. It moves in steps, so that one more rating seldom changes the others' scores."""
    inferred = infer_scale([value for value, scale in ratings if not scale])
    count = len(ratings) - len(ratings) % (1 << (len(ratings) // UPDATE_STEPS).bit_length())
    counts = Counter(ratings[:count]).items()
    bias = sum(n * (normalized_rating(value, scale or inferred) - NEUTRAL) for (value, scale), n in counts)
    return RatingBaseline(inferred, NEUTRAL + MAX_BIAS_WEIGHT * bias / (count + PRIOR_RATINGS))


def rating_scales(ratings: Sequence[Event]) -> list[Scale]:
    """The scale of each of one user's ratings. Those that name none share one inferred scale."""
    inferred = infer_scale([event.value or 0 for event in ratings if not event.scale])
    return [event.scale or inferred for event in ratings]


def infer_scale(values: Sequence[float]) -> Scale:
    """The smallest usual scale that holds the values. Ratings that are all 1 are taken as one star."""
    low, high = min(values, default=1), max(values, default=1)
    if low < 0:
        return -max(-low, high), max(-low, high)
    if high <= 1 and any(value not in (0.5, 1) for value in values):
        return 0, 1
    top = next((top for top in USUAL_MAXIMA if high <= top), high)
    return min(low, 1), top


def normalized_rating(value: float, scale: Scale) -> float:
    """The value's position on its scale, from 0 to 1."""
    return (value - scale[0]) / (scale[1] - scale[0])
