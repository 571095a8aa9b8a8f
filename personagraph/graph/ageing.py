"""How evidence weakens with time."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Ageing:
    """Weakens evidence by its age at `now`. An event with no time does not age."""

    now: datetime | None
    half_life_days: float

    def __call__(self, time: datetime | None) -> float:
        if not (time and self.now):
            return 1.0
        return float(0.5 ** ((self.now - time).total_seconds() / 86_400 / self.half_life_days))
