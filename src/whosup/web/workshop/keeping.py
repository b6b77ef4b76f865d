"""Keeping a draft as a rule of the GM's own, and setting up a fight under it."""

import tomlkit
from tomlkit.exceptions import TOMLKitError

from whosup.campaign.rulebook import Rulebook
from whosup.campaign.table import Table
from whosup.engine.loading import load
from whosup.engine.tokenize import Command
from whosup.errors import Refused
from whosup.lab.scene.reading import Scene
from whosup.rules import toml
from whosup.rules.rule import Rule
from whosup.text import name_key
from whosup.web.room import Room


def with_defaults(rule: Rule, title: str | None = None) -> str:
    """The rule's text, comments and all, with its chosen settings as the defaults."""
    try:
        document = tomlkit.parse(toml.mended(rule.text))
    except TOMLKitError as error:
        raise Refused(f"the settings cannot be written into this text: {error}", "text") from None
    if title is not None:
        document["title"] = title
    added = {}
    for name, value in rule.chosen.items():
        setting = rule.settings[name]
        if value == setting.default:
            continue
        if name in rule.file.settings:
            document["settings"][name]["formula" if setting.kind == "formula" else "default"] = value
        else:
            added[name] = {"default": value}
    # Every rule has some settings that its file need not mention.
    text = document.as_string()
    text += f"\n{tomlkit.dumps({'settings': added})}" if added else ""
    if load(text, rule.name, "text").chosen != rule.chosen:
        raise Refused("these settings cannot be written as defaults; change them in the text", "text")
    return text


def other_titles(book: Rulebook, name: str) -> set[str]:
    """The titles of all the rules but the one of this name."""
    return {book.find(other).file.title for other in book.names() if name_key(other) != name_key(name)}


def opens_with_surprise(scene: Scene) -> bool:
    """Only `start` can say who is surprised, so such a party's fight has to be started for the GM."""
    return any(command.verb == "start" and command.options for _, command in scene.commands)


def keep_and_set_up(room: Room, name: str, text: str, scene: Scene) -> Table:
    """Both are stored, or neither. Unless someone is surprised, starting the fight is left to the GM."""
    table = Table(room.database, room.fights.free_name(name))
    with room.changing(table):
        table.run(Command.of("rules", [room.rules.save(name, text).name]))
        for number, command in scene.commands:
            try:
                if command.verb != "start" or command.options:
                    table.run(command)
            except Refused as error:
                raise type(error)(error.cause, scene.source, number) from None
    return table
