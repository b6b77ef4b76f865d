"""Who is next within a round, in lanes. There is a class for each of the engine's orders."""

from typing import TYPE_CHECKING, NamedTuple

from whosup.engine.clocks.rounds.orders.bag import TOKEN_LIMIT, BagOrder
from whosup.engine.clocks.rounds.orders.picked import PickedOrder
from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.fighters import PICKS
from whosup.lab.simulate.lanes import NeedsTheEngine, ranks
from whosup.lab.simulate.lanes.melee import NOBODY
from whosup.lab.simulate.lanes.ranks import Due
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
from whosup.lab.simulate.machine.program import Register
from whosup.lab.simulate.machine.values import Lanes, Operand
from whosup.text import name_key

if TYPE_CHECKING:
    from whosup.lab.simulate.lanes.rounds import RoundLanes


class Chosen(NamedTuple):
    who: Lanes
    found: Operand
    """No, for a token that gives nobody a turn."""
    wave: Lanes
    number: Lanes


class LaneOrder:
    """This base is the usual order, in which the best-ranked turn is next."""

    def __init__(self, clock: "RoundLanes") -> None:
        self.clock, self.melee, self.program = clock, clock.melee, clock.program

    def open_round(self) -> None: ...

    def placed(self) -> None:
        """The scores of those who stand have been worked out, for the first time or again."""

    def has_next(self, due: Due) -> Lanes:
        return due.any()

    def choose(self, due: Due) -> Chosen:
        return self._own_turn(due, due.first())

    def _own_turn(self, due: Due, who: Lanes, found: Operand = 1) -> Chosen:
        return Chosen(who, found, due.wave.at(who), due.number.at(who))

    def _pick(self, choices: Lanes, friends: Operand = 1) -> Lanes:
        """One of the picker's `friends` if there is one, and otherwise as the cast's policy says."""
        melee, program, policy = self.melee, self.program, PICKS[self.melee.cast.picks]
        melee.count("answers", program.total(1, choices) > 1)
        measure = self.clock.taken.now * policy.per_turn + melee.stat("hp", None) * policy.per_hp
        choices = ranks.lowest(ranks.packed([~program.of(friends), measure]), choices)
        place = melee.dice.throw(Stream("pick", melee.turns.now), program.total(1, choices))
        return program.nth(place - 1 if policy.by_chance else 0, choices)


class LaneBag(LaneOrder):
    def __init__(self, clock: "RoundLanes", rules: BagOrder) -> None:
        super().__init__(clock)
        self.rules, melee = rules, self.melee
        if clock.follows_the_fight(rules.pooled):
            raise NeedsTheEngine("its pools of tokens change in mid-fight")
        self.left, self.has_share, self.has_ended = (
            melee.own(0, 0, TOKEN_LIMIT),
            melee.own(0),
            melee.shared(0),
        )

    def open_round(self) -> None:
        for register in (self.left, self.has_share, self.has_ended):
            register.set(0)

    def placed(self) -> None:
        with self.program.where(self.clock.due().exists & ~self.has_share.now):
            tokens = Viewpoint(self.melee, None).value(self.rules.tokens).at_least(0)
            self.left.set(tokens.checked(0, TOKEN_LIMIT, "someone has too many tokens"))
            self.has_share.set(1)

    def _tokens(self) -> Lanes:
        return self.left.now if self.rules.fallen_stay_in else self.left.now * self.melee.stands(None)

    def _pooled(self) -> Lanes:
        return Viewpoint(self.melee, None).value(self.rules.pooled).truth

    def has_next(self, due: Due) -> Lanes:
        pooled, program = self._pooled(), self.program
        pool_can = self.melee.by_side(lambda side: program.any(due.exists & (side & pooled)), None)
        return ~self.has_ended.now & (program.total(self._tokens(), pooled.choose(pool_can, due.exists)) > 0)

    def choose(self, due: Due) -> Chosen:
        melee, program, tokens, pooled = self.melee, self.program, self._tokens(), self._pooled()
        inside = program.total(tokens) + self.rules.end_tokens
        place = melee.dice.throw(Stream("token", self.clock.round(), inside), inside)
        owner = program.nth(place - 1, 1, tokens)
        melee.count("rolls")
        self.has_ended.set(ends := owner.equals(program.size))
        self.left.add(-1, owner)
        pool = pooled & melee.side.equals(melee.side.at(owner))
        users = due.exists & pooled.at(owner).choose(pool, program.index.equals(owner))
        with program.where(found := ~ends & program.any(users)):
            return self._own_turn(due, self._pick(users) if pooled.possible else owner, found)


