"""The round clock in lanes: a round's life, and the turns that a score earns."""

from collections.abc import Sequence

from whosup.engine.clocks.rounds.earning import TURN_LIMIT
from whosup.engine.clocks.rounds.scoring import FormulaScoring
from whosup.engine.state import Choice
from whosup.formula.link import Formula
from whosup.formula.tree import SUPPLIED, Given
from whosup.lab.odds.outcomes import POINTS_LIMIT
from whosup.lab.odds.rounds import rounds_of
from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.lanes import NeedsTheEngine, attacks, ranks
from whosup.lab.simulate.lanes.clocks import LaneClock
from whosup.lab.simulate.lanes.formulas import Evaluation
from whosup.lab.simulate.lanes.melee import Melee
from whosup.lab.simulate.lanes.ranks import Due
from whosup.lab.simulate.lanes.round_bids import take_bids
from whosup.lab.simulate.lanes.round_deck import LaneDeck
from whosup.lab.simulate.lanes.round_orders import order_of
from whosup.lab.simulate.lanes.viewpoint import Viewpoint, trees
from whosup.lab.simulate.machine.values import Lanes, Operand
from whosup.rules.rule import Roll

_CASTING, _SPOILED = 1, 2


class RoundLanes(LaneClock):
    busy_share = 1 / 4

    def __init__(self, melee: Melee) -> None:
        super().__init__(melee)
        program, cast, self.rules = self.program, melee.cast, rounds_of(self.rule)
        self.earning, self.scoring = self.rules.earning, self.rules.scoring
        self.declared = [fighter.falls.declared for fighter in cast.fighters]
        self._refuse_corners()
        first = int(not cast.lineup.opens_with_surprise)
        self.time, self.is_between = melee.shared(first, first, cast.cap + 1), melee.shared(1)
        self.spent = melee.own(0, 0, program.roomy)
        self.bid = melee.own(0, 0, POINTS_LIMIT * cast.has_bidders)
        self.bids_held = melee.shared(0)
        self.adjust, self.shifted = (
            melee.own(0, -program.roomy * n, program.roomy * n) for n in (self.is_moved, self.is_shifted)
        )
        self.pin = melee.own(0, -program.size * self.is_moved, 0)
        self.casting = program.table(
            [any(self.rule.actions[c.action].spoils for c in own) for own in self.declared]
        )
        self.spell = melee.own(0, 0, _SPOILED * self.casting.high)
        self.has_score, self._is_opening = melee.own(0), False
        # A trial that changes nothing, to learn what the rolls and the scores can be.
        with program.where(0):
            self.keep_rolls([{name: self._throw(roll) for name, roll in self.rule.rolls.items()}])
            self.deck = LaneDeck(melee, self.rules.deck) if self.rules.deck else None
            self.bases = [melee.own(score.low, score.low, score.high) for score in self._bases()]
            """The score before any bid or move. With cards, there is one for each card in the hand."""
            self.taken = melee.own(0, 0, self._most_turns())
        formulas = [*self.rules.formulas, *self.rule.ties, *(a.adds for a in self.rule.actions.values())]
        self._can_change = self.is_moved or self.is_shifted or any(map(self.follows_the_fight, formulas))
        self.order = order_of(self)

    def _most_turns(self) -> int:
        """A number of turns that nobody can pass in a round. A low one makes ranks small and quick."""
        stops = (
            n
            for n in (1, 2, 4, 12)
            if not self.earned(None, self.program.of(n), self.spent.now).exists.possible
        )
        return next(stops, TURN_LIMIT)

    def _refuse_corners(self) -> None:
        actions = [
            self.rule.actions[c.action]
            for fighter in self.melee.cast.fighters
            for c in fighter.entrant.actions
        ]
        refusable, score = any(action.only_if for action in actions), self.scoring.formulas[:1]
        if refusable and self.rules.declare != "no":
            raise NeedsTheEngine("its declared actions are not always allowed")
        if any(step.optional for step in self.earning.steps.all) and (
            refusable or self.melee.is_helpless(None).possible
        ):
            raise NeedsTheEngine("someone may have to let a step pass")
        plain = (
            self.rules.by_rank and not self.rules.deck and not any(isinstance(f.tree, Given) for f in score)
        )
        if self.is_moved and not plain:
            raise NeedsTheEngine("its triggers move people among cards, tokens, picks or variables")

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
        return self.has_score.now & self._number(None).equals(self.present())

    def _next_turn(self, who: Lanes | None) -> Due:
        """Whoever is up is taken to pay the usual cost for their present turn."""
        paying = self.program.index.at(who).equals(self.melee.up.now) * self._usual_cost(who)
        return self.earned(who, self.taken[who], self.spent[who] + paying)

    def _number(self, who: Lanes | None) -> Lanes:
        """The number of their next turn or, if they have none, their score."""
        turn = self._next_turn(who)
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

    def refresh(self) -> None:
        if self._can_change and not self._is_opening:
            if isinstance(self.scoring, FormulaScoring) and self.scoring.live:
                self._set_scores()
            self.order.placed()
            self.note_dues()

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
        entrants, test = (
            (f.entrant for f in self.melee.cast.fighters),
            self.rule.surprise.get(self.melee.cast.lineup.surprise),
        )
        ready = self.program.table([not each.surprised or each.opportunist for each in entrants], view.who)
        return ready | view.value(test).truth if test else ready

    def cost(self, view: Viewpoint) -> Lanes:
        return view.chosen([self.rule.actions[choice.action].cost for choice in view.choices])

    def _usual_cost(self, who: Lanes | None) -> Lanes:
        return Viewpoint(self.melee, who).value(self.rule.default_action.cost)

    # A round's life

    def open(self) -> None:
        melee, program = self.melee, self.program
        with program.when(self.is_between.now):
            with program.where(~(is_new := self.is_new.now)):
                self.end_round()
            with program.where(melee.goes_on):
                self.time.add(~is_new)
                self._clear()
                self._is_opening = True
                self.announce("round starts")
                with program.where(melee.goes_on):
                    self.spell.set(self.casting)
                    melee.count("answers", melee.stands(None) * (self.rules.declare != "no"))
                    with program.when(is_new):
                        self._make_rolls("fight")
                    self._make_rolls("round")
                    if self.deck:
                        self.deck.deal(self.announce)
                    self._is_opening = False
                    self._give_scores()
                    if self.rule.bids:
                        take_bids(self, self.rule.bids)

    def _clear(self) -> None:
        rules, bids = self.rules, self.rule.bids
        cleared = [
            self.is_new,
            self.is_between,
            self.taken,
            self.spent,
            self.shifted,
            self.spell,
            self.instant[1],
        ]
        cleared += [self.melee.rolls[name] for name, roll in self.rule.rolls.items() if roll.each == "round"]
        cleared += [self.pin, self.adjust] * rules.rolls_anew + [self.bid] * (not (bids and bids.once))
        cleared += [self.has_score] * (rules.rolls_anew or not self.scoring.repeats)
        for register in cleared:
            register.set(0)
        if self.deck:
            self.deck.open_round()
        self.order.open_round()

    def _give_scores(self) -> None:
        self._set_scores()
        with self.program.where(self.melee.stands(None)):
            self.has_score.set(self.deck.held.now > 0 if self.deck else 1)
        self.order.placed()

    def has_next(self) -> Lanes:
        has_next = self.order.has_next(self.due())
        self.is_between.set(~has_next)
        return has_next

    def step(self) -> None:
        program, due = self.program, self.due()
        who, found, wave, number = self.order.choose(due)
        with program.where(found):
            taken = self.taken[who]
            self.taken.add(1, who)
            with program.where(self.begin_turn(who, wave, number)):
                self._take_turn(
                    who, (self.taken[who] - 1 if self.is_moved else taken).at_most(self.taken.high - 1)
                )
        self.stop_lingering()

    def _take_turn(self, who: Lanes, taken: Lanes) -> None:
        melee, program = self.melee, self.program
        turn, able = self.turn_of(who, taken), melee.can_strike(who)
        melee.turns.add(~able)
        with program.where(able):
            melee.count_turn(who)
            melee.tallies["extra_turns"].add(taken > 0, who)
            with program.where(~(self.spell[who].equals(_SPOILED) & taken.equals(0))):
                attacks.land(melee, who, turn, self.settle)
        with program.where(melee.still_up(who)):
            view = Viewpoint(melee, who, melee.cast.turns, turn)
            acts = able & view.allowed()
            cost = acts.choose(self.cost(view), self._usual_cost(who))
            if cost.possible:
                self.spent.set_checked((self.spent[who] + cost).at_least(0), who)
            self.end_turn(who, acts, turn)

    # What blows and triggers do

    def withdraw(self, who: Lanes | None) -> None:
        """In rounds, only those who stand are ever due."""

    def spoil(self, who: Lanes) -> Lanes:
        spoiled = self.spell[who].equals(_CASTING) & self.taken[who].equals(0)
        if self.rule.simultaneous:
            spoiled &= (self.melee.up.now >= 0) & ~self._number(who).equals(self.present())
        with self.program.where(spoiled):
            self.spell.set(_SPOILED, who)
        return spoiled

    def shift(self, who: Lanes, later: Lanes) -> None:
        self.shifted.set_checked(self.shifted[who] + later * self.earning.sign, who)

    def move_beside(self, who: Lanes, before: bool) -> None:
        program, up = self.program, self.melee.up.now
        # Someone with one turn a round is found at their score, even if that turn is out of its order.
        number = ((self.taken[up] <= 1) & ~self._next_turn(up).exists).choose(self.score(up), self.present())
        self.adjust.set_checked(self.adjust[who] + number - self._number(who), who)
        with program.when(self._number(up).equals(number)):
            self._pin(who, up, before)
        if before:
            taken, spent = program.register(0, self.taken.high), program.register(0, self.spent.high)
            taken.set(self.taken[who])
            spent.set(self.spent[who])
            with program.repeat(lambda: self.earned(who, taken.now, spent.now).exists):
                turn, here = (
                    self.earned(who, taken.now, spent.now),
                    [self.instant[0].now, number * self.earning.sign],
                )
                taken.add(1)
                spent.set_checked((spent.now + self._usual_cost(who)).at_least(0))
                with program.where(~ranks.is_before(here, [turn.wave, turn.number])):
                    self.taken.set(taken.now, who)

    def _pin(self, moved: Lanes, beside: Lanes, before: bool) -> None:
        """Fix the order of everyone on one number as it is now, except for whoever is moved."""
        program, ties = self.program, ranks.packed([*self.due().ties, self.program.index])
        left, place = program.register(0, 1, program.size), program.register(-program.size, 0)
        left.set(self.melee.stands(None) & self._number(None).equals(self._number(beside)))
        left.set(0, moved)
        place.set(-program.total(1, left.now) - 1)
        with program.repeat(lambda: program.any(left.now)):
            left.set(0, each := ranks.first_of(ties, left.now))
            self.pin.set(place.now + (here := each.equals(beside)) * before, each)
            with program.where(here):
                self.pin.set(place.now + (not before), moved)
            place.add(here + 1)


def _nth(values: Sequence[Lanes], nth: Lanes) -> Lanes:
    found = values[0]
    for place, value in enumerate(values[1:], 1):
        found = nth.equals(place).choose(value, found)
    return found
