"""Scores in lanes, and the turns that they earn in a round."""

from abc import ABC
from collections.abc import Sequence

from whosup.engine.clocks.rounds.earning import TURN_LIMIT
from whosup.engine.clocks.rounds.scoring import FormulaScoring
from whosup.engine.state import Choice
from whosup.formula.link import Formula
from whosup.formula.tree import SUPPLIED
from whosup.lab.odds.outcomes import POINTS_LIMIT
from whosup.lab.odds.rounds import rounds_of
from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.lanes.clocks import LaneClock
from whosup.lab.simulate.lanes.formulas import Evaluation
from whosup.lab.simulate.lanes.melee import Melee
from whosup.lab.simulate.lanes.ranks import Due
from whosup.lab.simulate.lanes.round_deck import LaneDeck
from whosup.lab.simulate.lanes.viewpoint import Viewpoint, trees
from whosup.lab.simulate.machine.values import Lanes, Operand
from whosup.rules.rule import Roll


class RoundScores(LaneClock, ABC):
    def __init__(self, melee: Melee) -> None:
        super().__init__(melee)
        program, cast, self.rules = self.program, melee.cast, rounds_of(self.rule)
        self.earning, self.scoring = self.rules.earning, self.rules.scoring
        self.declared = [fighter.falls.declared for fighter in cast.fighters]
        first = int(not cast.lineup.opens_with_surprise)
        self.time = melee.shared(first, first, cast.cap + 1)
        # A register that can only be 0 costs nothing, so each is only as wide as this rule needs.
        moved, shifted = program.roomy * self.is_moved, program.roomy * self.is_shifted
        self.adjust, self.shifted = melee.own(0, -moved, moved), melee.own(0, -shifted, shifted)
        """What triggers have added to a score by `move`, and by `later`."""
        self.pin = melee.own(0, -program.size * self.is_moved, 0)
        self.bid = melee.own(0, 0, POINTS_LIMIT * cast.has_bidders)
        self.spent, self.has_score = melee.own(0, 0, program.roomy), melee.own(0)
        # A trial that changes nothing, to learn what the rolls and the scores can be.
        with program.where(0):
            self.keep_rolls([{name: self._throw(roll) for name, roll in self.rule.rolls.items()}])
            self.deck = LaneDeck(melee, self.rules.deck) if self.rules.deck else None
            self.bases = [melee.own(score.low, score.low, score.high) for score in self._bases()]
            """The score before any bid or move. With cards, there is one for each card in the hand."""
            self.taken = melee.own(0, 0, self._most_turns())

    def _most_turns(self) -> int:
        """A number of turns that nobody can pass in a round. A low one makes ranks small and quick."""
        for taken in (1, 2, 4, 12):
            if not self.earned(None, self.program.of(taken), self.spent.now).exists.possible:
                return taken
        return TURN_LIMIT

    def follows_the_fight(self, formula: Formula) -> bool:
        return bool(formula.reads & self.melee.changing or formula.supplied - {"round", "card", "action"})

    def round(self) -> Lanes:
        return self.time.now

    def present(self) -> Lanes:
        return self.instant[1].now * self.earning.sign

    def input(self, name: str, who: Lanes | None) -> Lanes:
        if name == "score":
            return self.has_score[who].choose(self.score(who), 0)
        return {"taken": self.taken, "spent": self.spent}[name][who]

    def on_this_number(self) -> Lanes:
        return self.has_score.now & self.number_of(None).equals(self.present())

    def next_turn(self, who: Lanes | None) -> Due:
        """Whoever is up is taken to pay the usual cost for their present turn."""
        paying = self.program.index.at(who).equals(self.melee.up.now) * self.usual_cost(who)
        return self.earned(who, self.taken[who], self.spent[who] + paying)

    def number_of(self, who: Lanes | None) -> Lanes:
        """The number of their next turn or, if they have none, their score."""
        turn = self.next_turn(who)
        return turn.exists.choose(turn.number * self.earning.sign, self.score(who))

    # Scores

    def _declaring(self, who: Lanes | None, nth: int = 0) -> Viewpoint:
        """With the stats of one of their declared actions."""
        choices = [own[nth] if own[nth:] else Choice("") for own in self.declared]
        return Viewpoint(self.melee, who, choices, who)

    def _of_declared(self, key: str, nth: int) -> list[Formula | None]:
        return [
            getattr(self.rule.actions[own[nth].action], key) if own[nth:] else None for own in self.declared
        ]

    def _scoring_view(self, who: Lanes | None) -> Viewpoint:
        nths = range(max(map(len, self.declared)))
        adds = (self._declaring(who, nth).chosen(self._of_declared("adds", nth)) for nth in nths)
        return self._declaring(who).knowing({"declared": sum(adds, self.program.of(0))})

    def _throw(self, roll: Roll) -> Lanes:
        melee, program = self.melee, self.program
        owner = melee.side + program.size if roll.by_side else melee.lead
        view = self._declaring(None) if roll.each == "round" else Viewpoint(melee, None)
        stream = Stream(roll.name, self.time.now * (roll.each == "round"), owner)
        total = (throw := Evaluation(view, stream)).of([roll.dice.tree])
        for nth in range(max(map(len, self.declared)) if roll is self.rule.declared_roll else 0):
            throw.view = self._declaring(None, nth)
            total += throw.of(trees(self._of_declared("dice", nth)))
        if roll.by_side and roll.dice.reads:
            return melee.by_side(lambda side: total.at(program.nth(0, side & melee.stands(None))), None)
        return total

    def _make_rolls(self, each: str) -> None:
        melee, program, stands = self.melee, self.program, self.melee.stands(None)
        for roll in (roll for roll in self.rule.rolls.values() if roll.each == each):
            with program.where(stands):
                melee.rolls[roll.name].set(self._throw(roll))
            melee.count("rolls", melee.sides_standing if roll.by_side else stands)

    def _bases(self) -> list[Lanes]:
        if not isinstance(self.scoring, FormulaScoring):
            return [self.program.of(0)]
        view, formula = self._scoring_view(None), self.scoring.formula
        if self.deck:
            return [view.knowing({f"{SUPPLIED}card": value}).value(formula) for value in self.deck.values()]
        return [view.value(formula)]

    def _set_scores(self) -> None:
        with self.program.where(self.melee.stands(None)):
            for register, base in zip(self.bases, self._bases(), strict=True):
                register.set_checked(base)

    def score(self, who: Lanes | None, points: Operand = 0, card: int = 0) -> Lanes:
        # What changes least often is added first, so that less has to be worked out again.
        score = (
            self.bases[card][who] - self.bid[who] * self.earning.sign + self.adjust[who] + self.shifted[who]
        )
        return score - self.program.of(points) * self.earning.sign

    # Turns that a score earns

    def due(self) -> Due:
        with self.program.where(stands := self.melee.stands(None)):
            return self.earned(None, self.taken.now, self.spent.now, among=stands)

    def earned(
        self, who: Lanes | None, taken: Lanes, spent: Lanes, points: Operand = 0, among: Operand = 1
    ) -> Due:
        """The turn that follows when so many are `taken` and so much is `spent`, with a bid of `points`."""
        program, earning = self.program, self.earning
        view = self._scoring_view(who).knowing({"score": (score := self.score(who, points))})
        pin, *ties = self.ties(view, self.pin[who])
        exists, counted = (taken < TURN_LIMIT) & among, taken
        if self.time.low == 0:
            exists &= (self.time.now > 0) | (taken.equals(0) & self.acts_in_surprise(view))
        if self.deck:
            # Each card is a turn on its own score. Only the last can earn more, as a plain score does.
            held = self.deck.held[who]
            nth = taken.at_most(held - 1)
            score = _nth([self.score(who, points, card) for card in range(len(self.bases))], nth)
            ties.insert(0, _nth([suit.at(who) for suit in self.deck.suits()], nth))
            exists, counted = exists & (held > 0), (taken - held + 1).at_least(0)
        view = view.knowing({"score": score, "taken": counted, "spent": spent})
        with program.where(exists):
            exists &= view.value(earning.has_turn).truth
        with program.where(exists):
            number, step = view.value(earning.number), self._step_of(view)
        group = program.table([each.group for each in earning.steps.all] or [0], step)
        wave = counted * (earning.in_passes * earning.steps.groups) + group
        return Due(exists, wave, number * earning.sign, step, [pin, *ties])

    def _step_of(self, view: Viewpoint) -> Lanes:
        """The first step that a turn fits. One that fits none goes in the last."""
        steps = self.earning.steps.all
        found = self.program.of(max(0, len(steps) - 1))
        for step in reversed(steps[:-1]):
            fits = [not step.actions or choice.action in step.actions for choice in view.choices]
            found = (self.program.table(fits, view.who) & view.value(step.who).truth).choose(
                step.place, found
            )
        return found

    def acts_in_surprise(self, view: Viewpoint) -> Lanes:
        cast = self.melee.cast
        test, entrants = self.rule.surprise.get(cast.lineup.surprise), (f.entrant for f in cast.fighters)
        ready = self.program.table([not each.surprised or each.opportunist for each in entrants], view.who)
        return ready | view.value(test).truth if test else ready

    def cost(self, view: Viewpoint) -> Lanes:
        return view.chosen([self.rule.actions[choice.action].cost for choice in view.choices])

    def usual_cost(self, who: Lanes | None) -> Lanes:
        return Viewpoint(self.melee, who).value(self.rule.default_action.cost)


def _nth(values: Sequence[Lanes], nth: Lanes) -> Lanes:
    found = values[0]
    for place, value in enumerate(values[1:], 1):
        found = nth.equals(place).choose(value, found)
    return found
