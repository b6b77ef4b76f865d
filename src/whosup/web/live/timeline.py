"""Where counts fall on the GM's timeline, which keeps "now" pinned and shows about two waits."""

from dataclasses import dataclass
from itertools import count
from statistics import median_high

from whosup.views.records import View

NOW = 10.0
"""Percent from the left edge."""
_EDGE = 97.0


@dataclass(frozen=True)
class Scale:
    now: int
    step: int
    steps: int

    def x(self, at: int) -> float:
        return round(
            min(_EDGE, max(0.0, NOW + (at - self.now) * (_EDGE - NOW) / (self.step * self.steps))), 1
        )

    def beyond(self, at: int) -> bool:
        return at > self.now + self.step * self.steps

    @property
    def ticks(self) -> list[int]:
        """Round counts, clear of the label for now and of the right edge."""
        first = (self.now // self.step + 1) * self.step
        return [
            at for at in range(first, first + self.step * self.steps, self.step) if NOW + 9 < self.x(at) < 95
        ]


def scale(view: View, round_counts: int) -> Scale:
    waits = [row.number - row.since for row in view.rows if row.number is not None and row.since is not None]
    span = max(10, 2 * median_high(waits or [round_counts]))
    step = next(size for power in count() for base in (1, 2, 5) if (size := base * 10**power) * 8 >= span)
    return Scale(view.time, step, -(-span // step))
