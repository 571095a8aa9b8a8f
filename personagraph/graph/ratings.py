"""What a rating means: where it stands on its scale, and against the user's own habit."""

from collections.abc import Sequence
from statistics import fmean

from personagraph.records import Event

# On a scale from 0 to 1, people treat a little above the middle as "so-so".
NEUTRAL = 0.55
# A user's mean pulls their neutral point at most this share of the way, so a top rating stays a like.
HABIT_SHARE = 0.6
# The number of ratings at which half of that pull applies.
HABIT_RATINGS = 8
USUAL_TOPS = (5, 10, 100)


def rating_scores(ratings: Sequence[Event]) -> list[float]:
    """For each of one user's ratings, a score from -1 (hated) to 1 (loved)."""
    if not ratings:
        return []
    shares = [share_of(e.value or 0, scale) for e, scale in zip(ratings, rating_scales(ratings), strict=True)]
    pull = HABIT_SHARE * len(shares) / (len(shares) + HABIT_RATINGS)
    neutral = NEUTRAL + pull * (fmean(shares) - NEUTRAL)
    return [max(-1.0, min(1.0, 2 * (share - neutral))) for share in shares]


def rating_scales(ratings: Sequence[Event]) -> list[tuple[float, float]]:
    """One user's ratings that name no scale are taken to share one."""
    inferred = infer_scale([event.value or 0 for event in ratings if not event.scale])
    return [event.scale or inferred for event in ratings]


def infer_scale(values: Sequence[float]) -> tuple[float, float]:
    """The smallest usual scale that holds the values. Ratings that are all 1 are taken as one star."""
    low, high = min(values, default=1), max(values, default=1)
    if low < 0:
        return -max(-low, high), max(-low, high)
    if high <= 1 and any(value not in (0.5, 1) for value in values):
        return 0, 1
    top = next((top for top in USUAL_TOPS if high <= top), high)
    return min(low, 1), top


def share_of(value: float, scale: tuple[float, float]) -> float:
    return (value - scale[0]) / (scale[1] - scale[0])
