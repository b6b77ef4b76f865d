"""Numbers of about 32 digits, each the sum of two floats, by Dekker's and Knuth's exact operations."""

from whosup.lab.duel.compiling import compiled

Long = tuple[float, float]


@compiled
def _sum(one: float, other: float) -> Long:
    total = one + other
    part = total - one
    return total, (one - (total - part)) + (other - part)


@compiled
def _halves(number: float) -> Long:
    """Short enough that their products are exact."""
    spread = (2**27 + 1) * number
    head = spread - (spread - number)
    return head, number - head


@compiled
def less_product(start: Long, one: Long, other: Long) -> Long:
    """`start` − `one` × `other`."""
    (a, b), (c, d), product = _halves(one[0]), _halves(other[0]), one[0] * other[0]
    lost = ((a * c - product) + a * d + b * c) + b * d + (one[0] * other[1] + one[1] * other[0])
    head, tail = _sum(start[0], -product)
    return _sum(head, tail + (start[1] - lost))


@compiled
def reciprocal(number: Long) -> Long:
    head = 1 / number[0]
    return _sum(head, head * less_product((1.0, 0.0), number, (head, 0.0))[0])
