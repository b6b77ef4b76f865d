"""Finding who is first. A rank is a list of numbers, and the lower list goes first."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from whosup.lab.simulate.machine.values import Lanes, Operand


@dataclass(frozen=True)
class Due:
    """Someone's next turn or stop, with the parts of the engine's `Rank`."""

    exists: Lanes
    wave: Lanes
    number: Lanes
    step: Lanes
    ties: Sequence[Lanes]

    @property
    def untied(self) -> list[Lanes]:
        return [self.wave, self.number, self.step]

    def words(self) -> list[Lanes]:
        """The whole rank, packed."""
        ties = packed([*self.ties, self.wave.program.index])
        # Ties seldom change. Packed apart from the rest, they need not be packed again for each turn.
        apart, whole = [*packed(self.untied), *ties], packed([*self.untied, *ties])
        return whole if len(whole) < len(apart) else apart

    def first(self, among: Operand = 1) -> Lanes:
        return first_of(self.words(), self.exists & among)

    def any(self) -> Lanes:
        """Whether anyone is due. This shares its work with `first`."""
        word = self.words()[0]
        return self.wave.program.least(word, self.exists, word.high + 1) <= word.high


def packed(rank: Sequence[Lanes]) -> list[Lanes]:
    """A rank that sorts the same, in as few numbers as will hold it. The last keeps its lowest bits."""
    words: list[Lanes] = []
    for part in reversed(_telling(rank)):
        span = 1 << (words[0].high - words[0].low).bit_length() if words else 0
        if (
            words
            and (max(-part.low, part.high) + 1) * span + max(-words[0].low, words[0].high)
            < part.program.limit
        ):
            words[0] = part * span + words[0]
        else:
            words.insert(0, part)
    return words


def _telling(rank: Sequence[Lanes]) -> list[Lanes]:
    """Without the parts that cannot tell anyone apart, and with each run of constants as one small part."""
    *parts, last = [part for part in rank[:-1] if part.low != part.high] + [rank[-1]]
    telling: list[Lanes] = []
    for is_constant, run in groupby(parts, key=lambda part: part.op == "constant"):
        if not is_constant:
            telling += run
            continue
        rows = list(zip(*(part.data for part in run), strict=True))
        places = {row: place for place, row in enumerate(sorted(set(rows)))}
        telling.append(last.program.table([places[row] for row in rows]))
        if len(places) == len(rows):
            break
    return [*telling, last] if last.low != last.high else telling


def first(rank: Sequence[Lanes], among: Lanes) -> Lanes:
    """The fighter with the lowest rank or, of several, the first that was added."""
    return first_of(packed([*rank, among.program.index]), among)


def first_of(words: Sequence[Lanes], among: Lanes) -> Lanes:
    """As `first`, for a rank that is packed and ends in the fighter's own row."""
    program, last = among.program, words[-1]
    if last is program.index:
        return program.least(last, lowest(words[:-1], among))
    return (
        program.least(last, lowest(words[:-1], among), last.high + 1)
        & (1 << (program.size - 1).bit_length()) - 1
    )


def lowest(words: Sequence[Lanes], among: Lanes) -> Lanes:
    """All of those with the lowest rank."""
    for word in words:
        among = among.choose(word, word.high + 1).equals(among.program.least(word, among, word.high + 1))
    return among


def is_before(one: Sequence[Lanes], other: Sequence[Lanes]) -> Lanes:
    before = one[0].program.of(0)
    for mine, theirs in zip(reversed(one), reversed(other), strict=True):
        before = mine < theirs + before
    return before


def is_level(one: Sequence[Lanes], other: Sequence[Lanes]) -> Lanes:
    level = one[0].program.of(1)
    for mine, theirs in zip(one, other, strict=True):
        level &= mine.equals(theirs)
    return level
