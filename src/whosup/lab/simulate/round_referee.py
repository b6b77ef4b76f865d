"""The referee's part in rounds."""

from whosup.engine.clocks.bidding import may_bid
from whosup.engine.clocks.rounds.bids import BidWait
from whosup.engine.clocks.rounds.deck import CardWait
from whosup.engine.clocks.rounds.declarations import DeclarationWait
from whosup.engine.clocks.rounds.earning import score_env
from whosup.engine.clocks.rounds.orders.bag import TokenWait
from whosup.engine.clocks.rounds.state import PLACES
from whosup.engine.clocks.waits import PickWait
from whosup.lab.odds.outcomes import POINTS_LIMIT
from whosup.lab.odds.rounds import in_rounds
from whosup.lab.simulate.referee import Referee, name_of


class RoundReferee(Referee):
    def _take_turn(self, who: int) -> None:
        place, fighter = self.board.read(PLACES, self._ids[who]), self.cast.fighters[who]
        step = (place.taken - 1) % len(fighter.pattern)
        turn = self.board.now.up
        self._count_turn(who, extra=place.taken > 1)
        if not (place.spoiled and place.taken == 1):
            self._pending[who] = step
            self._land(who)
        self._act(turn, fighter.pattern[step])

    def _answer_wait(self) -> None:
        match self.board.clock.wait(self.board):
            case DeclarationWait():
                self._declare()
            case BidWait():
                self._bid()
            case PickWait() as wait:
                self._pick(wait)
            case CardWait(dealer):
                card = self._chance.choice(dealer.in_deck(self.board))
                self._do("deal", self.board.name(dealer.owing(self.board)[0].id), card.name)
            case TokenWait(order):
                token = self._chance.choice(list(order.inside(self.board).elements()))
                self._do("draw", token.side or (self.board.name(token.owner) if token.owner else "end"))
            case _:
                super()._answer_wait()

    def _pick(self, wait: PickWait) -> None:
        """One of the picker's own side if there is one, and of those whoever has had the fewest turns."""
        board = self.board
        side = board.side(board.slots[wait.picker]) if wait.picker else ""
        choices = self._chance.sample(wait.choices, len(wait.choices))
        picked = min(
            choices, key=lambda id: (board.side(board.slots[id]) != side, board.read(PLACES, id).taken)
        )
        self._do("pick", board.name(picked))

    def _declare(self) -> None:
        for who in self._standing():
            fighter = self.cast.fighters[who]
            if not all(self._allowed(who, choice) for choice in fighter.falls.declared):
                continue
            choices = fighter.falls.declared
            stats = None if choices[0].name else choices[0].stats
            self._do("declare", name_of(fighter), ",".join(choice.label for choice in choices), stats=stats)
        self._do("go")

    def _bid(self) -> None:
        before = {who: self.hp(who) for who in self._standing()}
        for who, points in [(who, self._offer(who)) for who in before]:
            if points:
                self._do("bid", name_of(self.cast.fighters[who]), points)
        self._do("go")
        for who, hp in before.items():
            self.tallies[who]["lost_to_bids"] += hp - self.hp(who)

    def _offer(self, who: int) -> int:
        board, tactic, slot = self.board, self.cast.fighters[who].tactic, self._slot(who)
        if tactic.aim == "never" or (bids := board.rule.bids) is None:
            return 0
        falls, rivals = (
            in_rounds(self.cast.fighters[who].falls),
            [self._slot(foe).due for foe in self._foes(who)],
        )
        for points in range(min(POINTS_LIMIT, may_bid(board, bids, slot)) + 1):
            left = self.hp(who) - bids.cost(self._env(who), points)
            if bids.pays == "hp" and left < tactic.floor(self.start_hp[who]):
                break
            if (turn := next(falls.earning.left(board, slot, points), None)) is None:
                continue
            if tactic.aim == "first":
                reached = all(turn.rank < due for due in rivals if due)
            else:
                # The engine would foresee the default action's cost, and this fighter's may differ.
                choice, score = falls.entrant.actions[0], board.read(PLACES, slot.id).score or 0
                spent = max(
                    0, board.rule.actions[choice.action].cost(falls.with_choice(self._env(who), choice))
                )
                second = falls.earning.turn(
                    score_env(board, slot), falls.earning.with_bid(score, points), 1, spent
                )
                reached = turn.kind != "surprise" and second is not None
            if reached:
                return points
        return 0