class LanePicks(LaneOrder):
    def __init__(self, clock: "RoundLanes", rules: PickedOrder) -> None:
        super().__init__(clock)
        self.rules, melee, program = rules, self.melee, self.program
        self.last, self.is_opening = melee.shared(NOBODY, NOBODY, 2 * program.size), melee.shared(1)
        sides = [fighter.entrant.side for fighter in melee.cast.fighters]
        in_order = sorted(dict.fromkeys(sides), key=lambda side: name_key(side) != rules.first_side)
        self.side_place = program.table([*map(in_order.index, sides)])
        self.is_later_side = program.table([name_key(side) != rules.first_side for side in sides])

    def open_round(self) -> None:
        self.is_opening.set(1)

    def choose(self, due: Due) -> Chosen:
        program, last, side = self.program, self.last.now, self.melee.side
        best, numbered, friends = due.first(), self.clock.rules.numbered, program.of(1)
        # Steps and passes still come in their order. The choice is among those in the earliest.
        level = due.untied if self.rules.by == "side" else [due.wave]
        ready = due.exists & ranks.is_level(level, [part.at(best) for part in level])
        if self.rules.by == "last actor":
            others = ready & (~program.index.equals(last) | self.rules.may_pick_self)
            choices, friends = (
                program.any(others).choose(others, ready),
                side.equals(side.at(last)) & (last >= 0),
            )
        elif self.rules.by == "side":
            choices = ready & side.equals(
                side.at(best if numbered else ranks.first([self.is_later_side], ready))
            )
        else:
            afresh = (last < 0) | (self.is_opening.now & self.rules.same_side_opens)
            has_had_its_go = ~afresh & (self.side_place <= self.side_place.at(last))
            in_turn = ranks.first([has_had_its_go, self.side_place], ready)
            choices = ready & side.equals(side.at((self.is_opening.now & numbered).choose(best, in_turn)))
        self.last.set(who := self._pick(choices, friends))
        self.is_opening.set(0)
        return self._own_turn(due, who)


class LaneSideSlots(LaneOrder):
    def __init__(self, clock: "RoundLanes") -> None:
        super().__init__(clock)
        melee = self.melee
        with self.program.where(0):
            rank = self._rank()
        self.rank = [melee.own(word.low, word.low, word.high) for word in rank]
        """A slot outlasts whoever rolled it, so its rank is kept."""
        self.number, self.has_slot = melee.own(0, -clock.far, clock.far), melee.own(0)
        self.reached: list[Register] = [melee.shared(word.low - 1, word.low - 1, word.high) for word in rank]

    def _signed_score(self) -> Lanes:
        return self.clock.score(None) * self.clock.earning.sign

    def _rank(self) -> list[Lanes]:
        return ranks.packed([self._signed_score(), *self.clock.due().ties, self.program.index])

    def open_round(self) -> None:
        for word in self.reached:
            word.set(word.low)
        if self.clock.deck or any(roll.each == "round" for roll in self.clock.rule.rolls.values()):
            self.has_slot.set(0)

    def placed(self) -> None:
        with self.program.where(self.melee.stands(None) & self.clock.has_score.now):
            for register, word in zip(self.rank, self._rank(), strict=True):
                register.set(word)
            self.number.set_checked(self._signed_score())
            self.has_slot.set(1)

    def _fillable(self, due: Due) -> Lanes:
        able = self.melee.by_side(lambda side: self.program.any(due.exists & side), None)
        later = ranks.is_before([word.now for word in self.reached], [word.now for word in self.rank])
        return self.has_slot.now & later & able

    def has_next(self, due: Due) -> Lanes:
        return self.program.any(self._fillable(due))

    def choose(self, due: Due) -> Chosen:
        owner, side = ranks.first_of([word.now for word in self.rank], self._fillable(due)), self.melee.side
        for reached, word in zip(self.reached, self.rank, strict=True):
            reached.set(word[owner])
        return Chosen(
            self._pick(due.exists & side.equals(side.at(owner))), 1, self.program.of(0), self.number[owner]
        )


def order_of(clock: "RoundLanes") -> LaneOrder:
    order = clock.rules.order
    has_slots = isinstance(order, PickedOrder) and order.by == "side slots"
    if clock.rule.simultaneous and (has_slots or isinstance(order, BagOrder)):
        raise NeedsTheEngine("its simultaneous turns hang on tokens or a side's slots")
    match order:
        case BagOrder():
            return LaneBag(clock, order)
        case PickedOrder():
            return LaneSideSlots(clock) if has_slots else LanePicks(clock, order)
    if order.key:
        raise NeedsTheEngine(f"the kernel does not know the order of [{order.key}]")
    return LaneOrder(clock)
