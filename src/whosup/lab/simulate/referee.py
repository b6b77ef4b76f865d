"""One simulated fight on the fight engine, with the dice that the kernel would have."""

from abc import ABC, abstractmethod
from collections import Counter
from dataclasses import replace
from typing import TypeVar

from whosup.engine import flow, rolls
from whosup.engine.board import Board, Env
from whosup.engine.clocks.bidding import may_bid
from whosup.engine.commands import VERBS
from whosup.engine.draft import Draft, Happening
from whosup.engine.events import Event
from whosup.engine.history import History
from whosup.engine.records import Records
from whosup.engine.state import Choice, Combatant, Slot, Stats, Turn
from whosup.engine.tokenize import Command
from whosup.errors import Refused
from whosup.formula import dice, tree
from whosup.formula.die import Die
from whosup.formula.link import Formula, Vocabulary
from whosup.lab.odds.outcomes import POINTS_LIMIT
from whosup.lab.scene.attacks import Attack
from whosup.lab.simulate.dice import FightDice
from whosup.lab.simulate.fighters import DRAWN_LOTS, Cast, Fighter
from whosup.rules.rule import Bids, Roll
from whosup.text import name_key

_T = TypeVar("_T")
_OF_THE_CLOCK = ("round starts", "round ends", "turn starts", "turn ends", "acts", "draws")


def name_of(fighter: Fighter) -> str:
    # In a list of the surprised, a comma would part one name in two.
    return fighter.name.replace(",", ";")


def _thrown(formula: Formula, env: Env, die: Die) -> int:
    try:
        return dice.throw(formula.tree, env, die).value(env)
    except Refused as error:
        raise formula.fault(error, env) from None


class _RefereedDraft(Draft):
    """One command can run on through several rounds, so the referee has to watch from inside it."""

    referee: "Referee"

    def happen(self, happening: Happening) -> None:
        if happening.when not in _OF_THE_CLOCK or self.referee.clock_moves(self, happening):
            super().happen(happening)

    def put(self, records: Records[_T], id: int, record: _T) -> _T:
        # This change may wipe out the only sign that their action was spoiled.
        if records.per_slot and id in self.slots:
            self.referee.count_spoiled(self, id)
        return super().put(records, id, record)

    def die(self, owner: str, purpose: str) -> Die:
        return self.referee.die(self, owner, purpose)


