"""What a rating means: where it stands on its scale, and against the user's own habit."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from personagraph.records import Event

Scale: TypeAlias = tuple[float, float]
Rating: TypeAlias = tuple[float, Scale | None]

# On a scale from 0 to 1, people treat a little above the middle as "so-so".
NEUTRAL = 0.55
# A user's mean pulls their neutral point at most this share of the way, so a top rating stays a like.
HABIT_SHARE = 0.6
# The number of ratings at which half of that pull applies.
HABIT_RATINGS = 8
# A step is the next power of two above this fraction of the ratings.
STEPS = 64
USUAL_TOPS = (5, 10, 100)


class Habit(NamedTuple):
    """How one user rates: the scale of the ratings that name none, and the share of it that is neutral."""

    scale: Scale
    neutral: float

    def score(self, rating: Event) -> float:
        """From -1 (hated) to 1 (loved)."""
        share = share_of(rating.value or 0, rating.scale or self.scale)
        return max(-1.0, min(1.0, 2 * (share - self.neutral)))


def own_ratings(events: Iterable[Event]) -> list[Rating]:
    return [(e.value or 0, e.scale) for e in events if e.kind == "rating" and e.role == "user"]


def habit_of(ratings: Sequence[Rating]) -> Habit:
    """A long history's neutral point moves in steps, so that one more rating seldom changes the others."""
    inferred = infer_scale([value for value, scale in ratings if not scale])
    count = len(ratings) - len(ratings) % (1 << (len(ratings) // STEPS).bit_length())
    tally = Counter(ratings[:count])
    lean = sum(n * (share_of(value, scale or inferred) - NEUTRAL) for (value, scale), n in tally.items())
    return Habit(inferred, NEUTRAL + HABIT_SHARE * lean / (count + HABIT_RATINGS))


def rating_scales(ratings: Sequence[Event]) -> list[Scale]:
    """One user's ratings that name no scale are taken to share one."""
    inferred = infer_scale([event.value or 0 for event in ratings if not event.scale])
    return [event.scale or inferred for event in ratings]


def infer_scale(values: Sequence[float]) -> Scale:
    """The smallest usual scale that holds the values. Ratings that are all 1 are taken as one star."""
    low, high = min(values, default=1), max(values, default=1)
    if low < 0:
        return -max(-low, high), max(-low, high)
    if high <= 1 and any(value not in (0.5, 1) for value in values):
        return 0, 1
    top = next((top for top in USUAL_TOPS if high <= top), high)
    return min(low, 1), top


def share_of(value: float, scale: Scale) -> float:
    return (value - scale[0]) / (scale[1] - scale[0])
