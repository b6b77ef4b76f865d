"""Random fights under each game's rule, against a plain model that shares nothing with the engine.

A model invents a fight and writes down what should be seen at each step; the program then plays it.
Models keep to what the rule settles. Sides are `party` and `foes` unless a model says otherwise.
"""

from collections import Counter, defaultdict
from pathlib import Path
from random import Random

import pytest
from playing import play, refusal

from whosup import Fight

EXAMPLES = Path(__file__).parents[2] / "examples"
SEEDS, TURNS = range(15), 30


class Script:
    """A fight to be played: its commands, and what is expected between them."""

    def __init__(self, seed):
        self.dice = Random(seed)
        self.setup, self.steps = [], []
        self.queues = defaultdict(list)  # by command, as "deal P1"; all are given before the start
        self.side, self.hp = {}, {}  # in the order added
        self.round = self.turns = 0

    def rules(self, text):
        self.setup.append(f"rules {text} ties=added")

    def chance(self, chance):
        return self.dice.random() < chance

    def sides(self):
        """A side for each of two or three in the party and two or three foes, in any order."""
        sides = ["party"] * self.dice.randint(2, 3) + ["foes"] * self.dice.randint(2, 3)
        return self.dice.sample(sides, len(sides))

    def add(self, side, **stats):
        name = f"{side[0].upper()}{len(self.side) + 1}"
        self.side[name], self.hp[name] = side, self.dice.randint(4, 12)
        words = " ".join(f"{stat}={value}" for stat, value in {"hp": self.hp[name], **stats}.items())
        command = f"add {name} side={side} {words}"
        if self.round:
            self.do(command)
        else:
            self.setup.append(command)
        return name

    def rounds(self):
        while self.turns < TURNS:
            self.round += 1
            yield self.round

    def standing(self, side=None):
        return [name for name, hp in self.hp.items() if hp > 0 and side in (None, self.side[name])]

    def do(self, command):
        self.steps.append(("do", command))

    def refused(self, command):
        self.steps.append(("refused", command))

    def up(self, name):
        self.steps.append(("summary", {"up": name, "round": self.round}))

    def act(self, name, command="act", **turn):
        self.up(name)
        self.do(command)
        self.steps.append(("turn", {"who": name, "round": self.round, **turn}))
        self.turns += 1

    def pick(self, choices):
        name = self.dice.choice(choices)
        if len(choices) > 1:
            self.steps.append(("summary", {"up": None, "phase": "pick", "choices": list(choices)}))
            if self.chance(0.1):
                self.refused("act")
            if self.chance(0.2):
                self.do(f"pick {self.dice.choice(choices)}")  # a choice that is then changed
            self.do(f"pick {name}")
        self.up(name)
        return name

    def damage(self, name, amount):
        self.do(f"damage {name} {amount}")
        self.hp[name] -= amount

    def mishap(self, up, *, spare=(), removals=True):
        """Now and then, someone other than `up` is hurt or removed. A side's last is left alone."""
        names = [name for name in self.standing() if name != up and name not in spare]
        names = [name for name in names if len(self.standing(self.side[name])) > 1]
        if names and self.chance(0.2):
            name = self.dice.choice(names)
            if removals and self.chance(0.15):
                self.do(f"remove {name}")
                self.hp[name] = 0
            else:
                self.damage(name, self.dice.randint(1, 8))


RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"]
DECK = [rank + suit for rank in RANKS for suit in "CDHS"] + ["red-joker", "black-joker"]  # worst first
LOW, JOKERS = DECK[:16], DECK[-2:]
EDGES = [
    {},
    {"quick": "yes"},
    {"level_headed": 1},
    {"level_headed": 2},
    {"level_headed": 1, "quick": "yes"},
    {"hesitant": "yes"},
]


