"""One simulated fight on the fight engine, with the dice that a kernel would have."""

import random
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any, TypeVar

import numpy as np

from whosup.engine import decide
from whosup.engine.board import Board, Env
from whosup.engine.events import Event
from whosup.engine.history import History
from whosup.engine.state import Choice, Slot, Stats, Turn
from whosup.engine.tokenize import Command
from whosup.formula.tree import mentions
from whosup.lab.scene.attacks import Attack
from whosup.lab.simulate import dice
from whosup.lab.simulate.fighters import Cast, Fighter

_T = TypeVar("_T")
_KEPT = 10_000


def name_of(fighter: Fighter) -> str:
    # In a list of the surprised, a comma would part one name in two.
    return fighter.name.replace(",", ";")


class AliasTables:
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
                np.array([(*row, n, 0) for n, row in enumerate(dice.alias_rows(weights))], dice.ROW),
            )
        known, rows = self._tables[key]
        outcome: _T = known[dice.pick_a(rows, bits)]
        return outcome


class Referee(ABC):
    """Each clock has a subclass, which takes its turns and answers its waits."""

    def __init__(self, cast: Cast, tables: AliasTables, seed: int, fight: int) -> None:
        self.cast, self._dice, self._key = cast, tables, dice.draw(seed, dice.FIGHT, fight)
        self.commands: list[Command] = []
        self.history = History(
            cast.rule, seed=int(self._key), events=[Event("rules", settings=dict(cast.rule.chosen))]
        )
        self._chance = random.Random(int(self._key))
        """For cards and tokens, which no kernel draws."""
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
        return self.board.slots[self._ids[who]]

    def _standing(self) -> list[int]:
        return [who for who, id in enumerate(self._ids) if self.board.fights(self.board.combatants[id])]

    def hp(self, who: int) -> int:
        return int(self.board.stat(self.board.combatants[self._ids[who]], "hp") or 0)

    def _env(self, who: int) -> Env:
        return self.board.env_of(self.board.combatants[self._ids[who]])

    def _foes(self, who: int) -> list[int]:
        side = self.cast.fighters[who].entrant.side
        return [other for other in self._standing() if self.cast.fighters[other].entrant.side != side]

    @property
    def sides_standing(self) -> list[str]:
        return list(dict.fromkeys(self.cast.fighters[who].entrant.side for who in self._standing()))

    def _do(self, verb: str, *words: str | int, stats: Stats | None = None) -> None:
        self.commands.append(command := Command.of(verb, words, stats))
        self.history.add(decide.decide(self.history, command))

    def _bits(self, purpose: int, counter: int) -> int:
        return int(dice.draw(self._key, purpose, counter))

    def play(self) -> "Referee":
        self._set_up()
        while not self._is_decided() and self._turns < self.cast.cap:
            now = self.history.state.now
            self.length = now.time
            if now.stop:
                self._land(self._ids.index(now.stop.slot))
                self._do("land")
            elif now.up:
                self._have_turn(self._ids.index(now.up.slot))
            else:
                self._answer_wait()
            self._give_owed_rolls()
        self._do("end")
        return self

    def _is_decided(self) -> bool:
        """Simultaneous turns all finish before a win is judged."""
        return len(self.sides_standing) < 2 and not any(slot.lingers for slot in self.board.slots.values())

    def _have_turn(self, who: int) -> None:
        if who in self._standing() or self._slot(who).lingers:
            self._take_turn(who)
        else:
            # The helpless do nothing, but their turns count towards the cap.
            self._turns += 1
            self._do("pass")

    def _allowed(self, who: int, choice: Choice) -> bool:
        return self.board.allows(self.board.combatants[self._ids[who]], choice)

    def _set_up(self) -> None:
        cast, order = self.cast, np.array(self.cast.lots, "u4")
        dice.shuffle(self._key, order, cast.fixed_lots)
        lots = {int(lead): place for place, lead in enumerate(order, 1)}
        for who, fighter in enumerate(cast.fighters):
            hp, most = self._dice.pick(("hp", who), fighter.healths, self._bits(dice.HP, who))
            # With real dice the engine asks for each roll, and so takes them in any order.
            stats = fighter.entrant.stats | {"hp": hp, "max_hp": most, "real": True}
            self._do("add", name_of(fighter), stats=stats | {"lot": lots[cast.leads[who]]})
            for own in {choice.name: choice for choice in fighter.entrant.actions if choice.name}.values():
                self._do("learn", name_of(fighter), own.name, own.action, stats=own.stats)
            self.start_hp.append(hp)
        self._ids = list(self.board.combatants)
        surprised = ",".join(name_of(fighter) for fighter in cast.fighters if fighter.entrant.surprised)
        bold = ",".join(name_of(fighter) for fighter in cast.fighters if fighter.entrant.opportunist)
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
        fighter, read = (
            self.cast.fighters[who],
            {n for r in self.cast.rule.rolls.values() for n in mentions(r.dice.tree)},
        )
        key = who, life, reads, self.hp(who), self.start_hp[who], *(env.get(name) for name in sorted(read))
        return self._dice.pick(key, lambda: fighter.rolls(env, *life, reads), bits)

    def _give_owed_rolls(self) -> None:
        cast, size = self.cast, len(self._ids)
        while (who := next((who for who in range(size) if self._slot(who).owed), None)) is not None:
            roll = cast.rule.rolls[self._slot(who).owed[0]]
            owner = size + cast.side_of(cast.fighters[who]) if roll.by_side else cast.leads[who]
            purpose, counter, reads = {
                "fight": (dice.FATE, owner, None),
                "round": (dice.FALL, 2 * size * self.history.state.now.time + owner, None),
                "action": (dice.FIRST, owner, self._first_wait_reads()),
            }[roll.each]
            totals = self._roll(
                who, self._env(who), (roll.each, roll.by_side), reads, self._bits(purpose, counter)
            )
            self._do("roll", name_of(cast.fighters[who]), cast.rule.dice_notation.show(totals[roll.name]))

    def _count_turn(self, who: int, extra: bool = False) -> None:
        self._turns += 1
        self.tallies[who].update(turns=1, extra_turns=extra)

    def _act(self, turn: Turn | None, choice: Choice) -> None:
        """End this turn, unless a trigger has ended it by putting its owner down."""
        if turn and (up := self.board.now.up) and up.id == turn.id:
            if self._allowed(self._ids.index(turn.slot), choice):
                self._do("act", choice.label, stats=None if choice.name else choice.stats)
            else:
                self._do("pass")

    @abstractmethod
    def _take_turn(self, who: int) -> None: ...

    def _answer_wait(self) -> None:
        """Nobody can act. That counts as a turn, so that such a fight still reaches the cap."""
        self._turns += 1
        self._do("go")

    def _first_wait_reads(self) -> frozenset[str] | None:
        """The rolls made for each action that the wait before a first turn uses."""
        return None

    def _land(self, who: int) -> None:
        for number, (choice, attack) in enumerate(self.cast.fighters[who].strikes[self._pending.pop(who)]):
            # A trigger can fell them between two attacks.
            if number and not (who in self._standing() or self._slot(who).lingers):
                return
            if not (self._foes(who) and self._allowed(who, choice)):
                return
            self._strike(who, choice, attack)

    def _strike(self, who: int, choice: Choice, attack: Attack) -> None:
        fighter, foes = self.cast.fighters[who], self._foes(who)
        picked = foes[dice.below(self._bits(dice.TARGET, self._blows), len(foes))]
        target = {"random": picked, "first": foes[0], "weakest": min(foes, key=self.hp)}[attack.target]
        own, theirs = fighter.falls.with_choice(self._env(who), choice), self._env(target)
        key = (
            attack,
            *(
                (theirs if "." in name else own)[name.removeprefix("target.")]
                for name in sorted(attack.reads)
            ),
        )
        dealt = self._dice.pick(
            key, lambda: attack.damage(own, theirs).items(), self._bits(dice.BLOW, self._blows)
        )
        self._blows += 1
        if dealt:
            self._do("damage", name_of(self.cast.fighters[target]), dealt)
        if (landing := self.board.clock.position(self.board, self._slot(target)).landing) and landing.spoiled:
            self._pending.pop(target, None)

    def fight_file(self, rule: str) -> str:
        """What was played, for the tracker to replay. `rule` is how the file should name its rule."""
        commands = Command.of("rules", [rule], self.cast.rule.changed), *self.commands
        return "".join(f"{command.line}\n" for command in commands)
