"""The count clock in lanes."""

from collections.abc import Sequence

from whosup.formula import tree
from whosup.lab.odds.count import count_of
from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.lanes import NeedsTheEngine, attacks, bids, health
from whosup.lab.simulate.lanes.clocks import LaneClock
from whosup.lab.simulate.lanes.melee import Melee
from whosup.lab.simulate.lanes.ranks import Due
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
from whosup.lab.simulate.machine.program import Register
from whosup.lab.simulate.machine.values import Lanes, Operand
from whosup.rules.rule import Action, Bids
from whosup.rules.triggers import OF_A_ROUND

_ARRIVAL = tree.Name((), "arrival")


class CountLanes(LaneClock):
    busy_share = 7 / 8

    def __init__(self, melee: Melee) -> None:
        super().__init__(melee)
        program, far, self.rules = self.program, self.far, count_of(self.rule)
        for tie in self.rule.ties:
            if "arrival" in tie.reads and tie.tree not in (_ARRIVAL, tree.Minus((_ARRIVAL,))):
                raise NeedsTheEngine("a tie does sums with arrival")
            if tie.supplied & {"round", "now"}:
                raise NeedsTheEngine("a tie on the count reads the time")
        self.time, self.arrivals = melee.shared(0, -far, far), melee.shared(0, 0, far)
        self.arrival: Register = melee.own(0, 0, far)
        self.next: Register = melee.own(far, -far, far)
        """`far` stands for no turn to come. Whoever is up keeps the count that they are on."""
        self.pin = melee.own(0, -program.roomy * self.is_moved, 0)
        self.delay = melee.own(0, -far * self.is_shifted, far * self.is_shifted)
        self.idle_turns = melee.own(0, 0, melee.cast.cap * melee.is_helpless(None).high)
        self.has_bid = melee.own(0)
        self.actions = [self.rule.actions[choice.action] for choice in melee.cast.turns]
        # A trial that changes nothing, to learn what the rolls can show and whether any action takes time.
        with program.where(0):
            anyone, any_turn = (
                program.register(0, size - 1).now for size in (program.size, len(self.actions))
            )
            view = Viewpoint(melee, anyone, melee.cast.turns, any_turn)
            self.keep_rolls([self._throw(view, 0), self._throw(Viewpoint(melee, anyone), 0)])
            lands = self._timing(view, self.actions)[1]
        self.landing: Register = melee.own(far, -far if lands.possible else far, far)
        self.spoils: Register = melee.own(0, 0, any(action.spoils for action in self.actions))

    def round(self) -> Lanes:
        return self.time.now.at_least(0) // self.rules.round_length + 1

    def present(self) -> Lanes:
        return self.time.now

    def input(self, name: str, who: Lanes | None) -> Lanes:
        return self.arrival[who] if name == "arrival" else super().input(name, who)

    def _is_waiting(self, who: Lanes | None) -> Lanes:
        return (self.next[who] < self.far) & ~self.program.index.at(who).equals(self.melee.up.now)

    def on_this_number(self) -> Lanes:
        return self.next.now.equals(self.time.now)

    def due(self) -> Due:
        program, following, landing = self.program, self.next.now, self.landing.now
        with program.where(self.melee.stands(None)):
            ties = self.ties(Viewpoint(self.melee, None), self.pin.now)
        return Due(program.of(1), program.of(0), following.at_most(landing), following <= landing, ties)

    def refresh(self) -> None:
        self.note_dues()

    # Planning

    def _throw(self, view: Viewpoint, tick: Operand) -> dict[str, Lanes]:
        owner = self.melee.lead.at(view.who)
        return {n: view.value(roll.dice, Stream(n, tick, owner)) for n, roll in self.rule.rolls.items()}

    def _tick(self, who: Lanes) -> Lanes:
        return self.melee.tallies["turns"][who] + self.idle_turns[who]

    def _timing(self, view: Viewpoint, actions: Sequence[Action]) -> tuple[dict[str, Lanes], Lanes, Lanes]:
        """An action's rolls, and the counts until it lands and until the next turn."""
        assert view.who is not None
        thrown = self._throw(view, self._tick(view.who))
        totals = {name: total for name, total in thrown.items() if self.rule.rolls[name].each == "action"}
        view = view.knowing(totals)
        lasts = view.chosen([action.lasts for action in actions]).at_least(0)
        view = view.knowing({"lasts": lasts})
        lands = view.chosen([action.lands for action in actions]).at_least(0)
        return totals, lands, lands.at_least(lasts) + view.chosen([each.wait for each in actions]).at_least(0)

    def _schedule(self, view: Viewpoint, actions: Sequence[Action], least: int) -> None:
        """End a turn with one of these actions. The next is at `least` so many counts away."""
        melee, who, now = self.melee, view.who, self.time.now
        totals, lands, following = self._timing(view, actions)
        for name, total in totals.items():
            needed = self.program.table([name in action.reads for action in actions], view.row)
            melee.rolls[name].set(needed.choose(total, 0), who)
            melee.count("rolls", needed)
        self._put(who, now + (following.at_least(least) + self.delay[who]).at_least(0))
        self.landing.set_checked((lands > 0).choose(now + lands, self.far), who)
        self.spoils.set(self.program.table([action.spoils for action in actions], view.row), who)
        self.delay.set(0, who)
        self.has_bid.set(0, who)

    def _put(self, who: Lanes | None, count: Lanes) -> None:
        self.next.set(count.checked(-self.far, self.far - 1), who)
        if any("arrival" in tie.reads for tie in self.rule.ties):
            self.arrivals.set_checked(self.arrivals.now + 1)
            self.arrival.set(self.arrivals.now, who)
        self.pin.set(0, who)

    def _roll_to_join(self, view: Viewpoint, tick: Operand, lives: tuple[str, ...]) -> None:
        for name, total in self._throw(view, tick).items():
            if (each := self.rule.rolls[name].each) in lives:
                needed = each == "fight" or name in self.rules.first.reads
                self.melee.rolls[name].set(total * needed, view.who)
                self.melee.count("rolls", needed)

    def revive(self, who: Lanes) -> None:
        self._roll_to_join(view := Viewpoint(self.melee, who), self._tick(who), ("action",))
        self._put(who, self.time.now + view.value(self.rules.first).at_least(0))
        self.delay.set(0, who)

    def open(self) -> None:
        melee, program, view = self.melee, self.program, Viewpoint(self.melee, None)
        with program.when(self.is_new.now):
            self.is_new.set(0)
            self.announce("round starts")
            with program.where(melee.stands(None) & melee.goes_on):
                self._roll_to_join(view, 0, ("fight", "action"))
                surprised = program.table([fighter.entrant.surprised for fighter in melee.cast.fighters])
                with program.where(surprised):
                    late = surprised.choose(view.value(self.rules.surprise).at_least(0), 0)
                self.arrival.set(0)
                self.next.set(
                    (view.value(self.rules.first) + late + self.delay.now).checked(-self.far, self.far - 1)
                )
                self.delay.set(0)
            self.time.set(program.least(self.next.now).at_most(0))

    # Playing

    def has_next(self) -> Lanes:
        return self.program.of(1)

    def step(self) -> None:
        melee, program, due = self.melee, self.program, self.due()
        who, count = due.first(), program.least(due.number, 1, self.far + 1)
        with program.where(~self._end_round_before(count)):
            # A trigger for a round's end can put someone on a count that has then passed.
            self.time.set(count.at_least(self.time.now) if melee.happenings.triggers else count)
            is_turn, lands = due.step.at(who), self.landing[who] < self.far
            self.landing.set(self.far, who)
            with program.where(is_turn):
                playing = self.begin_turn(who, due.wave, count)
            if lands.possible:
                with program.when(lands & (playing | ~is_turn)):
                    melee.count("answers", ~is_turn)
                    attacks.land(melee, who, self.turn_of(who, melee.tallies["turns"][who] - 1), self.settle)
                playing = melee.still_up(who) & melee.goes_on
            with program.where(is_turn & playing):
                if self.rule.bids and melee.cast.has_bidders:
                    self._take_bids(self.rule.bids, who)
                    playing = melee.still_up(who) & melee.goes_on
                with program.where(playing):
                    self._take_turn(who)
        self.stop_lingering()

    def _end_round_before(self, count: Lanes) -> Lanes:
        """For triggers, a round ends and the next starts after each round's worth of counts."""
        if self.rule.triggers.keys().isdisjoint(OF_A_ROUND):
            return self.program.of(0)
        boundary = (self.round() * self.rules.round_length).at_most(self.far)
        with self.program.when(ends := count >= boundary):
            self.time.set(boundary - 1)
            self.end_round()
            with self.program.where(self.melee.goes_on):
                self.time.set(boundary)
                self.announce("round starts")
        return ends

    def _take_turn(self, who: Lanes) -> None:
        melee, program = self.melee, self.program
        turn, able = self.turn_of(who, melee.tallies["turns"][who]), melee.can_strike(who)
        view = Viewpoint(melee, who, melee.cast.turns, turn)
        with program.where(~able):
            melee.turns.add(1)
            self.idle_turns.add(1, who)
        with program.where(able):
            melee.count_turn(who)
            with program.where(acts := able & view.allowed()):
                at_once = ~self._timing(view, self.actions)[1]
                with program.where(at_once):
                    if at_once.possible:
                        attacks.land(melee, who, turn, self.settle)
        with program.where(melee.still_up(who)):
            acts &= view.allowed()
            with program.where(acts):
                self._schedule(view, self.actions, 0)
                self.end_turn(who, self.program.of(1), turn)
            if acts.low == 0:
                with program.when(~acts):
                    self._schedule(Viewpoint(melee, who), [self.rules.declined], 1)
                    self.end_turn(who, self.program.of(0), turn)

    def _take_bids(self, rules: Bids, up: Lanes) -> None:
        """As each turn begins, whoever is waiting may bid."""
        melee, program, now = self.melee, self.program, self.time.now
        for who in program.each(~bids.aims(Viewpoint(melee, None), "never") & melee.fights(None)):
            view, own = Viewpoint(melee, who), self.next[who]
            with program.where(self._is_waiting(who) & (own > now) & melee.still_up(up) & melee.goes_on):
                goal = program.least(self.next.now, melee.foes(who) & ~program.index.equals(up))
                each, most = view.value(self.rules.bid_counts), bids.affordable(view, rules)
                points = (own - goal) // each.at_least(1) + 1
                points = ((goal > now) & (goal <= own) & (points <= most)).choose(points, 0)
                with program.where(by_formula := bids.aims(view, "formula")):
                    asked = bids.by_formula(view, self._tick(who)).at_most(most) * ~self.has_bid[who]
                    self.has_bid.set(1, who)
                points = by_formula.choose(asked, points).at_least(0).at_most(most.high)
                with program.when(points > 0):
                    melee.count("answers")
                    self.shift(who, -points * each)
                    health.set_stat(melee, who, rules.pays, bids.pay(view, rules, points))
                    self.settle()

    # What blows and triggers do

    def withdraw(self, who: Lanes | None) -> None:
        self.next.set(self.far, who)
        self.landing.set(self.far, who)

    def spoil(self, who: Lanes) -> Lanes:
        with self.program.where(spoiled := self.spoils[who] & (self.landing[who] < self.far)):
            self.landing.set(self.far, who)
        return spoiled

    def shift(self, who: Lanes, later: Lanes) -> None:
        with self.program.where(~(waiting := self._is_waiting(who))):
            self.delay.set_checked(self.delay[who] + later * self.is_shifted, who)
        with self.program.where(waiting):
            self._put(who, count := (self.next[who] + later).at_least(self.time.now))
            self._land_by(who, count)

    def _land_by(self, who: Lanes, count: Lanes) -> None:
        with self.program.where(self.landing[who] < self.far):
            self.landing.set(self.landing[who].at_most(count), who)

    def move_beside(self, who: Lanes, before: bool) -> None:
        """The count never runs backwards, so either way they are next after this turn."""
        with self.program.where(self._is_waiting(who)):
            self.next.set(self.time.now, who)
            self._land_by(who, self.time.now)
            self.pin.set_checked(self.program.least(self.pin.now) - 1, who)
