"""How evidence fades with age."""

import math
from datetime import datetime
from typing import NamedTuple

import numpy as np

SECONDS_A_DAY = 86_400


class Decay(NamedTuple):
    """Age counts in calendar days (UTC), so that a new event changes no other's weight until the next day.

    An event with no time keeps the weight 1.
    """

    today: int | None = None
    half_life_days: float = 1.0

    @classmethod
    def as_of(cls, now: datetime | None, half_life_days: float) -> "Decay":
        return cls(int(now.timestamp() // SECONDS_A_DAY) if now else None, half_life_days)

    def weight(self, time: float) -> float:
        """For a Unix time, or NaN."""
        if self.today is None or math.isnan(time):
            return 1.0
        return float(0.5 ** ((self.today - time // SECONDS_A_DAY) / self.half_life_days))

    def weights(self, times: np.ndarray) -> np.ndarray:
        ages = np.nan_to_num((self.today or 0) - times // SECONDS_A_DAY) * (self.today is not None)
        return np.asarray(0.5 ** (ages / self.half_life_days))