class Referee(ABC):
    """Each clock has a subclass, which takes its turns and answers its waits."""

    def __init__(self, cast: Cast, seed: int, fight: int, real: bool) -> None:
        """With `real` dice the engine asks for every roll, and so a fight file can hold them."""
        self.cast, self.dice, self.real = cast, FightDice(seed, fight), real
        self.commands: list[Command] = []
        self.history = History(cast.rule, 0, [Event("rules", settings=dict(cast.rule.chosen))])
        self.start_hp: list[int] = []
        self.tallies = [Counter[str]() for _ in cast.fighters]
        self.counts = Counter[str]()
        """What the table would have had to do, such as rolls."""
        self.length = self._turns = self._turns_by_last_round = self._blows = 0
        self.is_over = False
        self._ids: list[int] = []
        self._thrown_by = Counter[tuple[str, str]]()
        self._can_spoil = any(action.spoils for action in cast.rule.actions.values())

    @property
    def board(self) -> Board:
        return self.history.board

    def _slot(self, who: int) -> Slot:
        return self.board.slots[self._ids[who]]

    def _combatant(self, who: int) -> Combatant:
        return self.board.combatants[self._ids[who]]

    def _name(self, who: int) -> str:
        return name_of(self.cast.fighters[who])

    def standing(self) -> list[int]:
        return [who for who in range(len(self._ids)) if self.board.fights(self._combatant(who))]

    def hp(self, who: int) -> int:
        return int(self.board.stat(self._combatant(who), "hp") or 0)

    def _foes(self, who: int) -> list[int]:
        side = self.cast.fighters[who].entrant.side
        return [other for other in self.standing() if self.cast.fighters[other].entrant.side != side]

    @property
    def sides_standing(self) -> list[str]:
        return list(dict.fromkeys(self.cast.fighters[who].entrant.side for who in self.standing()))

    # Giving commands, and watching what they do

    def _do(self, verb: str, *words: str | int, stats: Stats | None = None) -> None:
        self.commands.append(command := Command.of(verb, words, stats))
        draft = _RefereedDraft(self.history.rule, self.history.state, 0)
        draft.referee, run = self, VERBS[verb].run
        assert run is not None
        run(draft, replace(command, options=dict(command.options)))
        self._amend(draft, command)
        flow.settle(draft)
        self.history.add(draft.event(command.line))
        self._watch(draft)

    def _amend(self, draft: Draft, command: Command) -> None:
        """Change what a command did, before the clock moves on."""
        return

    def count_spoiled(self, board: Board, id: int) -> None:
        if self._can_spoil and board.now.running and not self.is_over:
            own, is_spoiled = (
                self.tallies[self._ids.index(id)],
                board.clock.position(board, board.slots[id]).spoiled,
            )
            own["spoiled"] += is_spoiled and not own["is_spoiled"]
            own["is_spoiled"] = is_spoiled

    def _watch(self, board: Board) -> None:
        """Judge the fight, once its simultaneous turns have all finished."""
        if self.is_over or not board.now.running:
            return
        for id in self._ids:
            self.count_spoiled(board, id)
        sides = {board.stat(each, "side") for each in board.combatants.values() if board.fights(each)}
        decided = len(sides) < 2 and not any(slot.lingers for slot in board.slots.values())
        self.is_over = decided or self._turns >= self.cast.cap

    def clock_moves(self, draft: Draft, happening: Happening) -> bool:
        """Returns False once the fight is over, so that no trigger changes its result."""
        self._watch(draft)
        if not self.is_over:
            self.length = draft.now.time
            if happening.when == "round ends":
                # A round without a turn counts as one, so that such a fight still reaches the cap.
                self._turns += self._turns == self._turns_by_last_round
                self._turns_by_last_round = self._turns
                self._watch(draft)
        return not self.is_over

    def die(self, draft: Draft, owner: str, purpose: str) -> Die:
        """The dice that the engine rolls for itself: the rule's rolls, and those in its triggers."""
        roll, fighters = self.cast.rule.rolls.get(purpose), self.cast.fighters
        owners = [
            f"side {name_key(f.entrant.side)}" if roll and roll.by_side else name_of(f) for f in fighters
        ]
        who = [*owners, owner].index(owner)
        if roll:
            self.counts["rolls"] += roll.each == "action" or not self.is_over
            return self._die_for(who, roll, draft.now.time)
        self._thrown_by[owner, purpose] += 1
        return self.dice.die(purpose, self._thrown_by[owner, purpose] - 1, who)

    def _die_for(self, who: int, roll: Roll, time: int) -> Die:
        cast = self.cast
        owner = len(cast.fighters) + cast.side_of(cast.fighters[who]) if roll.by_side else cast.leads[who]
        return self.dice.die(
            roll.name, {"round": time, "action": self._turns_of(who)}.get(roll.each, 0), owner
        )

    def _turns_of(self, who: int) -> int:
        return self.tallies[who]["turns"] + self.tallies[who]["idle_turns"]

    # Playing

    def play(self) -> None:
        self._set_up()
        while not self.is_over:
            now = self.history.state.now
            if not self._give_what_is_owed():
                if now.up:
                    self._have_turn(self._ids.index(now.up.slot), now.up)
                else:
                    self._go_on()
        self._do("end")

    def _set_up(self) -> None:
        cast = self.cast
        for who, fighter in enumerate(cast.fighters):
            member, total = fighter.entrant.members[0], None
            if text := member.rolled_from.get("hp"):
                total = _thrown(Formula("hp", Vocabulary().link(text)), {}, self.dice.die("hp", 0, who))
            hp, most = fighter.health(total if total is None else max(1, min(tree.BIGGEST, total)))
            lot = cast.lots[who] or len(cast.lots) + self.dice.die("lot", 0, cast.leads[who])(DRAWN_LOTS)
            self._do(
                "add",
                self._name(who),
                stats=member.given | {"hp": hp, "max_hp": most, "real": self.real, "lot": lot},
            )
            for own in {choice.name: choice for choice in fighter.entrant.actions if choice.name}.values():
                self._do("learn", self._name(who), own.name, own.action, stats=own.stats)
            if member.temp_hp:
                self._do("temp", self._name(who), member.temp_hp)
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

    def _roll(self, who: int, roll: Roll, stats: Stats | None = None) -> int:
        picked = rolls.pool(self.board, self._slot(who), roll, stats)
        return dice.throw(picked, {}, self._die_for(who, roll, self.board.now.time)).value({})

    def _give_what_is_owed(self) -> bool:
        """Returns whether anything was. All is rolled first, since giving one roll can start a turn."""
        rule, time = self.cast.rule, self.board.now.time
        owed = [(who, rule.rolls[name]) for who in range(len(self._ids)) for name in self._slot(who).owed]
        totals = [self._roll(who, roll) for who, roll in owed]
        for (who, roll), total in zip(owed, totals, strict=True):
            is_stale = self.is_over or (roll.each == "round" and self.board.now.time != time)
            if self._slot(who).owed[:1] == (roll.name,) and not is_stale:
                self._do("roll", self._name(who), rule.dice_notation.show(total))
        return bool(owed)

    def _can_strike(self, who: int) -> bool:
        return self.board.fights(self._combatant(who)) or self._slot(who).lingers is not None

    def _is_up(self, turn: Turn) -> bool:
        """A trigger may have ended the turn, by putting its owner down."""
        return (up := self.board.now.up) is not None and up.id == turn.id

    def _count_turn(self, who: int) -> bool:
        """Returns False for the helpless, who do nothing, though their turns count towards the cap."""
        self._turns += 1
        own = self.tallies[who]
        if not self._can_strike(who):
            own["idle_turns"] += 1
            return False
        self.counts["played"] += 1
        if own["turns"]:
            wait = self.counts["played"] - own["last_turn"] - 1
            own["longest_wait"] = max(own["longest_wait"], wait)
            own["twice_running"] += wait == 0
        own["turns"], own["last_turn"] = own["turns"] + 1, self.counts["played"]
        return True

    def _allowed(self, who: int, choice: Choice) -> bool:
        return self.board.allows(self._combatant(who), choice)

    def _act(self, choice: Choice) -> None:
        self._do("act", choice.label, stats=None if choice.name else choice.stats)

    @abstractmethod
    def _have_turn(self, who: int, turn: Turn) -> None: ...

    @abstractmethod
    def _go_on(self) -> None:
        """Nobody is up, and no roll is owed."""

    def _land(self, who: int, step: int) -> None:
        """Make the attacks of one step of their pattern."""
        turn = self.board.now.up
        for choice, attack in self.cast.fighters[who].strikes[step]:
            if turn and not self._is_up(turn):
                return
            if self._can_strike(who) and self._foes(who) and self._allowed(who, choice):
                self._strike(who, choice, attack)

    def _strike(self, who: int, choice: Choice, attack: Attack) -> None:
        foes, blow, self._blows = self._foes(who), self._blows, self._blows + 1
        picked = foes[self.dice.die("target", blow)(len(foes)) - 1]
        target = {"random": picked, "first": foes[0], "weakest": min(foes, key=self.hp)}[attack.target]
        theirs = {
            f"target.{name}": value for name, value in self.board.env_of(self._combatant(target)).items()
        }
        env = self.board.env_of(self._combatant(who), choice.stats) | theirs
        hits = attack.hit is None or _thrown(attack.hit, env, self.dice.die("hit", blow))
        if hits and attack.deals and (dealt := _thrown(attack.deals, env, self.dice.die("deals", blow))) > 0:
            self._do("damage", self._name(target), dealt)

    # Bids

    def _affordable(self, who: int, bids: Bids) -> int:
        """The most points that their tactic will buy."""
        most = min(POINTS_LIMIT, may_bid(self.board, bids, self._slot(who)))
        spare = self.hp(who) - self.cast.fighters[who].tactic.floor(self.start_hp[who])
        env = self.board.env_of(self._combatant(who))
        affordable = (n for n in range(most, 0, -1) if bids.pays != "hp" or bids.cost(env, n) <= spare)
        return next(affordable, 0)

    def _by_formula(self, who: int, formula: Formula, tick: int) -> int:
        # The engine works out only what the rule's own formulas read of the fight.
        read = {
            node.name.removeprefix(tree.SUPPLIED): node
            for node, _ in tree.walk(formula.tree)
            if isinstance(node, tree.Given | tree.IsWord) and node.name.startswith(tree.SUPPLIED)
        }
        rule = replace(self.board.rule, supplied={**self.board.rule.supplied, **read})
        env = Board(rule, self.history.state).full_env(self._combatant(who))
        return max(0, _thrown(formula, env, self.dice.die("tactic", tick, who)))

    def _bid(self, who: int, points: int, bids: Bids) -> None:
        cost = bids.cost(self.board.env_of(self._combatant(who)), points)
        self.tallies[who]["lost_to_bids"] += cost * (bids.pays == "hp")
        self._do("bid", self._name(who), points)

    def fight_file(self, rule: str) -> str:
        """What was played, for the tracker to replay. `rule` is how the file should name its rule."""
        commands = Command.of("rules", [rule], self.cast.rule.changed), *self.commands
        return "".join(f"{command.line}\n" for command in commands)
