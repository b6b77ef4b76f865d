"""The simplex, on matrices that are hard for it."""

import numpy as np
import pytest

from whosup.lab.duel.game_kernel import game, simplex


def matrices():
    random = np.random.default_rng(1)
    for _ in range(150):
        shape = random.integers(1, 13, 2)
        yield random.integers(0, 2, shape).astype(float)
        yield random.integers(0, 3, shape) / 2
        yield random.random(shape)


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("patience", [0, 4], ids=["Bland's rule alone", "steepest first"])
def test_the_mixes_meet_even_when_many_entries_are_equal(patience, long):
    for matrix in matrices():
        solved = game(*matrix.shape)
        solved.payoff[:] = matrix
        simplex(solved, *matrix.shape, patience, long)
        for mix in (solved.row_mix, solved.column_mix):
            assert mix.min() >= 0
            assert mix.sum() == pytest.approx(1)
        assert (matrix @ solved.column_mix).max() - (solved.row_mix @ matrix).min() < 1e-12


@pytest.mark.parametrize("attack", ["hit=90% deals=10d4", "hit=99% deals=6d6", "hit=99% deals=8d2"])
def test_bids_that_differ_only_in_remote_chances_are_solved(lab, attack):
    found = lab.json("duel", f"rules hp-bid ties=added; add A hp=20 {attack}; add B hp=20 {attack}; roll A 7")
    assert found["exploitable"] < 1e-12
