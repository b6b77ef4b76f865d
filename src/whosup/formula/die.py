"""One die of a pool, which may be rerolled, explode, count hits or have faces of its own."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache

from whosup.errors import Refused
from whosup.formula.tree import PLAIN, Style, ThrownDie

EXPLOSION_LIMIT = 9
"""How often one die can explode. Rolled dice stop here too, so that their exact odds are exact."""

Die = Callable[[int], int]
"""Gives a face of a die with so many sides."""


def _faces(style: Style, sides: int) -> Sequence[int]:
    faces = style.faces.values if style.faces else range(1, sides + 1)
    if style.reroll and style.until_it_holds and all(map(style.reroll, faces)):
        raise Refused("every face of this die would be rolled again, without end")
    return faces


def _worth(style: Style, face: int) -> int:
    return int(style.hits(face)) if style.hits else face


def throw_one(style: Style, sides: int, die: Die) -> ThrownDie:
    if style == PLAIN:
        return ThrownDie(face := die(sides), str(face))
    faces = _faces(style, sides)
    labels = style.faces.labels if style.faces else faces

    def roll() -> tuple[int, str]:
        place = die(sides) - 1
        if not (style.reroll and style.reroll(faces[place])):
            return faces[place], str(labels[place])
        allowed = [at for at in range(sides) if not (style.until_it_holds and style.reroll(faces[at]))]
        again = allowed[die(len(allowed)) - 1]
        return faces[again], f"{labels[place]}→{labels[again]}"

    chain = [roll()]
    while style.explodes and chain[-1][0] == max(faces) and len(chain) <= EXPLOSION_LIMIT:
        chain.append(roll())
    return ThrownDie(sum(_worth(style, face) for face, _ in chain), "+".join(shown for _, shown in chain))


@lru_cache(maxsize=256)
def weights_of_one(style: Style, sides: int) -> dict[int, int]:
    """What one die can be worth, in rising order, each with its weight."""
    faces = Counter(_faces(style, sides))
    top = max(faces)
    if test := style.reroll:
        again = sum(ways for face, ways in faces.items() if test(face))
        first = {face: 0 if test(face) else sides for face in faces}
        faces = +Counter(
            {face: ways * (first[face] + again * (not style.until_it_holds)) for face, ways in faces.items()}
        )
    # Each pass lets the die explode once more.
    after = Counter({0: 1})
    for depth in range(1 + EXPLOSION_LIMIT * style.explodes):
        worth, rest = Counter[int](), after.total()
        for face, ways in faces.items():
            for more, later in after.items() if depth and face == top else [(0, rest)]:
                worth[_worth(style, face) + more] += ways * later
        after = worth
    return dict(sorted(after.items()))
