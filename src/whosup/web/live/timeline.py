"""The scale of the GM's timeline, which shows about two waits. static/timeline.js places the marks."""

from dataclasses import dataclass
from itertools import count
from statistics import median_high

from whosup.views.records import View

# As shares of the span: between these, a label overlaps neither the one for now nor the right edge.
_CLEAR_OF_NOW, _CLEAR_OF_EDGE = 0.103, 0.977


@dataclass(frozen=True)
class Scale:
    now: int
    step: int
    """The counts from one label to the next."""
    span: int
    """How many counts after now are shown."""

    @property
    def ticks(self) -> list[int]:
        """Round counts, clear of the label for now and of the right edge."""
        first = (self.now // self.step + 1) * self.step
        every = range(first, first + self.span, self.step)
        return [at for at in every if _CLEAR_OF_NOW < (at - self.now) / self.span < _CLEAR_OF_EDGE]


def scale(view: View, round_counts: int) -> Scale:
    waits = [row.number - row.since for row in view.rows if row.number is not None and row.since is not None]
    span = max(10, 2 * median_high(waits or [round_counts]))
    step = next(size for power in count() for base in (1, 2, 5) if (size := base * 10**power) * 8 >= span)
    return Scale(view.time, step, -(-span // step) * step)
