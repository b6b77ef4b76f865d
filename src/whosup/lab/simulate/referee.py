"""One simulated fight on the fight engine, with the dice that a kernel would have."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np

from whosup.fight import decide, scores
from whosup.fight.board import Board, Env
from whosup.fight.events import Event
from whosup.fight.history import History
from whosup.fight.state import Choice, Slot, Stats
from whosup.fight.words import command_line
from whosup.lab.falls import POINTS_LIMIT
from whosup.lab.simulate import luck
from whosup.lab.simulate.fighters import Cast, Fighter
from whosup.rules.fields import all_written

_T = TypeVar("_T")
_KEPT = 10_000


def _name(fighter: Fighter) -> str:
    # In a list of the surprised, a comma would part one name in two.
    return fighter.name.replace(",", ";")


class Dice:
    """The alias tables that a referee has needed, kept from fight to fight."""

    def __init__(self) -> None:
        self._tables: dict[Hashable, tuple[list[Any], Any]] = {}

    def pick(self, key: Hashable, weighted: Callable[[], Iterable[tuple[_T, int]]], bits: int) -> _T:
        if key not in self._tables:
            if len(self._tables) == _KEPT:
                self._tables.clear()
            outcomes, weights = zip(*weighted(), strict=True)
            self._tables[key] = (
                [*outcomes],
                np.array([(*row, n, 0) for n, row in enumerate(luck.alias_rows(weights))], luck.ROW),
            )
        known, rows = self._tables[key]
        outcome: _T = known[luck.pick_a(rows, bits)]
        return outcome


class Referee:
    def __init__(self, cast: Cast, dice: Dice, seed: int, fight: int) -> None:
        self.cast, self._dice, self._key = cast, dice, luck.draw(seed, luck.FIGHT, fight)
        self.commands: list[str] = []
        self.history = History(cast.rule, seed=0, events=[Event("rules", settings=dict(cast.rule.chosen))])
        self.start_hp: list[int] = []
        self.tallies = [Counter[str]() for _ in cast.fighters]
        self.length = self._turns = self._blows = 0
        self._ids: list[int] = []
        self._pending: dict[int, int] = {}
        """The step of the pattern that each one has yet to land."""

    @property
    def board(self) -> Board:
        return self.history.board

    def _slot(self, who: int) -> Slot:
        return self.history.state.slots[self._ids[who]]

    def _standing(self) -> list[int]:
        return [who for who, id in enumerate(self._ids) if not self.history.state.combatants[id].down]

    def hp(self, who: int) -> int:
        return int(self.history.state.combatants[self._ids[who]].stats["hp"] or 0)

    def _env(self, who: int) -> Env:
        return self.cast.rule.env(self.history.state.combatants[self._ids[who]].stats)

    def _foes(self, who: int) -> list[int]:
        side = self.cast.fighters[who].entrant.side
        return [other for other in self._standing() if self.cast.fighters[other].entrant.side != side]

    @property
    def sides_standing(self) -> list[str]:
        return list(dict.fromkeys(self.cast.fighters[who].entrant.side for who in self._standing()))

    def _do(self, verb: str, *words: str | int, stats: Stats | None = None) -> None:
        self.commands.append(line := command_line(verb, map(str, words), all_written(stats or {})))
        if command := decide.read(line):
            self.history.add(decide.decide(self.history, command, line))

    def _bits(self, purpose: int, counter: int) -> int:
        return int(luck.draw(self._key, purpose, counter))

    def play(self) -> "Referee":
        self._set_up()
        while len(self.sides_standing) > 1 and self._turns < self.cast.cap:
            now = self.history.state.now
            self.length = now.count if self.cast.rule.on_count else now.round
            if now.phase == "declare":
                self._declare()
            elif now.phase == "bids":
                self._bid()
            elif now.stop:
                self._land(self._ids.index(now.stop.slot))
                self._do("land")
            elif now.up:
                (self._turn_on_count if self.cast.rule.on_count else self._turn_in_round)(
                    self._ids.index(now.up.slot)
                )
            else:
                self._turns += 1
                self._do("go")
            self._give_owed_rolls()
        self._do("end")
        return self

    def _set_up(self) -> None:
        cast, order = self.cast, np.array(self.cast.lots, "u4")
        luck.shuffle(self._key, order, cast.fixed_lots)
        lots = {int(lead): place for place, lead in enumerate(order, 1)}
        for who, fighter in enumerate(cast.fighters):
            hp, most = self._dice.pick(("hp", who), fighter.healths, self._bits(luck.HP, who))
            # With real dice the engine asks for each roll, and so takes them in any order.
            stats = fighter.entrant.stats | {"hp": hp, "max_hp": most, "real": True}
            self._do("add", _name(fighter), stats=stats | {"lot": lots[cast.leads[who]]})
            for own in {choice.name: choice for choice in fighter.entrant.actions if choice.name}.values():
                self._do("learn", _name(fighter), own.name, own.action, stats=own.stats)
            self.start_hp.append(hp)
        self._ids = list(self.history.state.combatants)
        surprised = ",".join(_name(fighter) for fighter in cast.fighters if fighter.entrant.surprised)
        bold = ",".join(_name(fighter) for fighter in cast.fighters if fighter.entrant.opportunist)
        options: Stats = {
            "surprised": surprised,
            "surprise": cast.lineup.surprise or None,
            "opportunists": bold or None,
        }
        self._do("start", stats=options if surprised else None)
        self._give_owed_rolls()

    def _roll(
        self, who: int, env: Env, life: tuple[str, bool], reads: frozenset[str] | None, bits: int
    ) -> dict[str, int]:
        fighter, dice = (
            self.cast.fighters[who],
            {name for r in self.cast.rule.rolls.values() for name in r.dice.reads},
        )
        key = who, life, reads, self.hp(who), self.start_hp[who], *(env[name] for name in sorted(dice))
        return self._dice.pick(key, lambda: fighter.rolls(env, *life, reads), bits)

    def _give_owed_rolls(self) -> None:
        cast, size = self.cast, len(self._ids)
        while (who := next((who for who in self._standing() if self._slot(who).owed), None)) is not None:
            roll = cast.rule.rolls[self._slot(who).owed[0]]
            owner = size + cast.side_of(cast.fighters[who]) if roll.by_side else cast.leads[who]
            purpose, counter, reads = {
                "fight": (luck.FATE, owner, None),
                "round": (luck.FALL, 2 * size * self.history.state.now.round + owner, None),
                "action": (luck.FIRST, owner, cast.rule.count.first.reads if cast.rule.on_count else None),
            }[roll.each]
            totals = self._roll(
                who, self._env(who), (roll.each, roll.by_side), reads, self._bits(purpose, counter)
            )
            self._do("roll", _name(cast.fighters[who]), totals[roll.name])

    def _count_turn(self, who: int, extra: bool = False) -> None:
        self._turns += 1
        self.tallies[who].update(turns=1, extra_turns=extra)

    def _act(self, choice: Choice) -> None:
        self._do("act", choice.label, stats=None if choice.name else choice.stats)

    def _turn_on_count(self, who: int) -> None:
        if who in self._pending:
            return self._land(who)
        fighter = self.cast.fighters[who]
        step = self.tallies[who]["turns"] % len(fighter.pattern)
        choice = fighter.pattern[step]
        action, env = self.cast.rule.actions[choice.action], fighter.falls.with_choice(self._env(who), choice)
        counter = self.tallies[who]["turns"] * len(self._ids) + self.cast.leads[who]
        totals = self._roll(who, env, ("action", False), action.reads, self._bits(luck.FALL, counter))
        self._count_turn(who)
        self._pending[who] = step
        if action.timing(self.board.env(self._slot(who)) | env | totals).lands == 0:
            self._land(who)
        self._act(choice)
        if owed := self._slot(who).owed:
            self._do("roll", _name(fighter), *(totals[name] for name in owed))
        return None

    def _turn_in_round(self, who: int) -> None:
        slot, fighter = self._slot(who), self.cast.fighters[who]
        step = (slot.taken - 1) % len(fighter.pattern)
        self._count_turn(who, extra=slot.taken > 1)
        if not (slot.spoiled and slot.taken == 1):
            self._pending[who] = step
            self._land(who)
        self._act(fighter.pattern[step])

    def _land(self, who: int) -> None:
        fighter, step, foes = self.cast.fighters[who], self._pending.pop(who), self._foes(who)
        attack = fighter.attacks[step]
        picked = foes[luck.below(self._bits(luck.TARGET, self._blows), len(foes))]
        target = {"random": picked, "first": foes[0], "weakest": min(foes, key=self.hp)}[attack.target]
        own, theirs = fighter.falls.with_choice(self._env(who), fighter.pattern[step]), self._env(target)
        key = (
            attack,
            *(
                (theirs if "." in name else own)[name.removeprefix("target.")]
                for name in sorted(attack.reads)
            ),
        )
        dealt = self._dice.pick(
            key, lambda: attack.damage(own, theirs).items(), self._bits(luck.BLOW, self._blows)
        )
        self._blows += 1
        if dealt:
            self._do("damage", _name(self.cast.fighters[target]), dealt)
        if (landing := self._slot(target).landing) and landing.spoiled:
            self._pending.pop(target, None)

    def _declare(self) -> None:
        for fighter in (self.cast.fighters[who] for who in self._standing()):
            choices = fighter.falls.declared
            stats = None if choices[0].name else choices[0].stats
            self._do("declare", _name(fighter), ",".join(choice.label for choice in choices), stats=stats)
        self._do("go")

    def _bid(self) -> None:
        before = {who: self.hp(who) for who in self._standing()}
        for who, points in [(who, self._offer(who)) for who in before]:
            if points:
                self._do("bid", _name(self.cast.fighters[who]), points)
        self._do("go")
        for who, hp in before.items():
            self.tallies[who]["lost_to_bids"] += hp - self.hp(who)

    def _offer(self, who: int) -> int:
        board, tactic, slot = self.board, self.cast.fighters[who].tactic, self._slot(who)
        if tactic.aim == "never" or board.rule.bids is None:
            return 0
        falls, env = self.cast.fighters[who].falls, scores.score_env(board, slot)
        rivals = [due for foe in self._foes(who) if (due := self._slot(foe).due)]
        for points in range(min(POINTS_LIMIT, board.may_bid(slot)) + 1):
            if self.hp(who) - board.rule.bids.cost(self._env(who), points) < tactic.floor(self.start_hp[who]):
                break
            score = (slot.score or 0) - board.rule.rounds.sign * points
            if (turn := next(scores.coming(board, slot, env, score), None)) is None:
                continue
            if tactic.aim == "first":
                reached = all(turn.rank < due for due in rivals)
            else:
                # The engine would foresee the default action's cost, and theirs may differ.
                cost = board.rule.actions[falls.entrant.actions[0].action].cost
                spent = max(0, cost(falls.with_choice(self._env(who), falls.entrant.actions[0])))
                reached = turn.kind != "surprise" and board.rule.rounds.turn(env, score, 1, spent) is not None
            if reached:
                return points
        return 0

    def fight_file(self, rule: str) -> str:
        """What was played, for the tracker to replay. `rule` is how the file should name its rule."""
        return "\n".join([command_line("rules", [rule], self.cast.rule.changed), *self.commands, ""])
