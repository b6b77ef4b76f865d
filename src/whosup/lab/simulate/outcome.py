"""What many simulated fights add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from whosup.lab.simulate.fighters import LENGTHS, Cast

TALLIES = (
    *("turns", "extra_turns", "survived", "lost_to_blows", "lost_to_bids"),
    *("longest_wait", "twice_running", "never_acted", "spoiled"),
)
"""What is added up for each fighter."""
COUNTS = ("length", "length_squared", "fallen_squared", "rolls", "answers")
"""What is added up for the fight. A length is that of a won fight, in counts or rounds. The fallen are those
of the first side. Answers are bids, declarations, picks and landings."""

Totals = Mapping[str, Sequence[int]]


@dataclass(frozen=True)
class Outcome:
    cast: Cast
    fights: int
    wins: dict[str, int]
    tallies: dict[str, dict[str, int]]
    """By name, each of TALLIES summed over the fights."""
    counts: dict[str, int]
    lengths: list[int]
    """Won fights by their length in rounds."""
    seconds: float = field(compare=False)
    why_slow: str = field(compare=False)
    """Why the kernel could not play it, if it could not."""

    @property
    def draws(self) -> int:
        return self.fights - sum(self.wins.values())

    @property
    def turns(self) -> int:
        return sum(tally["turns"] for tally in self.tallies.values())


def outcome_of(
    cast: Cast, fights: int, parts: Sequence[Totals], seconds: float, why_slow: str = ""
) -> Outcome:
    def total(name: str, size: int) -> list[int]:
        # A total that is the same for everyone is kept only once.
        rows = ([*part[name]] * (size // len(part[name])) for part in parts if name in part)
        return [sum(map(int, each)) for each in zip([0] * size, *rows, strict=True)]

    tallies = {name: total(name, len(cast.fighters)) for name in TALLIES}
    return Outcome(
        cast,
        fights,
        dict(zip(cast.sides, total("wins", len(cast.sides)), strict=True)),
        {f.name: {name: tallies[name][who] for name in TALLIES} for who, f in enumerate(cast.fighters)},
        {name: total(name, 1)[0] for name in COUNTS},
        total("lengths", LENGTHS),
        seconds,
        why_slow,
    )
