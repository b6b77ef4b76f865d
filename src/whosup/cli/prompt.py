"""The prompt. Every fight begun here is saved."""

import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory
from rich.text import Text

from whosup.campaign.rulebook import Rulebook
from whosup.campaign.table import Table
from whosup.cli import output, screen
from whosup.cli.completion import CommandCompleter
from whosup.cli.inputs import read_source
from whosup.cli.output import text
from whosup.cli.rules import describe
from whosup.engine.commands import VERBS
from whosup.engine.tokenize import Command, quote, split
from whosup.engine.viewer import GM
from whosup.errors import Refused, unknown
from whosup.store.database import Database
from whosup.store.fights import Fights
from whosup.text import lines
from whosup.views import log
from whosup.views.help import EXAMPLES
from whosup.views.view import view

PROMPT_WORDS = {
    "help": (
        "help [COMMAND | rule]",
        "List the commands, explain one, or list this rule's stats and actions",
    ),
    "show": ("show", "Show the fight again, as an empty line does"),
    "log": ("log", "Print the whole log"),
    "quit": ("quit", "Leave; the fight is already saved"),
}


class Prompt:
    def __init__(self, database: Database, table: Table, seed: int | None, quiet: bool) -> None:
        self._database, self._table, self._seed = database, table, seed
        self._console = output.console()
        if quiet:
            self._console.file = sys.stderr

    def run(self) -> Table:
        """Gives the fight that was open last."""
        self._greet()
        for number, line in enumerate(self._lines(), 1):
            try:
                command = split(line)
                if command and command.verb in ("quit", "exit"):
                    break
                self._do(command, line)
            except Refused as error:
                if not sys.stdin.isatty():
                    # Nobody is there to see the mistake before the next line runs.
                    raise Refused(str(error), "-", number) from None
                self._console.print(text(error, "red"))
        if self._table.begun:
            self._say(f"Saved. Continue with: whosup play --fight {quote(str(self._table.name))}")
        return self._table

    def _lines(self) -> Iterator[str]:
        if not sys.stdin.isatty():
            yield from lines(read_source("-")[0].rstrip())
            return
        completer = CommandCompleter(lambda: self._table, Rulebook(self._database), PROMPT_WORDS)
        session = PromptSession[str](
            "whosup> ",
            history=FileHistory(self._database.home / "history.txt"),
            completer=completer,
            complete_while_typing=False,
            bottom_toolbar=lambda: completer.usage(session.default_buffer.text),
        )
        while True:
            try:
                yield from lines(session.prompt())
            except KeyboardInterrupt:
                continue
            except EOFError:
                return

    def _say(self, words: str) -> None:
        self._console.print(text(words, "cyan"), soft_wrap=True)

    def _greet(self) -> None:
        if self._table.begun:
            history = self._table.history
            screen.print_log(self._console, reversed(log.latest(history, GM, 8)))
            self._show()
            return
        self._say("Begin with: rules RULE. Tab completes, help lists the commands, quit leaves.")
        if saved := Fights(self._database).listed():
            self._say(f"To continue your last fight instead: whosup play --fight {quote(saved[0].name)}")

    def _do(self, command: Command | None, line: str) -> None:
        if command and command.verb in ("help", "?"):
            self._help(" ".join(command.words).casefold())
        elif command is None or command.verb in ("show", "log"):
            self._table.catch_up()
            if command and command.verb == "log":
                history = self._table.history
                screen.print_log(self._console, log.entries(history, GM))
            elif command or (self._table.begun and not line.strip()):
                self._show()
        elif command.verb == "rules" and (self._table.begun or self._table.name is None):
            name = Fights(self._database).free_name(date.today().isoformat())
            table = Table(self._database, name, self._seed)
            self._play(table, line)
            self._say(f"This is a new fight, saved as {quote(name)}. help rule lists its stats and actions.")
        else:
            self._play(self._table, line)

    def _play(self, table: Table, line: str) -> None:
        [event] = table.play(line, folder=Path())
        self._table, history = table, table.history
        if event.kind == "undo":
            self._say(f"Undone: {log.to_redo(history)}")
        else:
            screen.print_log(self._console, log.entries(history, GM, history.done[-1:]))
        self._show()

    def _show(self) -> None:
        screen.print_view(self._console, view(self._table.history.board, GM))

    def _help(self, topic: str) -> None:
        if topic == "rule":
            self._console.print(describe(self._table.history.rule))
            return
        helps = {word: (verb.usage, verb.about) for word, verb in VERBS.items()} | PROMPT_WORDS
        if topic and topic not in helps:
            raise unknown("command", topic, helps)
        grid = output.table("", "")
        for word, (usage, about) in sorted(helps.items()):
            if topic in ("", word):
                grid.add_row(
                    text(word, "bold"),
                    text(about) + Text("\n") + text(usage, "dim") if topic else text(about),
                )
        for example in EXAMPLES.get(topic, ()):
            grid.add_row("", text(example, "cyan"))
        self._console.print(grid)
