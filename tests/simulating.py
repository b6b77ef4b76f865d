"""Random rules and lineups for the simulator, and the checks that every one must pass."""

import random
import re
from dataclasses import replace

from whosup import Fight
from whosup.engine.loading import load
from whosup.lab.scene.lineup import line_up
from whosup.lab.scene.reading import read_scene
from whosup.lab.simulate import run
from whosup.lab.simulate.clocks import simulator_of
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.referee import AliasTables
from whosup.rules.fields import COMMON_STATS
from whosup.rules.reading import builtin_text

DICE = ["d2", "d4", "d6", "2d3", "2d4kh1", "(1 + quick / 3)d3", "d3 - 2", "50%", "2 * d3"]
HEALTH = ["wound", "(hp < 4)", "(max_hp - hp) / 4", "hp / 5", "max_hp / 6"]
ON_THE_ENGINE = {
    *(
        "savage-worlds",
        "troika",
        "dragonbane",
        "popcorn",
        "lancer",
        "genesys",
        "bx",
        "pf2e",
        "exalted3",
        "gurps",
    ),
    *("hero-system", "demon-lord", "crossbow"),
}
"""The known rules that have cards, tokens, picks or triggers, which no kernel plays."""
PREAMBLE = """
[stats.quick]
default = 2
min = 0
usual = [0, 5]
[stats.bold]
default = false
[tables.hurt]
"0" = 0
"1-3" = 1
"4+" = 3
[formulas]
wound = "hurt(max_hp - hp)"
"""


def cast_of(fight, rule=None, cap=None):
    """A semicolon parts commands."""
    text = fight.replace(";", "\n")
    scene = read_scene(text, "fight", lambda name: rule or load(builtin_text(name), name))
    return Cast(line_up(scene), cap)


