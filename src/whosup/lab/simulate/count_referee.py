"""The referee's part on the count clock."""

from whosup.engine.clocks.count.timing import PLACES
from whosup.engine.state import Stats, Turn
from whosup.lab.odds.count import count_of
from whosup.lab.simulate.referee import Referee
from whosup.rules.rule import Action, Bids


class CountReferee(Referee):
    def _step(self, who: int) -> int:
        """The step of their pattern that their latest turn had."""
        return (self.tallies[who]["turns"] - 1) % len(self.cast.fighters[who].pattern)

    def _go_on(self) -> None:
        stop = self.board.now.stop
        assert stop is not None
        self.length, who = stop.time, self._ids.index(stop.slot)
        self.counts["answers"] += 1
        self._land(who, self._step(who))
        self._do("land")

    def _have_turn(self, who: int, turn: Turn) -> None:
        if (landed := self.board.read(PLACES, turn.slot).landed) and not landed.spoiled:
            self._land(who, self._step(who))
        for bidder in self.standing() if self.cast.has_bidders else ():
            if self._is_up(turn) and not self.is_over and (bids := self.cast.rule.bids):
                self._consider_bid(bidder, bids)
        if self._is_up(turn) and not self.is_over:
            self._take_turn(who, turn)

    def _consider_bid(self, who: int, bids: Bids) -> None:
        """A named tactic bids just enough to come before every waiting foe. A formula bids once a wait."""
        board, clock, tactic = self.board, count_of(self.cast.rule), self.cast.fighters[who].tactic
        own, *theirs = (clock.number(board, self._slot(each)) for each in (who, *self._foes(who)))
        if tactic.aim == "never" or own is None or own <= board.now.time:
            return
        goal, points = min((count for count in theirs if count is not None), default=None), 0
        if tactic.formula:
            if self.tallies[who]["may_bid_from"] <= (tick := self._turns_of(who)):
                points = min(self._by_formula(who, tactic.formula, tick), self._affordable(who, bids))
                self.tallies[who]["may_bid_from"] = tick + 1
        elif goal is not None and board.now.time < goal <= own:
            points = (own - goal) // max(1, clock.bid_counts(board.env_of(self._combatant(who)))) + 1
        if 0 < points <= self._affordable(who, bids):
            self.counts["answers"] += 1
            self._bid(who, points, bids)

    def _rolls(self, who: int, action: Action, stats: Stats) -> dict[str, int]:
        stats = self.board.stats(self._combatant(who)) | stats
        needed = (roll for name, roll in self.cast.rule.rolls.items() if name in action.reads)
        return {r.name: self._roll(who, r, stats) for r in needed if r.each == "action"}

    def _take_turn(self, who: int, turn: Turn) -> None:
        rule, able = self.cast.rule, self._count_turn(who)
        choice = self.cast.fighters[who].pattern[self._step(who)]
        action = rule.actions[choice.action]
        if acts := able and self._allowed(who, choice):
            env = self.board.env(self._slot(who), self.board.stats(self._combatant(who)) | choice.stats)
            if action.timing(env | self._rolls(who, action, choice.stats)).lands == 0:
                self._land(who, self._step(who))
        if not self._is_up(turn):
            return
        self._watch(self.board)
        if acts and self._allowed(who, choice):
            self._act(choice)
        else:
            self._do("pass")