def savage_worlds(s):
    s.rules("savage-worlds")
    edges = {}
    for side in s.sides():
        edge = s.dice.choice(EDGES)
        edges[s.add(side, **edge)] = edge
    deck, out, holding = [], [], {}

    def draw(name):
        if out and s.chance(0.1):
            s.queues[f"deal {name}"].append(s.dice.choice(out))  # still out, so it is dropped
        s.queues[f"deal {name}"].append(deck[-1])
        return deck.pop()

    def deal(name):
        edge = edges[name]
        hand = [draw(name) for _ in range(1 + edge.get("level_headed", 0) + ("hesitant" in edge))]
        keep = min if "hesitant" in edge and not set(hand) & set(JOKERS) else max
        card = keep(hand, key=DECK.index)
        while "quick" in edge and card in LOW:
            card = draw(name)
        return card

    for _ in s.rounds():
        if not set(JOKERS) <= set(deck):
            deck[:] = [card for card in s.dice.sample(DECK, 54) if card not in holding.values()]
            out.clear()
        # One Joker goes to the bottom, so that no hand has both. The other comes before the deck runs out.
        bottom, other = s.dice.sample(JOKERS, 2)
        deck.insert(0, deck.pop(deck.index(bottom)))
        if len(deck) < 36:
            deck.append(deck.pop(deck.index(other)))
        before = list(deck)
        cards = {name: deal(name) for name in s.standing() if name not in holding}
        out += [card for card in before if card not in deck]
        for name in sorted(cards, key=lambda name: -DECK.index(cards[name])):
            if name not in s.standing():
                continue
            s.up(name)
            if holding and s.chance(0.2):
                holder, _ = holding.popitem()
                s.do(f"resume {holder}")
                s.act(holder)
            s.mishap(name, spare=holding)
            if not holding and cards[name] not in JOKERS and s.chance(0.15):
                s.do("hold")
                holding[name] = cards[name]
                out.remove(cards[name])
            else:
                s.act(name, card=cards[name])


def dragonbane(s):
    s.rules("dragonbane")
    ferocity = {}
    for side in s.sides():
        cards = s.dice.choice([1, 1, 2]) if side == "foes" else 1
        ferocity[s.add(side, ferocity=cards)] = cards
    for _ in s.rounds():
        holders = [name for name in s.standing() for _ in range(ferocity[name])]
        cards = dict(zip(s.dice.sample(range(1, 11), len(holders)), holders, strict=True))
        for card, name in cards.items():
            s.queues[f"deal {name}"].append(card)
        closed = set()  # those who have acted or begun a swap
        while cards := {card: cards[card] for card in sorted(cards) if cards[card] in s.standing()}:
            card, name = next(iter(cards.items()))
            other = s.dice.choice([other for other in s.standing() if other != name])
            theirs = [card for card in cards if cards[card] == other]
            s.up(name)
            if s.chance(0.3) and name not in closed and ferocity[name] == 1:
                if other in closed:
                    s.refused(f"swap {name} {other}")
                elif theirs and ferocity[other] == 1:
                    s.do(f"swap {name} {other}")
                    cards[card], cards[theirs[0]] = other, name
                    closed.add(name)
                    continue
            if s.chance(0.2):
                reaction = f"react {other} {s.dice.choice(['parry', 'dodge'])}"
                if theirs:
                    s.do(reaction)
                    del cards[theirs[0]]
                else:
                    s.refused(reaction)
            s.mishap(name)
            s.act(name, score=card, card=str(card))
            closed.add(cards.pop(card))


def troika(s):
    s.rules("troika")
    tokens = {}
    for side in [*s.sides(), "beasts"]:
        count = s.dice.randint(1, 4)
        name = s.add(side, tokens=count)
        tokens[name] = [name if side == "party" else side] * count
    for _ in s.rounds():
        bag = ["end", *(token for name in s.standing() for token in tokens[name])]
        while True:
            token = bag.pop(s.dice.randrange(len(bag)))
            s.queues["draw"].append(token)
            if token == "end":
                break
            if choices := [name for name in s.standing() if token in tokens[name]]:
                name = s.pick(choices)
                s.mishap(name, removals=False)
                if s.chance(0.15):
                    s.do("hold")
                    bag.append(token)
                else:
                    s.act(name)


def popcorn(s):
    s.rules("popcorn")
    for side in s.sides():
        s.add(side)
    for _ in s.rounds():
        acted = set()
        while choices := [name for name in s.standing() if name not in acted]:
            name = s.pick(choices)
            s.mishap(name)
            if s.chance(0.05):
                s.add("foes")
            s.act(name)
            acted.add(name)


