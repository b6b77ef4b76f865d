"""The round clock in lanes: a round's life, and what blows and triggers do during it."""

from whosup.engine.clocks.rounds.scoring import FormulaScoring
from whosup.formula.tree import Given
from whosup.lab.simulate.lanes import NeedsTheEngine, attacks, ranks, round_moves
from whosup.lab.simulate.lanes.melee import Melee
from whosup.lab.simulate.lanes.round_bids import take_bids
from whosup.lab.simulate.lanes.round_orders import order_of
from whosup.lab.simulate.lanes.round_scores import RoundScores
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
from whosup.lab.simulate.machine.values import Lanes

_CASTING, _SPOILED = 1, 2


class RoundLanes(RoundScores):
    busy_share = 1 / 4

    def __init__(self, melee: Melee) -> None:
        super().__init__(melee)
        actions = self.rule.actions
        self._refuse_corners()
        self.is_between, self.bids_held = melee.shared(1), melee.shared(0)
        self.casting = self.program.table(
            [any(actions[c.action].spoils for c in own) for own in self.declared]
        )
        self.spell = melee.own(0, 0, _SPOILED * self.casting.high)
        of_scores = [*self.scoring.formulas, *(action.adds for action in actions.values())]
        is_live = isinstance(self.scoring, FormulaScoring) and self.scoring.live
        self._scores_change = is_live and any(map(self.follows_the_fight, of_scores))
        formulas = [*of_scores, *self.rules.formulas, *self.rule.ties]
        self._can_change = self.is_moved or self.is_shifted or any(map(self.follows_the_fight, formulas))
        self._is_opening = False
        """True while the part of the program that comes before the round's scores is being written."""
        self.order = order_of(self)

    def _refuse_corners(self) -> None:
        chosen = {choice.action for fighter in self.melee.cast.fighters for choice in fighter.entrant.actions}
        refusable = any(self.rule.actions[name].only_if for name in chosen)
        if refusable and self.rules.declare != "no":
            raise NeedsTheEngine("its declared actions are not always allowed")
        may_pass = refusable or self.melee.is_helpless(None).possible
        if may_pass and any(step.optional for step in self.earning.steps.all):
            raise NeedsTheEngine("someone may have to let a step pass")
        is_variable = any(isinstance(formula.tree, Given) for formula in self.scoring.formulas[:1])
        if self.is_moved and (self.deck or is_variable or not self.rules.by_rank):
            raise NeedsTheEngine("its triggers move people among cards, tokens, picks or variables")

    def refresh(self) -> None:
        if self._can_change and not self._is_opening:
            if self._scores_change:
                self._set_scores()
            self.order.placed()
            self.note_dues()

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
        cleared = [self.is_new, self.is_between, self.instant[1]]
        cleared += [self.taken, self.spent, self.shifted, self.spell]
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
                # A trigger for the turn's start can move them past some of their turns.
                taken = self.taken[who] - 1 if self.is_moved else taken
                self._take_turn(who, taken.at_most(self.taken.high - 1))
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
            cost = acts.choose(self.cost(view), self.usual_cost(who))
            if cost.possible:
                self.spent.set_checked((self.spent[who] + cost).at_least(0), who)
            self.end_turn(who, acts, turn)

    # What blows and triggers do

    def withdraw(self, who: Lanes | None) -> None:
        """Only those who stand are ever due. A turn that is lost half way still has its usual cost."""
        if who is not None and self.melee.happenings.triggers:
            with self.program.where(self.melee.up.now.equals(who)):
                self.spent.set_checked((self.spent[who] + self.usual_cost(who)).at_least(0), who)

    def revive(self, who: Lanes) -> None:
        """They keep their place, unless that could now be behind the turn that the round has reached."""
        if self.rules.by_rank and not self._is_opening:
            turn, reached = self.next_turn(who), [register.now for register in self.instant]
            is_behind = (
                turn.exists & ~ranks.is_before(reached, [turn.wave, turn.number]) & (self.taken[who] > 0)
            )
            self.program.require(
                ~is_behind & (not self._can_change), "someone can get up again in a new place"
            )

    def spoil(self, who: Lanes) -> Lanes:
        spoiled = self.spell[who].equals(_CASTING) & self.taken[who].equals(0)
        if self.rule.simultaneous:
            spoiled &= (self.melee.up.now >= 0) & ~self.number_of(who).equals(self.present())
        with self.program.where(spoiled):
            self.spell.set(_SPOILED, who)
        return spoiled

    def shift(self, who: Lanes, later: Lanes) -> None:
        self.shifted.set_checked(self.shifted[who] + later * self.earning.sign, who)

    def move_beside(self, who: Lanes, before: bool) -> None:
        round_moves.move_beside(self, who, before)
