"""Warning of a flag that is given twice, where only its last value can be used."""

import sys
from collections import Counter
from typing import Any

from typer.core import TyperCommand

from whosup.text import printable


def warn(words: str) -> None:
    """Print to standard error, so that the output of --json stays one JSON object."""
    print(printable(f"Warning: {words}"), file=sys.stderr)


class WarnsOfRepeats(TyperCommand):
    """A repeat is not refused, since a script may rely on its last value overriding an earlier one."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and isinstance(last := values.get(str(option.name)), str):
                flag = option.opts[0]
                warn(f"{flag} takes one value and was given {times}, so only {flag} {last} is used.")
        return super().parse_args(ctx, args)