def lancer(s):
    same = s.chance(0.3)
    s.rules("lancer opens=same" if same else "lancer")
    activations, other = {}, {"party": "foes", "foes": "party"}

    def add(side):
        count = s.dice.choice([1, 1, 1, 2, 3])
        activations[s.add(side, activations=count)] = count

    def ready(side):
        return [name for name in s.standing(side) if used[name] < activations[name]]

    for side in s.sides():
        add(side)
    due = "party"
    for _ in s.rounds():
        used = Counter()
        due = "party" if same else due
        while choices := ready(due) or ready(other[due]):
            name = s.pick(choices)
            s.mishap(name)
            if s.chance(0.05):
                add("foes")
            s.act(name)
            used[name] += 1
            due = other[s.side[name]]


FACES = {
    "boost": "- - s sa aa a",
    "ability": "- s s ss a a sa aa",
    "proficiency": "- s s ss ss a sa sa sa aa aa s",
}


def genesys(s):
    s.rules("genesys")
    slots = []
    for side in s.sides():
        pool = {die: s.dice.randint(1 if die == "ability" else 0, 2) for die in FACES}
        shown = "".join(s.dice.choice(FACES[die].split()) for die in pool for _ in range(pool[die]))
        successes, advantages = shown.count("s"), shown.count("a")
        s.queues[f"roll {s.add(side, **pool)}"].append(f"{successes}s{advantages}a")
        slots.append((successes, advantages, side == "party", side))
    for _ in s.rounds():
        acted = set()
        for *_, side in sorted(slots, reverse=True):
            if choices := [name for name in s.standing(side) if name not in acted]:
                name = s.pick(choices)
                s.mishap(name)
                s.act(name)
                acted.add(name)


STEPS = {"other": "move", "shoot": "missiles", "cast": "spells", "melee": "melee"}


def bx(s):
    s.rules("bx")
    slow_side, slow = s.dice.choice(["party", "foes"]), []
    for side in sorted(s.sides(), reverse=True):
        if side == slow_side and s.chance(0.4):
            slow.append(s.add(side, slow="yes"))
        else:
            s.add(side)
    declared = dict.fromkeys(s.side, "melee")
    for _ in s.rounds():
        rolls = {side: s.dice.randint(1, 6) for side in ("party", "foes")}
        for side, roll in rolls.items():
            s.queues[f"roll {side}"].append(roll)
        tied = rolls["party"] == rolls["foes"]
        s.steps.append(("summary", {"up": None, "phase": "declare", "round": s.round}))
        for name in s.standing():
            # Tied sides share one step here, so that only the order added ranks them.
            if name not in slow and (tied or s.chance(0.6)):
                declared[name] = "melee" if tied else s.dice.choice(list(STEPS))
                s.do(f"declare {name} {declared[name]}")
        s.do("go")
        ranks = {
            name: (name in slow, -rolls[s.side[name]], list(STEPS).index(declared[name]))
            for name in s.standing()
        }
        for name in sorted(ranks, key=ranks.get):
            if tied or name in s.standing():
                s.mishap(name, spare=s.standing(s.side[name]) + (slow if tied else []), removals=False)
                s.act(name, action=declared[name], step="slow" if name in slow else STEPS[declared[name]])


def pf2e(s):
    s.rules("pf2e")
    ranks = {}
    for side in s.sides():
        perception, roll = s.dice.randint(0, 3), s.dice.randint(8, 12)  # close, to make ties
        name = s.add(side, perception=perception)
        s.queues[f"roll {name}"].append(roll)
        ranks[name] = (-roll - perception, side == "party")
    order = sorted(ranks, key=ranks.get)

    def move(name, before):
        order.remove(name)
        order.insert(order.index(before), name)

    delaying = []
    for _ in s.rounds():
        done, lapsing, delaying = set(), delaying, []  # a Delay that outlasts its round is left to lapse
        while waiting := [name for name in order if name not in done]:
            name = waiting[0]
            s.up(name)
            if delaying and s.chance(0.5):
                move(delaying[-1], before=name)
                name = delaying.pop()
                s.do(f"resume {name}")
            elif s.hp[name] > 0 and s.chance(0.15):
                s.do("hold")
                delaying.append(name)
                done.add(name)
                continue
            stood = s.standing()
            s.mishap(name, spare=[*delaying, *lapsing, waiting[0]], removals=False)
            for fallen in set(stood) - set(s.standing()):
                if s.side[fallen] == "party":
                    move(fallen, before=name)
                    done.add(fallen)
                else:
                    order.remove(fallen)
            s.act(name)
            done.add(name)


