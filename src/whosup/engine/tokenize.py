"""Splitting a command into its words and its key=value options."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from whosup.errors import Refused, quoted
from whosup.rules.fields import Value, all_written
from whosup.text import plain, size, word_key

COMMAND_LIMIT = 64 * 1024

_WORD = re.compile(r'(?:[^\s"]+|"(?:[^"]|"")*+")++')
_QUOTED = re.compile(r'"((?:[^"]|"")*+)"')
_KEY = re.compile(r'([^\s"=]+)=')
_TAKES_PROSE = ("note", "notes")
"""After these, "#2" and "hp=3" are plain words, and only a # that stands alone begins a comment."""


@dataclass
class Command:
    verb: str
    words: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    comment: str = field(default="", compare=False)
    typed: str = field(default="", compare=False)
    """The line that the command was read from, if it was typed."""

    @staticmethod
    def of(
        verb: str, words: Iterable[str | int] = (), options: Mapping[str, Value] | None = None
    ) -> "Command":
        """A command that the program makes. Its text is tidied, and checked, as if it had been typed."""
        texts = {key: _tidied(text) for key, text in all_written(options or {}).items()}
        _check_text(" ".join([*(tidied := [_tidied(str(word)) for word in words]), *texts.values()]))
        return Command(verb, tidied, texts)

    @property
    def line(self) -> str:
        """The command as it was typed, or as it would be."""
        options = (f"{key}={quote(text)}" for key, text in self.options.items())
        return self.typed or " ".join([self.verb, *map(quote, self.words), *options])

    def take(self, key: str) -> str | None:
        """Remove an option that is the command's own, leaving those that are stats."""
        return self.options.pop(key, None)


def _check_text(line: str) -> None:
    if len(line) > COMMAND_LIMIT or len(line.encode(errors="replace")) > COMMAND_LIMIT:
        raise Refused(f"the command is over the limit of {size(COMMAND_LIMIT)}")
    if re.search("[\0\r\n\ud800-\udfff]", line):
        raise Refused("a command is one line of text")


def _tidied(text: str) -> str:
    return " ".join(plain(text).split())


def split(typed: str) -> Command | None:
    """Read a line as a command. Returns None for a blank line or a comment."""
    _check_text(typed)
    line, place, command = plain(typed), 0, None
    while rest := re.compile(r"\S").search(line, place):
        prose = command is not None and command.verb in _TAKES_PROSE
        if rest[0] == "#" and not (prose and line[rest.end() : rest.end() + 1].strip()):
            if command:
                command.comment = line[rest.start() :].strip()
            break
        word = _WORD.match(line, rest.start())
        if word is None or line[word.end() : word.end() + 1] == '"':
            raise Refused("a double quote is opened and never closed")
        place = word.end()
        if command is None:
            command = Command(_unquoted(word[0]).casefold(), typed=typed.strip())
        elif not prose and (key := _KEY.match(word[0])):
            if any(word_key(key[1]) == word_key(seen) for seen in command.options):
                raise Refused(f"{quoted(key[1])} is given twice")
            if len(command.options) == 200:
                raise Refused("that is over the limit of 200 key=value pairs")
            command.options[key[1].casefold()] = _unquoted(word[0][key.end() :])
        else:
            command.words.append(_unquoted(word[0]))
    return command


def _unquoted(word: str) -> str:
    return _QUOTED.sub(lambda found: found[1].replace('""', '"'), word)


def quote(text: str) -> str:
    """Write any text as one word of a command."""
    if (text := _tidied(text)) and not re.search(r'[\s"=]|^#', text):
        return text
    return '"' + text.replace('"', '""') + '"'
