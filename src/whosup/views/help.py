"""Help for someone who types commands, at the prompt or in the page's command box."""

from whosup.rules.fields import Field, Value, written
from whosup.rules.rule import Rule

EXAMPLES: dict[str, tuple[str, ...]] = {
    "act": ("act", 'act cast note="Fireball at the orcs"'),
    "add": ("add Mira hp=14 side=party", "add Orc hp=2d8 copies=3", "add Rat hp=2 copies=6 mob=yes"),
    "attack": ("attack Ogre", "attack Ogre Club"),
    "bid": ("bid Mira 2", "bid party 1"),
    "cancel": ("cancel Lair action",),
    "clear": ("clear Mira Blinded", "clear Mira"),
    "counter": ("counter Ogre Legendary 3 refill=turn", "counter Mira Arrows 20"),
    "damage": ("damage Ogre 7", "damage Ogre 1d8 + 3", 'damage Orc 1-3 8d6 half="Orc 2"'),
    "deal": ("deal Mira QH",),
    "declare": ("declare Mira cast",),
    "dice": ("dice d20 + 5", "dice 2d6 note=Morale show=yes"),
    "draw": ("draw Mira foes end",),
    "drop": ("drop Mira Bless",),
    "effect": (
        "effect Mira Blinded",
        "effect Mira, Ogre Slowed for 3 rounds",
        "effect Ogre Stunned until end of Mira",
        "effect Mira Shield for 1 round ac+=5",
        "effect Ogre Burning for 1d4 turns hurts=1d6",
        "effect Ogre Held by=Mira",
    ),
    "event": ("event Lair action at 20 repeat=yes", "event The watch arrives in 3 rounds"),
    "forget": ("forget Mira Fireball",),
    "free": ('free Mira note="Shouts a warning"',),
    "heal": ("heal Mira 2d4 + 2",),
    "learn": ("learn Mira Fireball cast deals=8d6",),
    "move": ("move Mira to 15", "move Mira before Ogre"),
    "note": ("note The bridge begins to burn",),
    "notes": ("notes Ogre Flees at half HP",),
    "pick": ("pick Mira",),
    "react": ("react Mira dodge",),
    "refill": ("refill Mira Arrows", "refill Mira Arrows 5"),
    "rejoin": ("rejoin Rat 2",),
    "remove": ("remove Orc 3",),
    "rename": ("rename Ogre Grok",),
    "reroll": ("reroll Mira", "reroll Mira 12"),
    "resume": ("resume Mira",),
    "roll": ("roll Mira 14", "roll"),
    "roster": ("roster party.csv side=party",),
    "rules": ("rules my-rule.toml", "rules my-rule.toml ties=added"),
    "screens": ("screens health=yes timer=60",),
    "set": ("set Mira ac=16", "set Ogre hidden=no"),
    "setting": ("setting ties=added",),
    "spend": ("spend Mira Arrows", "spend Ogre Legendary 2"),
    "split": ("split Rat 2",),
    "start": ("start", "start surprised=foes"),
    "swap": ("swap Mira Ogre",),
    "temp": ("temp Mira 5",),
}
"""For each command that needs more than its own name."""


def rule_words(rule: Rule) -> dict[str, list[tuple[str, str]]]:
    """The words that commands take under this rule, by heading, each with its meaning."""

    def field(entry: Field, value: Value) -> tuple[str, str]:
        options = f" ({', '.join(entry.options)})" if entry.options else ""
        return f"{entry.name}={'…' if entry.required else written(value)}", entry.about + options

    return {
        "Stats": [field(stat, stat.default) for stat in rule.sheet.values()],
        "Variables": [(name, variable.about) for name, variable in rule.file.variables.items()],
        "Settings": [field(setting, rule.chosen[name]) for name, setting in rule.settings.items()],
        "Actions": [(name, action.about) for name, action in rule.actions.items()],
        "Counters": [(title, counter.about) for title, counter in rule.file.counters.items()],
        "Out of turn": [(name, reaction.about) for name, reaction in rule.reactions.items()],
    }