def exalted3(s):
    s.rules("exalted3")
    scores, crashed = {}, Counter()  # turns in a row begun in a crash
    for side in s.sides():
        join = s.dice.randint(3, 9)
        successes = sum((die >= 7) + (die == 10) for die in s.dice.choices(range(1, 11), k=join))
        name = s.add(side, join=join)
        s.queues[f"roll {name}"].append(successes)
        scores[name] = successes + 3
    for _ in s.rounds():
        acted = set()
        while waiting := [name for name in s.standing() if name not in acted]:
            name = max(waiting, key=scores.get)
            if name != max(waiting, key=lambda name: 3 if crashed[name] == 3 else scores[name]):
                return  # the rule does not say whether the score of 3 already counts for the order
            turn = {"score": scores[name]}
            if crashed[name] == 3:
                scores[name], turn = 3, {}
            crashed[name] = crashed[name] + 1 if scores[name] <= 0 else 0
            # Those on their way out of a crash are left alone.
            targets = [other for other in s.standing() if s.side[other] != s.side[name]]
            targets = [other for other in targets if crashed[other] < (3 if scores[other] <= 0 else 1)]
            action = s.dice.choice(["withering", "withering", "decisive", "other"])
            s.up(name)
            if action == "withering" and targets and crashed[name] < 3:
                target, amount = s.dice.choice(targets), s.dice.randint(1, 5)
                s.do(f"damage {target} {amount} track=initiative")
                scores[name] += amount + 1 + (5 if 0 < scores[target] <= amount else 0)
                scores[target] -= amount
            elif action == "decisive" and scores[name] > 0:
                s.mishap(name)
                scores[name] = 3
            else:
                action = "other"
            s.act(name, f"act {action}", **turn)
            acted.add(name)


def gurps(s):
    s.rules("gurps")
    ranks, dead_at = {}, {}

    def add(side):
        speed, dx = s.dice.choice([5, 5.25, 5.5, 5.75, 6]), s.dice.randint(10, 12)
        name = s.add(side, speed=speed, dx=dx)
        ranks[name], dead_at[name] = (speed, dx, -len(ranks)), -5 * s.hp[name]

    def alive():
        return [name for name in ranks if s.hp[name] > dead_at[name]]

    for side in s.sides():
        add(side)
    for _ in s.rounds():
        waiting = alive()
        while waiting:
            name = max(waiting, key=ranks.get)
            if len(alive()) > 2 and s.chance(0.3):
                target = s.dice.choice([other for other in alive() if other != name])
                fatal = s.hp[target] - dead_at[target]
                s.damage(target, s.dice.choice([1, 5, 12, max(1, fatal - 1), fatal]))
                if target in alive():
                    s.steps.append(("combatant", (target, {"hp": s.hp[target]})))
            if s.chance(0.05):
                add("foes")
            s.act(name, score=ranks[name][0])
            waiting = [other for other in alive() if ranks[other] < ranks[name]]


def check(fight, kind, wanted):
    """Asserts that a part of the summary has what is wanted, and perhaps more."""
    got = fight.summary()
    if kind == "turn":
        got = got["turns"][-1]
    elif kind == "combatant":
        got, wanted = got["combatants"][wanted[0]], wanted[1]
    assert {key: got.get(key) for key in wanted} == wanted


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(
    "model", [savage_worlds, dragonbane, troika, popcorn, lancer, genesys, bx, pf2e, exalted3, gurps]
)
def test_rule_agrees_with_its_model(model, seed):
    script = Script(seed)
    model(script)
    queues = [" ".join(map(str, [command, *queue])) for command, queue in script.queues.items()]
    opening = "\n".join([*script.setup, *queues, "start"])
    with Fight(seed=seed) as fight:
        for kind, step in [("do", opening), *script.steps]:
            if kind == "do":
                print(step)  # a failure's output is a fight file that leads up to it
                play(step, fight)
            elif kind == "refused":
                print(f"# to be refused: {step}")
                refusal(fight, step)
            else:
                check(fight, kind, step)


@pytest.mark.parametrize(
    ("rule", "word"),
    [
        ("savage-worlds", "benn"),
        ("bx", "spoiled"),
        ("bx", "morale"),
        ("pf2e", "recovery"),
        ("gurps", "consciousness"),
    ],
)
def test_example_logs_what_the_order_cannot_show(rule, word):
    with Fight(seed=0) as fight:
        fight.play_file(EXAMPLES / f"{rule}.fight")
        assert word in "\n".join(fight.log()).lower()