class Maker(random.Random):
    def one(self, *choices):
        return self.choice(choices)

    def maybe(self, chance, text):
        return [text] if self.random() < chance else []

    def formula(self, *names, depth=2):
        if depth == 0 or self.random() < 0.25:
            health = self.maybe(self.wounded, self.choice(HEALTH))
            return str(self.one(self.randint(0, 4), "quick", "bold", *health, *names, *names))
        a, b, c = (self.formula(*names, depth=depth - 1) for _ in range(3))
        sums = f"({a} + {b})", f"({a} - {b})"
        others = f"max({a}, {b})", f"min({a}, {b})", f"({a} * 2)", f"({a} / 2)"
        return self.one(*sums, *sums, *others, f"(if {a} > {b} then {c} else {self.randint(-2, 5)})")

    def rolls(self, lives):
        """Their sections, and the name and life of each."""
        made = {f"r{n}": self.choice(lives) for n in range(self.one(0, 1, 1, 1, 2, 2, 3))}
        lines = []
        for name, (each, by) in made.items():
            dice = self.choice(DICE[:3] if by == "side" else DICE)
            lines += [f"[rolls.{name}]", f'dice = "{dice}"', f'each = "{each}"', f'by = "{by}"']
        return lines, made

    def count_clock(self):
        lines, rolls = self.rolls([("fight", "combatant"), *[("action", "combatant")] * 2])
        lasting = [name for name, (each, _) in rolls.items() if each == "fight"]
        ties = [self.formula(*lasting) for _ in range(self.randint(0, 2))]
        for tie in self.maybe(0.4, self.one("arrival", "-arrival")):
            ties.insert(self.randint(0, len(ties)), tie)
        lines += ["[count]", f"round = {self.randint(1, 10)}", f'first = "{self.formula(*rolls)}"']
        lines += [f'wait = "max({self.randint(0, 2)}, {" + ".join([*rolls, self.formula("lasts")])})"']
        lines += self.maybe(0.5, f'surprise = "{self.formula()}"')
        for action in ("jab", "swing", "spell"):
            lines += [f"[actions.{action}]", f'lasts = "{self.formula(*rolls)}"']
            lines += self.maybe(0.6, f'lands = "{self.one("lasts", self.formula("lasts", *rolls))}"')
            lines += self.maybe(0.3, f'wait = "{self.one(0, 0, self.formula(*rolls))}"')
            lines += self.maybe(0.5, "spoils = true")
        return ties, lines

    def round_clock(self):
        lines, rolls = self.rolls(
            [(e, by) for e in ("fight", "round") for by in (*["combatant"] * 2, "side")]
        )
        declare, step = self.one("no", "no", "one", "several"), self.randint(2, 4)
        number, has_turn = self.one(
            ("score", "taken == 0"),
            ("score", f"taken == 0 or (taken == 1 and score >= {self.randint(2, 8)})"),
            (f"score - {step} * taken", f"score - {step} * taken > 0"),
            ("score - spent", "score > spent and taken < 4"),
            (self.formula("score", "taken", "spent", *rolls), f"taken < min(3, {self.formula('score')})"),
            (self.formula("score", "taken"), f"taken < 4 and taken != {self.formula('score', *rolls)}"),
        )
        score = " + ".join([*rolls, self.formula(*rolls), *["declared"] * (declare != "no")])
        lines += ["[rounds]", f'score = "{score}"', f'number = "{number}"', f'has_turn = "{has_turn}"']
        lines += [f'order = "{self.one("high", "high", "low")}"', f"live = {self.one('true', 'false')}"]
        lines += [f'extra_turns = "{self.one("by number", "in passes", "bonus")}"', f'declare = "{declare}"']
        for action in ("jab", "swing", "spell"):
            lines += [f"[actions.{action}]"]
            if "spent" in number + has_turn:
                lines += [f'cost = "{self.one(1, 3, "quick", "quick - 1", "2 - bold")}"']
            if declare != "no":
                lines += [f'adds = "{self.formula(depth=1)}"', *self.maybe(0.5, "spoils = true")]
                lines += self.maybe(0.4 * (("round", "combatant") in rolls.values()), 'dice = "d2"')
        for kind in ("ambush", "stumble")[: self.randint(0, 2)]:
            lines += [f"[surprise.{kind}]", f'acts = "{self.formula("score", *rolls)} > 2"']
        if self.random() < 0.6:
            lines += ["[bids]", f'each = "{self.one("round", "round", "fight")}"']
            for key in ("who", "price", "keep", "most"):
                lines += self.maybe(0.5, f'{key} = "{self.formula(depth=1)}"')
            lines += [*self.maybe(0.4, "in_surprise = true"), *self.maybe(0.3, "sealed = true")]
        return [self.formula("score", *rolls) for _ in range(self.randint(0, 2))], lines

    def rule(self, clock):
        self.wounded = self.one(0, 0.5, 1)
        ties, lines = self.count_clock() if clock == "count" else self.round_clock()
        top = ["format = 1", 'title = "Generated"', f"ties = {ties}"]
        top += self.maybe(0.25, f'down = "{self.one("hp < 2", "hp * 3 <= max_hp", "wound > 1 and bold")}"')
        lines += self.maybe(0.5, f'[surprise_attack]\ndamage = "damage + {self.formula("damage", depth=1)}"')
        return load("\n".join([*top, PREAMBLE, *lines]), "generated")

    def stats(self, rule, chance):
        for name, stat in rule.stats.items():
            if name in COMMON_STATS or stat.track or not (stat.required or self.random() < chance):
                continue
            if stat.kind == "flag":
                yield f"{name}={self.one('yes', 'no')}"
            elif stat.usual:
                yield f"{name}={self.randint(*stat.usual)}"

    def attack(self):
        hit = self.one("50%", "80%", "12.5%", '"d20 + 4 >= target.ac"', '"d10 <= 4 + target.hp / 2"', "1")
        deals = self.one(
            "1d6", "2d4", "3", '"d8 - target.ac / 5"', '"1 + hp / 3"', '"d(1 + target.max_hp / 2)"'
        )
        target = self.choice(list(COMMON_STATS["target"].options))
        return [*self.maybe(0.8, f"hit={hit}"), f"deals={deals}", *self.maybe(0.7, f"target={target}")]

    def fight(self, rule):
        sides = ["party", "foes", *self.maybe(0.3, "wolves")]
        lines, names = [f"rules it ties={self.one('lot', 'lot', 'added')}"], []
        for place, side in enumerate(sides + self.choices(sides, k=self.randint(0, 2))):
            names.append(name := "ABCDE"[place])
            hp = self.one("2d4", "d3+4", self.randint(2, 12), self.randint(2, 12), "6 max_hp=8")
            words = [f"add {name} side={side} hp={hp} ac={self.randint(5, 15)}", *self.stats(rule, 0.6)]
            words += self.attack() if place == 0 or self.random() < 0.95 else []
            words += [f"tactic={self.choice(list(COMMON_STATS['tactic'].options))}"]
            words += self.maybe(0.3, f"reserve={self.randint(0, 5)}") + self.maybe(0.1, "hidden=yes")
            words += self.maybe(0.2, f"lot={self.randint(1, 3)}")
            words += (crowd := self.maybe(0.2, f"copies=2 mob={self.one('yes', 'yes', 'no')}"))
            lines.append(" ".join(words))
            actions = list(rule.actions)
            if crowd:
                names[-1] += " 2"
            elif self.random() < 0.3:
                own = [*self.stats(rule, 0.3), *self.attack()]
                lines.append(f'learn {name} Trick "{self.choice(actions)}" {" ".join(own)}')
                actions += ["Trick"] * 2
            does = ",".join(self.choices(actions, k=self.randint(1, 3)))
            lines += self.maybe(0.7, f'set "{names[-1]}" does="{does}"')
        start = self.maybe(0.5, f'surprised="{self.one("all", *sides, *names)}"')
        if start and not rule.file.count:
            start += self.maybe(0.3, f'opportunists="{self.choice(names)}"')
            start += [f"surprise={self.choice(list(rule.surprise))}"] if rule.surprise else []
        return ";".join([*lines, " ".join(["start", *start])])

    def cast(self, rule):
        return cast_of(self.fight(rule), rule, self.one(1, 5, 17, 40, 40, 40))


