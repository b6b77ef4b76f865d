"""A second opinion on whose turn it is, written from docs/reference/rules.md and sharing no code with whosup.

It knows the built-in rules at their default settings, and is told every die beforehand. Each command
is a method of the same name, and `settle` then works out who is up. A mob counts as one combatant.
When this model and the engine disagree, let docs/reference/rules.md decide which of them to change.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from types import SimpleNamespace
from typing import NamedTuple

SURPRISE_ROUND = 0


class Combatant(SimpleNamespace):
    """Stats, under the names that a GM types, and `rolls`: what their dice will show, in order."""

    held = None  # the turn that they are holding
    # On the count: when their action lands, and when they reached their place, compared with the others.
    lands, arrival = None, 0
    # In rounds. All but `die` and `declared` start afresh with each round.
    die = score = None
    declared = "attack"
    used = spent = paid = bid = 0
    defended = False
    missed = None  # the first turn that they joined too late for
    offered = None  # that turn, if they were healed and so may `resume` it

    def roll(self):
        return self.rolls.pop(0)


class Turn(NamedTuple):
    who: Combatant
    number: int = 0
    kind: str = "turn"
    rank: tuple = ()  # the lowest goes first


def wound_penalty(who):
    return sum(who.max_hp - who.hp >= boxes for boxes in (1, 3, 6))


def shadowrun_score(who):
    return who.reaction - wound_penalty(who) + who.die


def shadowrun_ties(who):
    return who.reaction - wound_penalty(who), who.reaction


def shadowrun_wait(who):
    return max(1, 36 - who.reaction + wound_penalty(who) - who.roll())


def blog_modifier(who):
    return 3 * who.guile - max(0, who.acp - who.fighter)


def adnd_delay(who, action):
    return {"attack": who.speed, "cast": who.time, "other": 0}[action] + who.modifier


def adnd_roundless_length(who, action):
    adjustment = {3: -3, 4: -2, 5: -1, 16: 1, 17: 2, 18: 2}.get(who.dex, 0)
    skill = who.proficiency if action == "attack" else 0
    return max(1, who.roll() + adnd_delay(who, action) - skill - adjustment)


def every(step):
    return lambda score: range(score, 0, -step)


@dataclass
class RoundRule:
    score: Callable
    numbers: Callable = lambda score: [score]  # the numbers on which a score earns turns
    ties: Callable = lambda who: ()  # the highest wins
    rolls: str = "each round"  # or "once", "by side" or "never"
    follows_edits: bool = True  # otherwise the score is fixed when it is rolled
    in_passes: bool = False  # everyone has a first turn before anyone has a second
    extra_kind: str = "turn"
    low_first: bool = False
    opens_with: Callable = lambda round: "turns"
    bids_last: bool = False
    turns_cost: bool = False  # each turn takes their `cost` off the score, until none is left
    reactions: dict = field(default_factory=dict)
    acts_when_ambushed: Callable = lambda who, score: False


@dataclass
class CountRule:
    first: Callable
    length: Callable  # of an action
    wait: Callable = lambda who: 0
    lands_at_end: tuple = ()
    ties: Callable = lambda who: ()
    surprise: int = 10
    rolls: str = "once"  # or "each action"
    reactions: dict = field(default_factory=dict)


RULES = {
    "dnd5e": RoundRule(lambda who: who.die + who.bonus, rolls="once"),
    "labyrinth-lord": RoundRule(lambda who: who.die, rolls="by side"),
    "adnd2e": RoundRule(
        lambda who: who.die + adnd_delay(who, who.declared),
        follows_edits=False,
        low_first=True,
        opens_with=lambda round: "declare",
    ),
    "hp-bid": RoundRule(
        lambda who: who.die + blog_modifier(who),
        numbers=lambda score: [score, score] if score >= 10 else [score],
        ties=lambda who: (blog_modifier(who),),
        rolls="once",
        in_passes=True,
        extra_kind="bonus",
        opens_with=lambda round: "turns" if round == SURPRISE_ROUND else "bids",
        acts_when_ambushed=lambda who, score: who.guile or who.concealed or score > who.speed,
    ),
    "luck-bid": RoundRule(
        lambda who: 0 if who.side == "party" else who.pace,
        ties=lambda who: (who.side == "party",),
        rolls="never",
        opens_with=lambda round: "bids" if round == 1 else "turns",
        bids_last=True,
    ),
    "sr1": RoundRule(
        shadowrun_score,
        lambda score: every(7)(score)[: 1 + sum(score >= least for least in (11, 17, 23))],
        shadowrun_ties,
        follows_edits=False,
    ),
    "sr2": RoundRule(shadowrun_score, every(10), shadowrun_ties, follows_edits=False),
    "sr-minus7": RoundRule(shadowrun_score, every(7), shadowrun_ties, follows_edits=False),
    "sr3": RoundRule(shadowrun_score, every(10), shadowrun_ties, in_passes=True),
    "sr5": RoundRule(
        lambda who: who.reaction + who.intuition - (who.max_hp - who.hp) // 3 + who.die,
        every(10),
        lambda who: (who.edge, who.reaction, who.intuition),
        in_passes=True,
        reactions={"dodge": 5, "block": 5, "parry": 5, "full-defence": 10},
    ),
    "feng-shui": RoundRule(
        lambda who: who.speed + who.die,
        lambda score: [score] if score > 0 else [],
        follows_edits=False,
        turns_cost=True,
        reactions={"dodge": 1},
    ),
    "sr-roundless": CountRule(
        first=shadowrun_wait,
        length=lambda who, action: {"free": 0, "simple": 5, "complex": 10}[action],
        wait=shadowrun_wait,
        ties=shadowrun_ties,
        surprise=30,
        rolls="each action",
    ),
    "adnd-roundless": CountRule(
        first=lambda who: 0,
        length=adnd_roundless_length,
        lands_at_end=("attack", "cast", "other"),
        ties=lambda who: (who.dex,),
        rolls="each action",
    ),
    "speed-cycle": CountRule(
        first=lambda who: max(1, 16 - who.rolls[0] - blog_modifier(who)),
        length=lambda who, action: max(1, who.speed),
        ties=lambda who: (blog_modifier(who),),
    ),
    "hackmaster": CountRule(
        first=lambda who: max(1, who.rolls[0] + who.modifier),
        length=lambda who, action: who.speed if action == "attack" else who.time,
        lands_at_end=("cast",),
    ),
    "splittermond": CountRule(
        first=lambda who: 10 - who.intuition - who.rolls[0],
        length=lambda who, action: who.speed if action == "attack" else who.time,
        lands_at_end=("continuous",),
        ties=lambda who: (-who.arrival,),
        reactions={"defend": 3},
    ),
}


class Counter:
    """What holds under every rule."""

    def __init__(self, rule):
        self.rule = rule
        self.phase = "setup"
        self.combatants = []
        self.begun = []  # the last of these turns is up, and it interrupted the ones before it
        self.turns = []

    @property
    def up(self):
        return self.begun[-1].who if self.begun else None

    def standing(self):
        return [who for who in self.combatants if who.hp > 0]

    def tie_break(self, who):
        return *(-value for value in self.rule.ties(who)), who.lot

    def add(self, who):
        self.combatants.append(who)
        if self.phase != "setup":
            self.join(who)

    def remove(self, who):
        self.damage(who, who.hp)
        self.combatants.remove(who)

    def damage(self, who, amount):
        who.hp = max(0, who.hp - amount)
        if who.hp == 0:
            who.held = who.offered = None
            self.begun = [turn for turn in self.begun if turn.who is not who]

    def heal(self, who, amount):
        was_down = who.hp == 0
        who.hp = min(who.max_hp, who.hp + amount)
        if was_down:
            self.join(who)

    def hold(self):
        turn = self.begun.pop()
        turn.who.held = turn

    def resume(self, who):
        self.begun.append(who.held)
        who.held = None


class RoundCounter(Counter):
    def __init__(self, rule, side_rolls):
        super().__init__(rule)
        self.side_rolls = side_rolls

    def time(self):
        return {"round": self.round}

    def start(self, surprised):
        self.surprised = [who.name for who in surprised]
        # A surprise round in which nobody acts uses up no roll. Only a rule that rolls once has a test.
        someone_may_act = len(surprised) < len(self.combatants) or self.rule.rolls == "once"
        self.open_round(SURPRISE_ROUND if surprised and someone_may_act else 1)

    def open_round(self, round):
        self.round, self.phase = round, self.rule.opens_with(round)
        self.present_rank, self.side_dice = (), {}
        for who in self.combatants:
            who.score, who.used, who.spent, who.paid = None, 0, 0, 0
            who.defended, who.missed, who.offered = False, None, None
            who.bid = who.bid if self.rule.bids_last else 0
        for who in self.standing():
            self.join(who)

    def join(self, who):
        if self.phase == "declare":
            return
        if who.score is None:
            self.roll(who)
        while (turn := self.next_turn(who)) and turn.rank < self.present_rank:
            self.use_turn(who)
            who.missed = who.missed or turn

    def heal(self, who, amount):
        was_down, missed_before = who.hp == 0, who.missed
        super().heal(who, amount)
        if was_down and not missed_before:
            who.offered = who.missed

    def resume(self, who):
        who.held, who.offered = who.held or who.offered, None
        super().resume(who)

    def roll(self, who):
        if self.rule.rolls == "by side":
            if who.side not in self.side_dice:
                self.side_dice[who.side] = self.side_rolls[who.side].pop(0)
            who.die = self.side_dice[who.side]
        elif self.rule.rolls == "each round" or (self.rule.rolls == "once" and who.die is None):
            who.die = who.roll()
        who.score = self.rule.score(who)

    def next_turn(self, who):
        """The first turn of this round that `who` has earned and not used, if there is one."""
        rule = self.rule
        score = (rule.score(who) if rule.follows_edits else who.score) + who.bid - who.spent
        numbers = rule.numbers(score)[0 if rule.turns_cost else who.used :]
        kind = rule.extra_kind if who.used else "turn"
        if self.round == SURPRISE_ROUND:
            kind = "surprise"
            if who.used or (who.name in self.surprised and not rule.acts_when_ambushed(who, score)):
                return None
        if not numbers:
            return None
        place = numbers[0] if rule.low_first else -numbers[0]
        return Turn(who, numbers[0], kind, (who.used if rule.in_passes else 0, place, *self.tie_break(who)))

    def use_turn(self, who):
        """A turn is used as it begins, so it does not come again if it is held or its owner falls."""
        who.used += 1
        who.paid = 0
        self.pay_for_turn(who)

    def pay_for_turn(self, who):
        """Make up what the turn has paid this round to its cost, which an edit may have changed."""
        if self.rule.turns_cost:
            who.spent += who.cost - who.paid
            who.paid = who.cost

    def settle(self):
        while self.phase == "turns" and not self.up and self.standing():
            if turns := [turn for who in self.standing() if (turn := self.next_turn(who))]:
                turn = min(turns, key=lambda turn: turn.rank)
                self.use_turn(turn.who)
                turn.who.held = turn.who.offered = None
                self.begun, self.present_rank = [turn], turn.rank
            else:
                self.open_round(self.round + 1)

    def go(self):
        for who in self.combatants:
            who.bid = min(who.bid, max(0, who.hp - 1))
            who.hp -= who.bid
        self.phase = "turns"
        for who in self.standing():
            self.join(who)

    def act(self, action):
        who, number, kind, _ = self.begun[-1]
        self.turns.append({"who": who.name, "action": action, **self.time(), "score": number, "kind": kind})
        self.pass_()

    def pass_(self):
        self.pay_for_turn(self.begun.pop().who)

    def hold(self):
        self.pay_for_turn(self.up)
        super().hold()

    def react(self, who, reaction):
        already_paid = reaction == "full-defence" and who.defended
        who.spent += 0 if already_paid else self.rule.reactions[reaction]
        who.defended |= reaction == "full-defence"


class CountCounter(Counter):
    def __init__(self, rule):
        super().__init__(rule)
        self.count = self.arrivals = 0
        self.landing = False  # the clock has stopped for an action to land

    def time(self):
        return {"count": self.count}

    def start(self, surprised):
        self.phase = "turns"
        for who in self.combatants:
            who.next = self.rule.first(who) + (self.rule.surprise if who in surprised else 0)
        self.count = min(0, *(who.next for who in self.combatants))

    def join(self, who):
        who.lands = None
        self.move(who, self.count + max(0, self.rule.first(who)))

    def move(self, who, to):
        self.arrivals += 1
        who.next, who.arrival = to, self.arrivals

    def settle(self):
        waiting = [who for who in self.standing() if not who.held]
        if self.up or self.landing or not waiting or self.phase == "setup":
            return
        first = min(waiting, key=lambda who: (who.next, self.tie_break(who)))
        stops = [who for who in waiting if who.lands is not None and who.lands < who.next]
        lander = min(stops, key=lambda who: (who.lands, self.tie_break(who)), default=None)
        if lander and lander.lands <= first.next:
            self.count, self.landing, lander.lands = lander.lands, True, None
        else:
            self.count, self.begun, first.lands = first.next, [Turn(first)], None

    def land(self):
        self.landing = False

    def act(self, action):
        who = self.begun.pop().who
        start = self.count
        end = start + self.rule.length(who, action)
        lands = end if action in self.rule.lands_at_end else start
        self.turns.append({"who": who.name, "action": action, "start": start, "lands": lands, "end": end})
        who.lands = lands if lands > start else None
        self.move(who, end + self.rule.wait(who))

    def pass_(self):
        who = self.begun.pop().who
        self.move(who, self.count + max(1, self.rule.wait(who)))

    def react(self, who, reaction):
        self.move(who, who.next + self.rule.reactions[reaction])
