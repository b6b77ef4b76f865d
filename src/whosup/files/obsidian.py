"""The players in the data.json of Obsidian's Initiative Tracker plugin."""

from collections.abc import Iterator
from typing import Any

from whosup.files.creatures import Creature
from whosup.files.json_values import as_text, as_whole, at, each
from whosup.rules.fields import PARTY

NOTE = "Of Obsidian's initiative tracker only the players are read, and no encounters."


def is_settings(data: Any) -> bool:
    has_players = isinstance(at(data, "players"), list)
    return has_players and not {"combatants", "creatures", "actors", "characters"} & {
        *map(str.casefold, data)
    }


def players(data: dict[str, Any]) -> list[dict[str, Any]]:
    return [player for player in data["players"] if isinstance(player, dict)]


def parties(data: dict[str, Any]) -> Iterator[tuple[str, list[dict[str, Any]]]]:
    """Yield each party's name and its members."""
    by_name = {as_text(player.get("name")): player for player in players(data)}
    for party in each(data, "parties"):
        names = dict.fromkeys(map(as_text, each(party, "players")))
        yield as_text(at(party, "name")), [by_name[name] for name in names if name in by_name]


def creature(player: dict[str, Any]) -> Creature:
    # A list has one modifier for each place in the plugin's initiative formula.
    modifiers = [as_whole(as_text(part).removeprefix("+")) or 0 for part in each(player, "modifier")]
    return Creature(
        {
            "Name": player.get("name"),
            "Side": PARTY,
            # This is the maximum. The plugin saves 0 for a player who has none.
            "HP": player.get("hp") or None,
            "AC": player.get("ac"),
            "Initiative bonus": sum(modifiers)
            if each(player, "modifier")
            else player.get("modifier") or None,
        }
    )
