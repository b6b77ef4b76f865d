"""Random rules and lineups for the simulator, and the checks that every one must pass."""

import random
import re
from typing import get_args
from unittest.mock import patch

from whosup import Fight
from whosup.engine.loading import load
from whosup.lab.scene.lineup import line_up
from whosup.lab.scene.reading import read_scene
from whosup.lab.simulate import run
from whosup.lab.simulate.clocks import refereed
from whosup.lab.simulate.fighters import PICKS, Cast
from whosup.rules.fields import COMMON_STATS
from whosup.rules.model import When
from whosup.rules.reading import builtin_text

DICE = ["d2", "d4", "d6", "2d3", "2d4kh1", "(1 + quick / 3)d3", "d3 - 2", "50%", "2 * d3", "d(2 + wound)"]
RICH_DICE = [
    *("d3!", "2d4r1", "3d4dl1", "3d4kl2", "3d4dh1", "4d6cs>=5", "2d[odd]", "2d[odd]!kh1", "2d4rr<3"),
    *("(1 + wound)d4kh2 + d2", "if d2 == 1 then d3! else 2d2", "(d2)d(d3)", "(d3 > 1 and d2! > 1) + d4"),
]
HEALTH = ["wound", "(hp < 4)", "(max_hp - hp) / 4", "hp / 5", "max_hp / 6"]
PREAMBLE = """
[stats.quick]
default = 2
min = 0
usual = [0, 5]
[stats.bold]
default = false
[dice.odd]
faces = [-1, 0, 2, 2, 3]
[variables.rage]
[variables.pool]
start = "quick + 3"
min = 0
max = 9
[variables.tide]
of = "fight"
[tables.hurt]
"0" = 0
"1-3" = 1
"4+" = 3
[formulas]
wound = "hurt(max_hp - hp)"
"""


def cast_of(fight, rule=None, cap=None, picks="fair"):
    """A semicolon parts commands."""
    text = fight.replace(";", "\n")
    scene = read_scene(text, "fight", lambda name: rule or load(builtin_text(name), name))
    return Cast(line_up(scene), cap, picks)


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
        return cast_of(self.fight(rule), rule, self.one(1, 5, 17, 40, 40, 40), self.choice(list(PICKS)))


