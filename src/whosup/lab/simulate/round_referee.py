"""The referee's part in rounds."""

from dataclasses import replace

from whosup.engine.clocks.bidding import may_bid
from whosup.engine.clocks.rounds.bids import BidWait
from whosup.engine.clocks.rounds.declarations import DeclarationWait
from whosup.engine.clocks.rounds.earning import score_env
from whosup.engine.clocks.rounds.orders.bag import BAG, END, BagOrder, TokenWait
from whosup.engine.clocks.rounds.state import PLACES
from whosup.engine.clocks.waits import PickWait
from whosup.engine.draft import Draft
from whosup.engine.state import Turn
from whosup.engine.tokenize import Command
from whosup.lab.odds.rounds import rounds_of
from whosup.lab.simulate.fighters import PICKS, Cast
from whosup.lab.simulate.lanes.round_deck import soonest_first
from whosup.lab.simulate.referee import Referee
from whosup.rules.rule import Bids


class RoundReferee(Referee):
    def __init__(self, cast: Cast, seed: int, fight: int, real: bool) -> None:
        # The engine has its own way of drawing cards and tokens, so these are always given to it.
        clock = rounds_of(cast.rule)
        super().__init__(cast, seed, fight, real or bool(clock.deck) or isinstance(clock.order, BagOrder))

    def _have_turn(self, who: int, turn: Turn) -> None:
        place, pattern = self.board.read(PLACES, turn.slot), self.cast.fighters[who].pattern
        step = (place.taken - 1) % len(pattern)
        if able := self._count_turn(who):
            self.tallies[who]["extra_turns"] += place.taken > 1
            if not (place.spoiled and place.taken == 1):
                self._land(who, step)
        if self._is_up(turn):
            self._watch(self.board)
            if able and self._allowed(who, pattern[step]):
                self._act(pattern[step])
            else:
                self._do("pass")

    def _give_what_is_owed(self) -> bool:
        if super()._give_what_is_owed():
            return True
        # Cards come before bids, as they do when the program deals.
        if not (dealer := rounds_of(self.board.rule).deck) or not (owing := dealer.owing(self.board)):
            return False
        cards = soonest_first(dealer, dealer.in_deck(self.board))
        card = cards[self.dice.die("card", self.counts["cards"])(len(cards)) - 1]
        self.counts.update(["cards", "rolls"])
        self._do("deal", self.board.name(owing[0].id), card.name)
        return True

    def _go_on(self) -> None:
        match self.board.clock.wait(self.board):
            case DeclarationWait():
                self._declare()
            case BidWait(bids):
                self._take_bids(bids)
            case PickWait() as wait:
                self._pick(wait)
            case TokenWait(order):
                inside = sorted(order.inside(self.board).elements(), key=lambda t: (t == END, t.owner))
                token = inside[self.dice.die("token", self.board.now.time, len(inside))(len(inside)) - 1]
                self.counts["rolls"] += 1
                self._do("draw", self.board.name(token.owner) if token.owner else "end")
            case _:
                self._do("go")

    def _amend(self, draft: Draft, command: Command) -> None:
        """A token is drawn by its owner's name, to say which it is. Their side still picks who uses it."""
        if command.verb == "draw" and (token := draft.read(BAG).drawn):
            draft.edit(BAG).drawn = replace(token, named=False)

    def _pick(self, wait: PickWait) -> None:
        """One of the picker's own side if there is one, and otherwise as the cast's policy says."""
        board, policy = self.board, PICKS[self.cast.picks]
        side = board.side(board.slots[wait.picker]) if wait.picker else ""

        def rank(id: int) -> tuple[bool, int]:
            taken, hp = board.read(PLACES, id).taken, self.hp(self._ids.index(id))
            return board.side(board.slots[id]) != side, taken * policy.per_turn + hp * policy.per_hp

        best = min(map(rank, wait.choices))
        level = [id for id in wait.choices if rank(id) == best]
        place = self.dice.die("pick", self._turns)(len(level)) - 1 if policy.by_chance else 0
        self.counts["answers"] += 1
        self._do("pick", board.name(level[place]))

    def _declare(self) -> None:
        for who, fighter in enumerate(self.cast.fighters):
            choices = fighter.falls.declared
            if not self._combatant(who).down and all(self._allowed(who, choice) for choice in choices):
                stats = None if choices[0].name else choices[0].stats
                self.counts["answers"] += 1
                self._do(
                    "declare", self._name(who), ",".join(choice.label for choice in choices), stats=stats
                )
        self._do("go")

    def _take_bids(self, bids: Bids) -> None:
        self.counts["answers"] += sum(
            may_bid(self.board, bids, self._slot(who)) > 0 for who in self.standing()
        )
        for who, points in [(who, self._offer(who, bids)) for who in self.standing()]:
            if points:
                self._bid(who, points, bids)
        self._do("go")

    def _offer(self, who: int, bids: Bids) -> int:
        board, fighter, slot = self.board, self.cast.fighters[who], self._slot(who)
        earning, place, choice = (
            rounds_of(board.rule).earning,
            board.read(PLACES, slot.id),
            fighter.entrant.actions[0],
        )
        if (tactic := fighter.tactic).aim == "never":
            return 0
        if tactic.formula:
            return min(self._by_formula(who, tactic.formula, board.now.time), self._affordable(who, bids))
        rivals = [due for foe in self._foes(who) if (due := self._slot(foe).due)]
        # The engine would foresee the default action's cost, and this fighter's may differ.
        spent = max(0, board.rule.actions[choice.action].cost(board.env_of(board.lead(slot), choice.stats)))

        def reaches_the_aim(points: int) -> bool:
            if (turn := next(earning.left(board, slot, points), None)) is None or tactic.aim == "first":
                return turn is not None and all(turn.rank < due for due in rivals)
            score = earning.with_bid(place.score or 0, points)
            second = earning.turn(score_env(board, slot), score, 1, spent, dealt=place.dealt)
            return turn.kind != "surprise" and second is not None

        return next(filter(reaches_the_aim, range(self._affordable(who, bids) + 1)), 0)
