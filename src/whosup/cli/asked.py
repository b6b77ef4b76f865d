"""Remembering the question that a lab command was asked, so that its report can say how to repeat it."""

from contextvars import ContextVar
from subprocess import list2cmdline
from typing import Any

from whosup.cli.repeats import WarnsOfRepeats

ASKED = ContextVar("asked", default="")
# A report has the fight file itself, and these change no figure in it.
_LEFT_OUT = ("file", "fight", "out", "as_json", "dark", "threads")


class RemembersQuestion(WarnsOfRepeats):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        values, _, given = self.make_parser(ctx).parse_args(list(args))
        words = ["whosup", str(self.name), "FILE"]
        for option in dict.fromkeys(given):
            typed = values.get(str(option.name)) if option.name not in _LEFT_OUT else []
            for value in typed if isinstance(typed, list) else [typed]:
                words += [option.opts[0], value] if isinstance(value, str) else [option.opts[0]]
        ASKED.set(list2cmdline(words))
        return super().parse_args(ctx, args)
