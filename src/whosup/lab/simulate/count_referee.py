"""The referee's part on the count clock."""

from whosup.engine.clocks.bidding import may_bid
from whosup.lab.odds.count import count_of
from whosup.lab.simulate import dice
from whosup.lab.simulate.referee import Referee, name_of


class CountReferee(Referee):
    def _first_wait_reads(self) -> frozenset[str]:
        return count_of(self.cast.rule).first.reads

    def _bid(self) -> None:
        """As each turn begins, whoever has a tactic bids just enough to come before every waiting foe."""
        bids, clock = self.cast.rule.bids, count_of(self.cast.rule)
        for who in self._standing() if bids else ():
            board, tactic, hp, env = self.board, self.cast.fighters[who].tactic, self.hp(who), self._env(who)
            own, *theirs = (clock.number(board, self._slot(each)) for each in (who, *self._foes(who)))
            goal = min((count for count in theirs if count is not None), default=None)
            if (
                not bids
                or tactic.aim == "never"
                or own is None
                or goal is None
                or not board.now.time < goal <= own
            ):
                continue
            points = (own - goal) // max(1, clock.bid_counts(env)) + 1
            spares = bids.pays != "hp" or hp - bids.cost(env, points) >= tactic.floor(self.start_hp[who])
            if spares and points <= may_bid(board, bids, self._slot(who)):
                self._do("bid", name_of(self.cast.fighters[who]), points)
                self.tallies[who]["lost_to_bids"] += hp - self.hp(who)

    def _take_turn(self, who: int) -> None:
        if who in self._pending:
            return self._land(who)
        self._bid()
        fighter, turn = self.cast.fighters[who], self.board.now.up
        step = self.tallies[who]["turns"] % len(fighter.pattern)
        choice = fighter.pattern[step]
        action, env = self.cast.rule.actions[choice.action], fighter.falls.with_choice(self._env(who), choice)
        counter = self.tallies[who]["turns"] * len(self._ids) + self.cast.leads[who]
        totals = self._roll(who, env, ("action", False), action.reads, self._bits(dice.FALL, counter))
        self._count_turn(who)
        if not self._allowed(who, choice):
            return self._do("pass")
        self._pending[who] = step
        if action.timing(self.board.env(self._slot(who)) | env | totals).lands == 0:
            self._land(who)
        self._act(turn, choice)
        if (owed := self._slot(who).owed) and totals.keys() >= set(owed):
            self._do(
                "roll", name_of(fighter), *(self.cast.rule.dice_notation.show(totals[name]) for name in owed)
            )
        return None
