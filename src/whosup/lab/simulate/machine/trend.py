"""Proving that one number in a program never rises as another does."""

from whosup.lab.simulate.machine.values import Lanes

_RISES, _FALLS = 1, -1
_FOLLOWS: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(("add", "min", "max"), (_RISES, _RISES)),
    **dict.fromkeys(("less", "at_most"), (_FALLS, _RISES)),
    "subtract": (_RISES, _FALLS),
    "select": (0, _RISES, _RISES),
    "divide": (_RISES, 0),
}
"""What the result does as each input rises. 0 means that it could do either."""


def never_rises(result: Lanes, cause: Lanes) -> bool:
    """Both must have been written in the program's present block."""
    moves = {cause: {_RISES}}
    for value in (item for item in result.program.block.body if isinstance(item, Lanes)):
        for each, follows in zip(value.inputs, _follows(value), strict=True):
            for way in moves.get(each, ()):
                moves.setdefault(value, set()).update([way * follows] if follows else [_RISES, _FALLS])
    return _RISES not in moves.get(result, ())


def _follows(value: Lanes) -> tuple[int, ...]:
    def sign(each: Lanes) -> int:
        return _RISES if each.low >= 0 else _FALLS if each.high <= 0 else 0

    inputs = value.inputs
    if value.op == "multiply":
        return sign(inputs[1]), sign(inputs[0])
    if value.op in ("both", "either") and all(each.is_flag for each in inputs):
        return _RISES, _RISES
    if value.op == "equal" and inputs[0].low >= 0 and not inputs[1].possible:
        return _FALLS, 0
    return _FOLLOWS.get(value.op, (0,) * len(inputs))
