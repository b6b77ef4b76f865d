"""Events, from format 1 to format 2.

In format 1 an event held every record that it touched, whole, and one kind of slot served both clocks.
In format 2 it holds only the fields that changed, and each clock has tables of its own.
"""

from collections.abc import Iterable, Iterator
from typing import Any

Json = dict[str, Any]
Records = dict[tuple[str, str], Json | None]
"""Format 2's records by table and id. None stands for one that is removed."""

_DEFAULTS: dict[str, Json] = {
    "now": {"phase": "setup", "time": 0, "up": None, "paused": [], "stop": None, "serial": 0}
    | {"surprise": "", "surprised": []},
    "combatants": {
        "given": {},
        "rolled_from": {},
        "learned": [],
        "down": False,
        "aware": False,
        "split_from": None,
    },
    "slots": {"mob": None, "rolls": {}, "queue": [], "owed": [], "due": None, "why": "", "pin": 0}
    | {"held": None, "last": None, "surprised": False, "opportunist": False},
    "effects": {"ends": None, "turn_of": None, "edge": "start", "begun": False, "secret": False},
    "gone": {"party": False},
    "count": {"moved": False},
    "count places": {
        "next": None,
        "plan": None,
        "busy_until": None,
        "landing": None,
        "arrival": 0,
        "delay": 0,
    },
    "rounds": {"reached": None, "bids_held": False},
    "round places": {"base": None, "bid": 0, "adjust": 0, "taken": 0, "spent": 0, "offer": None}
    | {"declared": [], "reacted": [], "spoiled": False, "joined_after": None},
}
_MERGED_BY_KEY = ("given", "rolled_from", "rolls")
_BEFORE_ALL = [-1, 0, 1, []]


def _record(table: str, old: Json, *required: str, **converted: Any) -> Json:
    """A whole record: the old one's fields that kept their name and form, and then those that did not."""
    kept = {key: old.get(key, default) for key, default in _DEFAULTS[table].items()}
    return {key: old[key] for key in required} | kept | converted


def _patch(table: str, old: Json | None, new: Json) -> Json:
    was = old or _DEFAULTS[table]
    patch = {key: value for key, value in new.items() if key not in was or value != was[key]}
    for key in patch.keys() & _MERGED_BY_KEY:
        patch[key] = {k: new[key].get(k) for k in was[key] | new[key] if new[key].get(k) != was[key].get(k)}
    return patch


class Upgrade:
    """Upgrades one fight's events. It follows the fight as it goes, to tell which fields each one changed."""

    def __init__(self, on_count: bool) -> None:
        self._on_count = on_count
        self._present: dict[str, dict[str, Json]] = {table: {} for table in _DEFAULTS}
        self._done: list[tuple[Records, Records]] = []
        self._undone: list[tuple[Records, Records]] = []
        self.combatants: dict[str, Json] = {}
        """Everyone as they were last seen, since an undo can bring back those who were removed."""

    def events(self, old_events: Iterable[Json]) -> Iterator[Json]:
        for old in old_events:
            new: Json = {
                key: old[key]
                for key in ("command", "kind", "settings", "drawn", "lines", "taken")
                if key in old
            }
            if old.get("kind") == "undo":
                self._undone.append(self._done.pop())
                self._set(self._undone[-1][0])
            elif old.get("kind") == "redo":
                self._done.append(self._undone.pop())
                self._set(self._done[-1][1])
            else:
                amended = {
                    id: {"lands": lands, "end": end} for id, (lands, end) in old.get("timed", {}).items()
                }
                new |= {key: part for key, part in (("changes", self._do(old)), ("amended", amended)) if part}
            yield new

    def _set(self, records: Records) -> None:
        for (table, id), record in records.items():
            if record is None:
                self._present[table].pop(id, None)
            else:
                self._present[table][id] = record
                if table == "combatants":
                    self.combatants[id] = record

    def _do(self, event: Json) -> Json:
        after = {
            (table, id): new for table, id, new in self._records(event) if new != self._present[table].get(id)
        }
        before = {(table, id): self._present[table].get(id) for table, id in after}
        self._done.append((before, after))
        self._set(after)
        changes: Json = {}
        for (table, id), new in after.items():
            changes.setdefault(table, {})[id] = None if new is None else _patch(table, before[table, id], new)
        return changes

    def _records(self, event: Json) -> Iterator[tuple[str, str, Json | None]]:
        if "now" in event:
            yield from self._now(event["now"], self._surprised(event))
        for id, old in event.get("combatants", {}).items():
            yield (
                "combatants",
                id,
                old and _record("combatants", old, "id", "name", "slot", given=old["stats"]),
            )
        for id, old in event.get("slots", {}).items():
            yield "slots", id, old and self._slot(old)
            yield "count places" if self._on_count else "round places", id, old and self._place(old)
        for id, old in event.get("gone", {}).items():
            yield "gone", id, old and _record("gone", old, "name", "shown")
        if "effects" in event:
            effects = {str(old["id"]): self._effect(old) for old in event["effects"]}
            yield from (("effects", id, effects.get(id)) for id in self._present["effects"] | effects)

    def _surprised(self, event: Json) -> list[int]:
        """Format 1 forgot a surprise once it was over, perhaps at once. The log of the start still tells."""
        now = self._present["now"].get("0", _DEFAULTS["now"])
        if now["phase"] != "setup":
            return list(now["surprised"])
        lines = (line["parts"] for line in event.get("lines", ()))
        logged = {parts[0] for parts in lines if str(parts[-1]).startswith(" is surprised")}
        return sorted(
            logged
            | {slot["id"] for slot in event.get("slots", {}).values() if slot and slot.get("surprised")}
        )

    def _now(self, old: Json, surprised: list[int]) -> Iterator[tuple[str, str, Json]]:
        turns = {"up": self._turn(old.get("up")), "paused": list(map(self._turn, old.get("paused", ())))}
        time = old.get("count" if self._on_count else "round", 0)
        yield (
            "now",
            "0",
            _record("now", old, time=time, surprised=surprised, stop=_stop(old.get("stop")), **turns),
        )
        if self._on_count:
            yield "count", "0", {"moved": bool(old.get("mark"))}
        else:
            yield "rounds", "0", _record("rounds", old, reached=self._rank(old.get("mark")))

    def _slot(self, old: Json) -> Json:
        converted = {"due": self._rank(old.get("due")), "held": self._turn(old.get("held"))}
        return _record("slots", old, "id", "members", "lot", "dice_name", **converted)

    def _place(self, old: Json) -> Json:
        if self._on_count:
            return _record("count places", old, landing=_stop(old.get("landing")), delay=old.get("spent", 0))
        return _record("round places", old, joined_after=self._rank(old.get("joined_after")))

    def _effect(self, old: Json) -> Json:
        at = old.get("at")
        return _record(
            "effects", old, "id", "name", "on", ends=at and [at[0], self._rank(at[1:]) or _BEFORE_ALL]
        )

    def _turn(self, old: Json | None) -> Json | None:
        return old and old | {"rank": self._rank(old["rank"]), "cuts_in": old.get("why") == "a held turn"}

    def _rank(self, old: list[int] | None) -> list[Any] | None:
        """A rank was (count, landing or turn, *tie) on the count, and (pass, number, *tie) in rounds."""
        if not old:
            return None
        return [0, old[0], old[1], old[2:]] if self._on_count else [old[0], old[1], 1, old[2:]]


def _stop(landing: Json | None) -> Json | None:
    return landing and {"time" if key == "count" else key: value for key, value in landing.items()}
