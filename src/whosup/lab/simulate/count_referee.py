"""The referee's part on the count clock."""

from whosup.lab.odds.count import count_of
from whosup.lab.simulate import dice
from whosup.lab.simulate.referee import Referee, name_of


class CountReferee(Referee):
    def _first_wait_reads(self) -> frozenset[str]:
        return count_of(self.cast.rule).first.reads

    def _take_turn(self, who: int) -> None:
        if who in self._pending:
            return self._land(who)
        fighter = self.cast.fighters[who]
        step = self.tallies[who]["turns"] % len(fighter.pattern)
        choice = fighter.pattern[step]
        action, env = self.cast.rule.actions[choice.action], fighter.falls.with_choice(self._env(who), choice)
        counter = self.tallies[who]["turns"] * len(self._ids) + self.cast.leads[who]
        totals = self._roll(who, env, ("action", False), action.reads, self._bits(dice.FALL, counter))
        self._count_turn(who)
        self._pending[who] = step
        if action.timing(self.board.env(self._slot(who)) | env | totals).lands == 0:
            self._land(who)
        self._act(choice)
        if owed := self._slot(who).owed:
            self._do("roll", name_of(fighter), *(totals[name] for name in owed))
        return None
