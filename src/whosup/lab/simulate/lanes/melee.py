"""The state of a fight in lanes, whatever its clock. It is the counterpart of the engine's `Draft`."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from whosup.lab.simulate.dice import LaneDice, Stream
from whosup.lab.simulate.fighters import DRAWN_LOTS, Cast
from whosup.lab.simulate.lanes.happenings import Happenings
from whosup.lab.simulate.machine.program import Program, Register
from whosup.lab.simulate.machine.values import Lanes, Operand
from whosup.rules.fields import Field

if TYPE_CHECKING:
    from whosup.lab.simulate.lanes.clocks import LaneClock

NOBODY = -1


class Melee:
    clock: "LaneClock"

    def __init__(self, cast: Cast, program: Program) -> None:
        self.cast, self.rule, self.program, self.dice = cast, cast.rule, program, LaneDice(program)
        rule, fighters, size = cast.rule, cast.fighters, program.size
        self._starts: dict[Register, Operand] = {}
        self.envs = [rule.env(fighter.entrant.stats) for fighter in fighters]
        self.side = program.table([*map(cast.side_of, fighters)])
        self.lead = program.table(cast.leads)
        self.happenings = Happenings(self)
        self.rolls: dict[str, Register] = {}

        triggers = [trigger for each in self.happenings.triggers.values() for trigger in each]
        changed = {name for trigger in triggers for name in trigger.sets if name in rule.stats}
        # To set HP above the maximum raises the maximum.
        changed |= {"max_hp"} if "hp" in changed else set()
        self.stats = self._health(unlimited="max_hp" in changed)
        changed |= {rule.bids.pays} if rule.bids and cast.has_bidders else set()
        self._has_value = {n: self.own(self._starts_with_value(n)) for n in rule.worked_out if n in changed}
        for name in sorted(changed - self.stats.keys()):
            self.stats[name] = self._changing(rule.stats[name], self.stat(name, None), size)
        self.variables = {
            name: self._changing(variable, program.of(int(variable.default or 0)), 1)
            for name, variable in rule.fight_variables.items()
        }
        self.changing = {"hp", *changed}
        """The stats that can change in the course of a fight."""
        self.start_hp = program.register(self.stats["hp"].low, self.stats["hp"].high, size)
        temp_hp = program.table([fighter.entrant.members[0].temp_hp for fighter in fighters])
        self.temp_hp = self.own(temp_hp, 0, temp_hp.high)

        self.state = self.own(0, 0, len(rule.states))
        """0, or one more than a place among the rule's life states."""
        self.team = self.own(self.side, NOBODY, self.side.high)
        """Their side while they can fight."""
        sizes = program.table([sum(f.entrant.side == side for f in fighters) for side in cast.sides])
        self.standing = self.kept(sizes, 0, sizes.high, len(cast.sides))
        self.lingers = self.own(0, 0, rule.simultaneous)
        self.aware = self.own(0)
        self.up = self.shared(NOBODY, NOBODY, 2 * size)
        self._lot = program.register(0, size - 1, size)

        self.turns, self.turns_by_last_round, self.played = (self.shared(0, 0, cast.cap) for _ in range(3))
        """Those that count towards the cap, now and as a round last ended, and those really played."""
        most_attacks = max(len(strikes) for fighter in fighters for strikes in fighter.strikes)
        self.blows = self.shared(0, 0, cast.cap * most_attacks)
        counts = ("turns", "extra_turns", "spoiled", "twice_running", "longest_wait", "last_turn")
        self.tallies = {name: self.own(0, 0, cast.cap) for name in counts}
        self.counts = {name: self.shared(0, 0, program.limit // 4 * 3) for name in ("rolls", "answers")}
        self.tallies["lost_to_bids"] = self.own(0, 0, program.limit // 4 * cast.has_bidders)

    # Registers

    def kept(self, start: Operand, low: int, high: int, rows: int) -> Register:
        """A register that has this value as each fight starts."""
        self._starts[register := self.program.register(low, high, rows)] = start
        return register

    def own(self, start: Operand, low: int = 0, high: int = 1) -> Register:
        return self.kept(start, low, high, self.program.size)

    def shared(self, start: Operand, low: int = 0, high: int = 1) -> Register:
        return self.kept(start, low, high, 1)

    def _health(self, unlimited: bool) -> dict[str, Register]:
        program, ends = self.program, [f.healths()[end][0] for f in self.cast.fighters for end in (0, -1)]
        hps, mosts = zip(*ends, strict=True)
        top = max(*mosts, program.roomy * unlimited)
        floor = min(*hps, -program.limit // 4 if self.rule.file.hp_below_zero else 0)
        return {
            "hp": program.register(floor, top, program.size),
            "max_hp": program.register(0 if unlimited else min(mosts), top, program.size),
        }

    def _changing(self, stat: Field, start: Lanes, rows: int) -> Register:
        low, high = (stat.nearest(n * self.program.roomy) for n in (-1, 1))
        return self.kept(start, min(low, start.low), max(high, start.high), rows)

    def begin(self) -> None:
        """Put every register as a new fight has it. Call this last, when they have all been made."""
        for register, start in self._starts.items():
            register.set(start)
        fixed = self.program.table(self.cast.lots)
        drawn = self.dice.throw(Stream("lot", 0, self.lead), DRAWN_LOTS) + self.program.size
        self._lot.set(self.program.rank(fixed.truth.choose(fixed, drawn)))

    # Questions. Without a `who`, each is answered for every fighter.

    def lot(self, who: Lanes | None) -> Lanes:
        """What settles the last tie. No two have the same."""
        fixed = self.program.rank(self.program.table(self.cast.lots))
        return self._lot[who] if 0 in self.cast.lots else fixed.at(who)

    def stat(self, name: str, who: Lanes | None) -> Lanes:
        if name in self.stats:
            return self.stats[name][who]
        return self.program.table([int(env[name] or 0) for env in self.envs], who)

    def _starts_with_value(self, name: str) -> Lanes:
        return self.program.table([env[name] != "" for env in self.envs])

    def has_value(self, name: str, who: Lanes | None) -> Lanes:
        return (
            self._has_value[name][who] if name in self._has_value else self._starts_with_value(name).at(who)
        )

    def store(self, name: str, value: Lanes, who: Lanes | None) -> None:
        self.stats[name].set_checked(value, who)
        if name in self._has_value:
            self._has_value[name].set(1, who)

    def fights(self, who: Lanes | None) -> Lanes:
        return ~self.team[who].equals(NOBODY)

    def is_helpless(self, who: Lanes | None) -> Lanes:
        """Whether they are out of the fight but still have turns, as the dying are."""
        states = self.rule.states.values()
        return self.program.table([0, *(state.turns and state.helpless for state in states)], self.state[who])

    def is_down(self, who: Lanes | None) -> Lanes:
        return ~self.fights(who) & ~self.is_helpless(who)

    def stands(self, who: Lanes | None) -> Lanes:
        """Whether they are in the order."""
        return self.fights(who) | self.is_helpless(who) | self.lingers[who]

    def can_strike(self, who: Lanes) -> Lanes:
        """This is asked of whoever is up or landing, and only a trigger could have felled them since."""
        return self.fights(who) | self.lingers[who] if self.happenings.triggers else ~self.is_helpless(who)

    def still_up(self, who: Lanes) -> Lanes:
        return self.up.now.equals(who) if self.happenings.triggers else self.program.of(1)

    def foes(self, who: Lanes) -> Lanes:
        side = self.side.at(who)
        if len(self.cast.sides) == 2:
            return self.team.now.equals(~side)
        return self.fights(None) & ~self.team.now.equals(side)

    def by_side(self, work: Callable[[Lanes], Lanes], who: Lanes | None) -> Lanes:
        """Do some work for each side, given who is on it, and return the result for their own."""
        first, *others = (work(self.side.equals(side)) for side in range(len(self.cast.sides)))
        for side, result in enumerate(others, 1):
            first = self.side.at(who).equals(side).choose(result, first)
        return first

    @property
    def sides_standing(self) -> Lanes:
        return self.program.total(-1, self.standing.now.equals(0)) + len(self.cast.sides)

    @property
    def goes_on(self) -> Lanes:
        """Simultaneous turns all finish before a win is judged."""
        return ((self.sides_standing > 1) | self.program.any(self.lingers.now)) & (
            self.turns.now < self.cast.cap
        )

    # Counting

    def count(self, name: str, how_many: Operand = 1) -> None:
        """Count something that the table would have to do, such as a roll, for each fighter in the mask."""
        program, counted = self.program, self.program.mask * how_many
        with program.masked(program.of(1)):
            more = counted if counted.rows == 1 else program.total(counted)
            if more.possible:
                self.counts[name].set_checked(self.counts[name].now + more)

    def count_turn(self, who: Lanes) -> None:
        self.turns.add(1)
        self.played.add(1)
        tallies, last = self.tallies, self.tallies["last_turn"][who]
        tallies["turns"].add(1, who)
        with self.program.where(last > 0):
            wait = self.played.now - last - 1
            tallies["longest_wait"].raise_to(wait, who)
            tallies["twice_running"].add(~wait, who)
        tallies["last_turn"].set(self.played.now, who)