class RichMaker(Maker):
    """Adds cards, a bag, picks, steps, triggers, life states, temporary HP and tactics that are formulas."""

    def formula(self, *names, depth=2):
        of_the_fight = (
            "rage",
            "pool",
            "tide",
            "standing",
            "enemy.fallen",
            "best(quick)",
            "enemy.total(hp) / 7",
        )
        return super().formula(*names, *self.maybe(self.wounded / 3, self.choice(of_the_fight)), depth=depth)

    def trigger(self, name, clock, may_move):
        when = self.choice(get_args(When))
        known = ["round", "now", "fallen", "worst(hp)", *["score", "taken"] * (clock == "rounds")]
        has_other = when in ("goes down", "drops someone", "changes state")
        if when in ("takes damage", "deals damage", "is healed", "heals"):
            known, has_other = [*known, "amount", "before", "excess"], True
        known += ["other.hp", "other.pool", "(other.side == 'party')"] * has_other + ["card"] * (
            when == "draws"
        )
        known += ["(action == 'jab')"] * (when == "acts") + self.maybe(0.3, "d3")

        def small():
            return f'"min(4, {self.formula(*known, depth=1)})"'

        lines = [f"[triggers.{name}]", f'when = "{when}"']
        lines += self.maybe(0.5, f'only_if = "{self.formula(*known, depth=1)} > 1"')
        lines += self.maybe(
            0.3, f'once = "{self.one("for each combatant", "for each side", "in the fight")}"'
        )
        crowds = (
            []
            if when.startswith("round")
            else ["their side", "their enemies", *["the other"] * 2 * has_other]
        )
        lines += self.maybe(0.4, f'affects = "{self.one("them", *crowds)}"')
        lines += self.maybe(0.4 * (when == "acts"), 'actions = ["jab", "spell"]')
        names = self.sample(["rage", "pool", "tide", "bold", "quick", "max_hp", "hp"], self.randint(1, 2))
        effects = [f"set = {{ {', '.join(f'{name} = {small()}' for name in names)} }}"]
        effects += [f"{key} = {small()}" for key in ("damage", "heal", "later")]
        effects += [f'move = "{self.one("before", "after")} this turn"'] * may_move
        return lines + self.sample(effects, self.one(1, 1, 2))

    def order(self):
        kind = self.one("deck", "bag", "picking", "picking", "score", "score")
        if kind == "deck":
            lines = [
                "[deck]",
                f"cards = {self.one(8, 9, 20)}",
                *self.maybe(0.5, 'suits = { S = "s", H = "h" }'),
            ]
            lines += self.maybe(0.3, "jokers = { joker = 30 }") + self.maybe(0.3, 'hand = "1 + (quick > 4)"')
            lines += self.maybe(0.5, 'draws = "1 + quick / 2"') + self.maybe(0.4, 'keep_worst = "bold"')
            lines += self.maybe(0.4, 'redraw = "card <= quick"')
            return kind, [
                *lines,
                self.one('each = "fight"', 'reshuffle = "card > 7"', 'reshuffle = "no"', ""),
            ]
        if kind == "bag":
            pooled = self.one("no", "side != 'party'", "bold")
            lines = ["[bag]", f'tokens = "{self.one(1, "quick", "1 + wound")}"', f'pooled = "{pooled}"']
            return kind, [
                *lines,
                f"end_tokens = {self.one(1, 1, 2)}",
                f'fallen_stay_in = "{self.one("yes", "no")}"',
            ]
        lines = ["[picking]", f'by = "{self.one("last actor", "side", "sides in turn", "side slots")}"']
        lines += [f'{key} = "{self.one("yes", "no")}"' for key in ("same_side_opens", "may_pick_self")]
        return kind, [*lines, *self.maybe(0.3, 'first_side = "wolves"')] * (kind == "picking")

    def rule(self, clock):
        text, kind, lines = super().rule(clock).text, "score", []
        if clock == "rounds":
            kind, lines = self.order()
            text = text.replace('score = "', 'score = "card + ', kind == "deck")
            for step in range(self.one(0, 0, 2, 3) * (kind != "bag")):
                lines += [f"[steps.s{step}]", f'who = "{self.formula("score", "taken", depth=1)} > 2"']
                lines += self.maybe(0.4, "with_previous = true")
        else:
            lines += self.maybe(0.4, f'[bids]\ncounts = "{self.one(1, 2, "quick")}"')
        text += "\n"
        if self.random() < 0.3:
            text = text.replace("[bids]", '[bids]\npays = "pool"')
            lines = [line.replace("[bids]", '[bids]\npays = "pool"') for line in lines]
        if 'declare = "one"' not in text and 'declare = "several"' not in text and self.random() < 0.3:
            text = text.replace("[actions.jab]", '[actions.jab]\nonly_if = "(round + rage) / 2 != 1"')
        lines += self.maybe(0.3, '[states.dying]\nwhen = "hp <= 0 and bold"\nturns = true\nhelpless = true')
        lines += self.maybe(0.2, '[states.reeling]\nwhen = "hp < 3 and hp > -3"\nturns = true')
        for number in range(self.one(0, 1, 2, 3)):
            lines += self.trigger(f"t{number}", clock, kind == "score")
        top = [*self.maybe(0.3, "simultaneous = true"), *self.maybe(0.2, "hp_below_zero = true")]
        return load("\n".join([*top, text, *lines]), "generated")

    def attack(self):
        words = super().attack()
        rich = self.maybe(0.4, f'deals="{self.choice(RICH_DICE)}"')
        return [rich[0] if rich and word.startswith("deals") else word for word in words]

    def fight(self, rule):
        def tactic(named):
            formulas = "if round == 1 then 3 else 0", "hp / 3", "d3 - 1", "enemy.standing - wound"
            return self.one(named[0], named[0], f'tactic="{self.choice(formulas)}"')

        lines, _, start = re.sub(r"tactic=[\w-]+", tactic, super().fight(rule)).rpartition(";")
        return ";".join([lines, *self.maybe(0.4, f"temp {self.one('party', 'foes')} 3"), start])


def on_engine(cast, fights, seed, first=0):
    return run.on_engine(cast, fights, seed, lambda done, total: None, first)


def check_against_the_engine(cast, fights, seed):
    """In the narrowest lanes for odd seeds, and in the usual ones for even."""
    with patch.object(run, "NARROW_FROM", 0 if seed % 2 else run.NARROW_FROM):
        fast = run.simulate(cast, fights, seed, threads=1)
    assert fast.why_slow == ""
    assert fast == on_engine(cast, fights, seed)


def check_the_replay(cast, seed, folder):
    """The tracker, with dice of its own, plays the written fight as the kernel did."""
    (folder / "it.toml").write_text(cast.rule.text, encoding="utf-8")
    played = refereed(cast, seed, 0, real=True)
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
