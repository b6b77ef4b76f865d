"""New HTML described by the old, so that a socket need carry only what changed.

HTML is cut into pieces at each "<". A patch lists the new pieces: as text where they are new, and as
`[start, end]` for a run of the old ones. static/live.js joins them again. Pieces are counted, and not
characters, which Python and JavaScript count differently.
"""

from itertools import count

Patch = list[str | tuple[int, int]]

_CUT = "<"


def patch(old_html: str, new_html: str) -> Patch:
    """Its time grows with the length of the HTML, however that was rearranged."""
    # Markup's own split would wrap every piece.
    old, new = str.split(old_html, _CUT), str.split(new_html, _CUT)
    places = dict(zip(old, count()))
    parts: Patch = []
    at = expected = 0
    while at < len(new):
        # Most tags occur many times, and the one that carries on from the last run is the best guess.
        start = expected if old[expected : expected + 1] == [new[at]] else places.get(new[at])
        if start is None:
            parts.append(new[at])
            at, expected = at + 1, expected + 1
        else:
            length = _run(old, start, new, at)
            parts.append((start, start + length))
            at, expected = at + length, start + length
    return parts


def _run(old: list[str], start: int, new: list[str], at: int) -> int:
    """How many pieces match from these two places on. Slices compare much faster than a loop does."""
    length, most = 1, min(len(old) - start, len(new) - at)
    while length < most and old[start + length] == new[at + length]:
        stride = min(length, most - length)
        while old[start + length : start + length + stride] != new[at + length : at + length + stride]:
            stride //= 2
        length += stride
    return length
