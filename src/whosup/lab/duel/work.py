"""What a duel will cost, so that one too large is refused before it begins."""

from collections.abc import Iterable
from math import inf, prod

from whosup.formula.chances import Budget, TooMuchWork
from whosup.lab.duel.arena import Arena
from whosup.lab.duel.induction import chains
from whosup.lab.duel.stages import Stage

HP_LIMIT = 1000
WORK_LIMIT = 500_000_000
"""In the steps of `Budget`; about a minute's worth."""
_VALUES_LIMIT = 20_000_000
"""Floats held at once."""
_FALL_STEPS = 15_000


def too_much(what: str) -> TooMuchWork:
    return TooMuchWork(
        f"{what} is past the work budget for a duel; fix the dice with roll lines, lower the HP or --up-to, "
        "or sample whole fights with whosup simulate"
    )


class Work(Budget):
    def __init__(self) -> None:
        super().__init__(WORK_LIMIT)

    def spend(self, steps: float, what: str, bits: float = 0, floats: float = inf) -> None:
        try:
            super().spend(steps, what, bits)
        except TooMuchWork:
            raise too_much(what) from None

    def on_falls(self, arenas: int, falls: int, tops: tuple[int, int]) -> None:
        if max(tops) > HP_LIMIT:
            raise too_much(f"more than {HP_LIMIT:,} HP")
        steps = arenas * 2000 * sum(tops) + falls * (_FALL_STEPS + 10 * prod(tops))
        self.spend(steps, f"solving {falls:,} falls of the dice at {tops[0]:,} HP against {tops[1]:,}")

    def on_bids(self, arena: Arena, falls: int) -> None:
        """How many states are mixed is not known yet. Measured, their cost follows the heaviest blow."""
        heaviest = int(arena.tables.amount.max(initial=0))
        contested = prod(min(heaviest, most) for most in arena.most_points)
        each = sum(arena.most_points) / 20 + contested**1.25 / 150
        self.spend(falls * prod(arena.shape) * each, "trying every pair of bids at every HP")

    def on_blows(self, arena: Arena, openings: Iterable[Stage]) -> None:
        starts, states = arena.tables.start, prod(arena.shape)
        widest, what = int((starts[1:] - starts[:-1]).max()), "following every blow at every HP"
        for opening in openings:
            seen = [opening]
            for stage in seen:
                later, blows, *_ = chains(stage.rounds)
                if (len(blows) + 2 * len(seen)) * states > _VALUES_LIMIT:
                    raise too_much(what)
                self.spend(len(blows) * (20 + states * (4 + widest) / 80), what)
                seen += [each for each in later if each not in seen]