def on_engine(cast, fights, seed, first=0):
    return run.on_engine(cast, fights, seed, lambda done, total: None, first)


def untimed(outcome):
    return replace(outcome, seconds=0)


def check_against_the_engine(cast, fights, seed):
    fast = run.simulate(cast, fights, seed, threads=1)
    assert fast.untabled == ""
    assert untimed(fast) == untimed(on_engine(cast, fights, seed))


def check_the_replay(cast, seed, folder):
    """The tracker, with dice of its own, plays the written fight as the kernel did."""
    (folder / "it.toml").write_text(cast.rule.text, encoding="utf-8")
    played = simulator_of(cast.rule).referee(cast, AliasTables(), run.key_of(seed), 0).play()
    fight = Fight(seed=seed + 1)
    fight.play(played.fight_file(str(folder / "it.toml")))
    summary, fast = fight.summary(), run.simulate(cast, 1, seed, threads=1)
    turns = [turn["who"] for turn in summary["turns"]]
    assert turns == [played.board.name(turn.who) for e in played.history.done for turn in e.taken]
    assert {name: turns.count(name) for name in fast.tallies} == {
        name: tally["turns"] for name, tally in fast.tallies.items()
    }
    fallen = {
        found[1]
        for line in fight.log()
        if (found := re.search(r"(\b[A-E]( \d)?) is (?:down|dying|dead)", line))
    }
    standing = {fighter.entrant.side for fighter in cast.fighters if fighter.name not in fallen}
    assert [side for side, wins in fast.wins.items() if wins] == ([*standing] if len(standing) == 1 else [])
