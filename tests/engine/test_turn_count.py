"""No turn is doubled, lost or misplaced: random evenings are played on whosup and on `turn_counter`."""

import random
from copy import deepcopy
from dataclasses import replace

import pytest
from engine.turn_counter import RULES, Combatant, CountCounter, CountRule, RoundCounter

from whosup import Fight, Refused

EVENINGS = 7
COMMANDS = 70
SIDES = ("party", "foes")

FLAG = (False, True)
SHADOWRUN = {"reaction": (4, 14), "dice": (2, 2)}
BLOG = {"guile": FLAG, "fighter": FLAG, "concealed": FLAG, "acp": (0, 3), "speed": (0, 9)}
ADND = {"speed": (2, 6), "time": (1, 4), "modifier": (-4, 2)}
USUAL = ("attack", "cast", "other")
# For each rule: the lowest and highest roll, the stats to vary, and the actions.
# The ranges are narrow, so that ties are common.
GAMES = {
    "dnd5e": ((8, 14), {"bonus": (-2, 4)}, USUAL),
    "labyrinth-lord": ((1, 6), {}, USUAL),
    "adnd2e": ((1, 10), ADND, USUAL),
    "hp-bid": ((1, 12), BLOG, USUAL),
    "luck-bid": (None, {"pace": (0, 3)}, USUAL),
    "sr1": ((2, 12), SHADOWRUN, USUAL),
    "sr2": ((2, 12), SHADOWRUN, USUAL),
    "sr-minus7": ((2, 12), SHADOWRUN, USUAL),
    "sr3": ((2, 12), SHADOWRUN, USUAL),
    "sr5": ((2, 12), SHADOWRUN | {"intuition": (1, 4), "edge": (1, 2)}, USUAL),
    "feng-shui": ((1, 6), {"speed": (1, 7), "cost": (2, 5)}, ("attack", "other")),
    "sr-roundless": ((2, 12), SHADOWRUN | {"reaction": (18, 28)}, ("free", "simple", "complex")),
    "adnd-roundless": ((1, 10), ADND | {"dex": (3, 18), "proficiency": (0, 2)}, USUAL),
    "speed-cycle": ((1, 12), BLOG, ("attack",)),
    "hackmaster": ((1, 12), ADND, USUAL),
    "splittermond": (
        (1, 6),
        {"intuition": (1, 6), "speed": (3, 7), "time": (1, 6)},
        ("attack", "immediate", "continuous"),
    ),
}


def typed(stats):
    line = " ".join(f"{name}={value}" for name, value in stats.items())
    return line.replace("True", "yes").replace("False", "no")


