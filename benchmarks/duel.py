"""The duel's solver against the same induction in NumPy, with a saddle check and SciPy's HiGHS."""

import sys
from itertools import product

import numpy as np
from measure import Figure, cpu_seconds, ratio, report
from numpy.typing import NDArray
from scipy.optimize import linprog  # type: ignore[import-untyped]

from whosup.engine.loading import load
from whosup.lab.duel.solve import solve
from whosup.lab.scene.lineup import line_up
from whosup.lab.scene.reading import read_scene
from whosup.rules.reading import builtin_text

Floats = NDArray[np.float64]

HP, HIT, SIDES, BONUS_AT = 30, 0.5, 6, 10
SAMPLES = 7
STATS = f"hp={HP} hit={HIT:.0%} deals=1d{SIDES}"
FIGHT = f"rules hp-bid ties=added\nadd A {STATS}\nadd B {STATS}"
# Every order of turns, each after its own ending. The last eight are whole rounds.
ORDERS = ["", "A", "B", "AA", "BB", "AB", "BA", "ABB", "BAA", "ABA", "BAB", "ABAB", "BABA"]
LINKS = [(place, order[0] == "A", ORDERS.index(order[1:])) for place, order in enumerate(ORDERS) if order]
ALL_MISS = np.array([(1 - HIT) ** len(order) for order in ORDERS])


def ours() -> Floats:
    """From the text of the rule and the fight, with nothing kept from an earlier call."""
    lineup = line_up(read_scene(FIGHT, "benchmark", lambda name: load(builtin_text(name), name)))
    return np.array([fall.results[True, True].even_win for fall in solve(lineup).falls])


def by_highs(matrix: Floats, gone: float, back: float) -> float:
    """The corner is `gone` + `back` × the value; Newton's method finds it in a few linear programs."""
    rows, columns = matrix.shape
    while True:
        solved = linprog(
            [0] * rows + [-1],
            A_ub=np.c_[-matrix.T, np.ones(columns)],
            b_ub=np.zeros(columns),
            A_eq=[[1] * rows + [0]],
            b_eq=[1],
            method="highs",
        )
        guess, idle = matrix[0, 0], -solved.x[0] * solved.ineqlin.marginals[0]
        value = float((-solved.fun + idle * (gone - guess)) / (1 - idle * back))
        matrix[0, 0] = gone + back * value
        if abs(matrix[0, 0] - guess) < 1e-10:
            return value


def order_of(one: int, other: int) -> int:
    turns = [("A", one), ("B", other)][:: 1 if one >= other else -1]
    return ORDERS.index("".join([who for who, _ in turns] + [who for who, n in turns if n >= BONUS_AT]))


def peer_rolls(one: int, other: int) -> Floats:
    """With the rule hard-wired. The first SIDES rows and columns are for the fallen."""
    plan = np.array([[order_of(one + i, other + j) for j in range(HP)] for i in range(HP)])
    value = np.zeros((len(ORDERS), SIDES + HP, SIDES + HP))
    value[:, SIDES:, :SIDES] = 1
    bids = np.arange(HP)
    places = np.ravel_multi_index((plan, 0, 0), value.shape) - (SIDES + HP) * bids[:, None] - bids
    idle, share = int(plan[0, 0]), HIT / SIDES
    for a, b in product(range(SIDES, SIDES + HP), repeat=2):
        across = value[:, a, b - SIDES : b].sum(axis=1).tolist()
        down = value[:, a - SIDES : a, b].sum(axis=1).tolist()
        here = [0.0] * len(ORDERS)
        for place, first, then in LINKS:
            here[place] = (1 - HIT) * here[then] + share * (across if first else down)[then]
        matrix = value.take(places[: a - SIDES + 1, : b - SIDES + 1] + (SIDES + HP) * a + b)
        matrix[0, 0] = here[idle] / (1 - ALL_MISS[idle])
        worth = matrix.min(axis=1).max()
        if worth < matrix.max(axis=0).min() - 1e-13:
            worth = by_highs(matrix, here[idle], ALL_MISS[idle])
        value[:, a, b] = here + ALL_MISS * worth
    return np.array(value[0].diagonal()[SIDES:])


def peer() -> Floats:
    return np.array([peer_rolls(one, other) for one, other in product(range(1, 13), repeat=2)])


def main() -> int:
    # This first run also loads the compiled kernel.
    apart = float(abs(ours() - peer()).max())
    what = f"144 pairs of rolls, up to {HP} HP: our time / that of a saddle check with HiGHS"
    speed = ratio(what, lambda: cpu_seconds(peer), lambda: cpu_seconds(ours), SAMPLES, 0.1)
    agreement = Figure("The largest difference in a chance", apart * 1e9, "× 1e-9", 1, f"{apart:.1e}")
    print(f"{1 / speed.value:.0f} times as fast")
    return report([speed, agreement])


if __name__ == "__main__":
    sys.exit(main())