class GameMaster:
    """Makes up an evening. Each command method tells the model, and returns the line to type into whosup."""

    def __init__(self, rule_name, seed):
        self.rng = random.Random(f"{rule_name} {seed}")
        self.faces, self.stat_ranges, self.actions = GAMES[rule_name]
        self.lots = self.rng.sample(range(1, 200), 199)
        self.past, self.future = [], []
        self.rule, self.rules_line = RULES[rule_name], f"rules {rule_name}"
        if rule_name == "sr-roundless" and seed % 2:
            self.rule = replace(self.rule, lands_at_end=self.actions)
            self.rules_line += " lands=end"
        if rule_name == "labyrinth-lord":
            # The model drops the fallen at once. test_orders.py has the turns that they still take in a tie.
            self.rules_line += " simultaneous=no"
        self.on_count = isinstance(self.rule, CountRule)
        self.side_rolls = {side: self.rolls() for side in SIDES} if rule_name == "labyrinth-lord" else {}
        self.model = CountCounter(self.rule) if self.on_count else RoundCounter(self.rule, self.side_rolls)

    def evening(self):
        setup = [self.rules_line, *(self.add(side) for side in (*SIDES, *SIDES[: self.rng.randint(0, 2)]))]
        setup += [f"roll {side} {' '.join(map(str, rolls))}" for side, rolls in self.side_rolls.items()]
        setup.append(self.start())
        self.model.settle()
        yield "\n".join(setup)
        for _ in range(COMMANDS):
            weights = self.possible_commands()
            [command] = self.rng.choices(list(weights), list(weights.values()))
            if command not in (self.undo, self.redo):
                self.past.append(deepcopy(self.model))
                self.future.clear()
            line = command()
            self.model.settle()
            yield line

    def possible_commands(self):
        model = self.model
        chances = [
            (self.act, 24, model.up),
            (self.pass_, 2, model.up),
            (self.hold, 3, model.up),
            (self.resume, 6, model.phase == "turns" and self.holders()),
            (self.react, 5, model.phase == "turns" and self.rule.reactions and self.reactors()),
            (self.land, 20, self.on_count and model.landing and not model.up),
            (self.bid, 20, model.phase == "bids" and self.bidders()),
            (self.declare, 20, model.phase == "declare" and model.standing()),
            (self.go, 15, model.phase in ("bids", "declare")),
            (self.add, 2, len(model.combatants) < 6),
            (self.remove, 1, self.removable()),
            (self.damage, 4, model.standing()),
            (self.heal, 4, self.wounded()),
            (self.edit, 3, self.stat_ranges and self.changeable()),
            (self.undo, 2, self.past),
            (self.redo, 15, self.future),
        ]
        return {command: weight for command, weight, possible in chances if possible}

    def holders(self):
        return [who for who in self.model.combatants if who.held or who.offered]

    def reactors(self):
        in_turn = [turn.who for turn in self.model.begun]
        return [who for who in self.changeable() if who.hp and not who.held and who not in in_turn]

    def bidders(self):
        return [who for who in self.model.standing() if who.side == "party" or not self.rule.bids_last]

    def removable(self):
        """Where sides roll, whosup forgets a side's dice along with its members, so one of them stays."""
        if not self.side_rolls:
            return self.model.combatants
        sides = [who.side for who in self.model.standing()]
        return [who for who in self.model.standing() if sides.count(who.side) > 1]

    def changeable(self):
        """The rules do not say whether a new score gives a latecomer back a turn that they just missed."""
        return [who for who in self.model.combatants if not who.missed]

    def wounded(self):
        return [who for who in self.changeable() if who.hp < who.max_hp]

    def rolls(self):
        return [
            self.rng.randint(*self.faces) for _ in range(1 if self.rule.rolls == "once" else COMMANDS // 2)
        ]

    def stat(self, name):
        span = self.stat_ranges[name]
        return self.rng.choice(FLAG) if span is FLAG else self.rng.randint(*span)

    def add(self, side=None):
        stats = {name: self.stat(name) for name in self.stat_ranges}
        stats |= {
            "side": side or self.rng.choice(SIDES),
            "hp": self.rng.randint(4, 10),
            "lot": self.lots.pop(),
        }
        who = Combatant(name=f"Fighter{stats['lot']}x", max_hp=stats["hp"], **stats)
        line = f"add {who.name} {typed(stats)}"
        if self.faces and not self.side_rolls:
            who.rolls = self.rolls()
            line += f" roll={','.join(map(str, who.rolls))}"
        self.model.add(who)
        return line + self.rng.choice(["", "", " copies=3 mob=yes"])

    def start(self):
        caught = self.rng.choice([(), (), ("party",), ("foes",), SIDES])
        self.model.start([who for who in self.model.combatants if who.side in caught])
        return f"start surprised={','.join(caught)}" if caught else "start"

    def act(self):
        declared = not self.on_count and self.rule.opens_with(self.model.round) == "declare"
        action = self.model.up.declared if declared else self.rng.choice(self.actions)
        self.model.act(action)
        return f"act {action}"

    def pass_(self):
        self.model.pass_()
        return "pass"

    def hold(self):
        self.model.hold()
        return "hold"

    def resume(self):
        who = self.rng.choice(self.holders())
        self.model.resume(who)
        return f"resume {who.name}"

    def react(self):
        who, reaction = self.rng.choice(self.reactors()), self.rng.choice(list(self.rule.reactions))
        self.model.react(who, reaction)
        return f"react {who.name} {reaction}"

    def land(self):
        self.model.land()
        return "land"

    def bid(self):
        who = self.rng.choice(self.bidders())
        who.bid = self.rng.randint(0, min(4, who.hp - 1))
        return f"bid {who.name} {who.bid}"

    def declare(self):
        who = self.rng.choice(self.model.standing())
        who.declared = self.rng.choice(self.actions)
        return f"declare {who.name} {who.declared}"

    def go(self):
        self.model.go()
        return "go"

    def remove(self):
        who = self.rng.choice(self.removable())
        self.model.remove(who)
        return f"remove {who.name}"

    def damage(self):
        who = self.rng.choice(self.model.standing())
        amount = self.rng.choice([1, 2, 3, 10]) if who in self.changeable() else 10
        self.model.damage(who, amount)
        return f"damage {who.name} {amount}"

    def heal(self):
        who, amount = self.rng.choice(self.wounded()), self.rng.randint(1, 10)
        self.model.heal(who, amount)
        return f"heal {who.name} {amount}"

    def edit(self):
        who, name = self.rng.choice(self.changeable()), self.rng.choice(list(self.stat_ranges))
        value = self.stat(name)
        setattr(who, name, value)
        return f"set {who.name} {typed({name: value})}"

    def undo(self):
        self.future.append(self.model)
        self.model = self.past.pop()
        return "undo"

    def redo(self):
        self.past.append(self.model)
        self.model = self.future.pop()
        return "redo"


def play_evening(rule, seed):
    """A failure prints the evening so far, which `whosup play` can run as a fight file."""
    master, lines = GameMaster(rule, seed), []
    with Fight(seed=seed) as fight:
        for line in master.evening():
            lines.append(line)
            try:
                fight.play(line)
            except Refused as error:
                pytest.fail("\n".join([*lines, f"# refused: {error.cause}"]))
            model = master.model
            expected = {
                "up": model.up and model.up.name,
                "phase": model.phase,
                **model.time(),
                "turns": model.turns,
            }
            summary = fight.summary()
            assert {key: summary[key] for key in expected} == expected, "\n".join(lines)


@pytest.mark.parametrize("rule", RULES)
def test_the_engine_gives_the_turns_that_the_rule_earns(rule):
    for seed in range(EVENINGS):
        play_evening(rule, seed)
