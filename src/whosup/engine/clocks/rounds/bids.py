"""Under some rules a round opens with bids, in which HP buy a better score."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from whosup.engine import health, mobs
from whosup.engine.board import Board
from whosup.engine.clocks.rounds.earning import Earned, Earning
from whosup.engine.clocks.rounds.state import PLACES, PROGRESS
from whosup.engine.clocks.waits import Answer, Bidding, Buy, Question, Wait
from whosup.engine.draft import Draft
from whosup.engine.names import Names, Who
from whosup.engine.state import Combatant, Rank, Slot
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, need_running, need_standing, own_slot, verb
from whosup.engine.viewer import Viewer
from whosup.errors import Refused
from whosup.rules.fields import whole
from whosup.rules.rule import Bids
from whosup.text import plural

_POINTS_TRIED = 60
"""Fewer than the lab tries, since this is worked out for every phone while a fight waits."""
_BUYS_SHOWN = 5


def may_bid(board: Board, bids: Bids, slot: Slot) -> int:
    """The most points that a slot could bid."""
    members = board.standing(slot)
    if not members or any(board.stat(member, "hp") is None for member in members):
        return 0
    return min(bids.limit(board.env_of(member)) for member in members)


@dataclass(frozen=True)
class BidWait(Wait):
    bids: Bids
    earning: Earning
    go_on: Callable[[Draft], None]

    phase, noun, headline = "bids", "bids", "Bids are open"
    hint, order_label = "bid NAME POINTS, then go", "Before bids"
    closing = Answer("Close the bids", "go", note="bids are paid now")

    def ask(self, board: Board, viewer: Viewer, slot: Slot) -> Question:
        place, most = board.read(PLACES, slot.id), may_bid(board, self.bids, slot)
        if self.bids.sealed and not viewer.runs(slot):
            return Question(most=most)
        if not most:
            return Question(offer=place.offer, excuse="cannot bid")
        if place.offer is None and not board.stat(board.lead(slot), "autopass"):
            return Question(True, ("Bid or pass?", f"Your score is {place.score}"), most=most)
        said = f"You bid {place.offer}" if place.offer else "You pass"
        return Question(
            False, (said, "You can change that until the bids close"), most=most, offer=place.offer
        )

    def bidding(self, board: Board, viewer: Viewer, slot: Slot) -> Bidding | None:
        if not (most := may_bid(board, self.bids, slot)):
            return None
        env, gains = board.env_of(board.lead(slot)), []
        hp, price = int(env["hp"]), self.bids.cost(env, 1)
        with suppress(Refused):
            gains = self._gains(board, viewer, slot, most)
        # The cheapest few, and always the best that HP can buy.
        shown = gains if len(gains) <= _BUYS_SHOWN else [*gains[: _BUYS_SHOWN - 2], *gains[-2:]]
        return Bidding(most, price, hp, tuple(Buy(n, n * price, hp - n * price, gain) for n, gain in shown))

    def _turns(self, board: Board, slot: Slot, points: int) -> list[Earned]:
        return board.once(("turns", slot.id, points), lambda: list(self.earning.left(board, slot, points)))

    def _gains(self, board: Board, viewer: Viewer, slot: Slot, most: int) -> list[tuple[int, str]]:
        """What each bid would gain, against the rivals and the bids that the viewer knows of."""
        had, rivals = self._turns(board, slot, 0), list[tuple[Rank, str]]()
        sealed, unrolled, caveat = self.bids.sealed and not viewer.gm, False, ""
        for other in board.standing_slots():
            if (name := viewer.name(board, other.id)) and board.side(other) != board.side(slot):
                place = board.read(PLACES, other.id)
                unrolled = unrolled or place.score is None
                caveat = " unless they outbid you" if sealed and self.bids.who(board.env(other)) else caveat
                turns = self._turns(board, other, 0 if sealed else place.offer or 0)
                rivals += [(turn.rank, name) for turn in turns[:1] if not had or turn.rank < had[0].rank]
        rivals.sort()
        gains = []
        for points in range(1, min(most, _POINTS_TRIED) + 1):
            turns = self._turns(board, slot, points)
            passed = [name for rank, name in rivals if turns and turns[0].rank < rank]
            rivals = rivals[: len(rivals) - len(passed)]
            words = [
                f"before {name if rivals or unrolled or caveat else 'every foe'}{caveat}"
                for name in passed[:1]
            ]
            if len(turns) > len(had):
                words.append(
                    "bonus turn" if turns[-1].kind == "bonus" else "another turn" if had else "a turn"
                )
            gains += [(points, ", ".join(words))] if words else []
            had = turns
        return gains

    def close(self, draft: Draft) -> None:
        draft.say("Bids close")
        for slot in list(draft.slots.values()):
            if (offer := draft.read(PLACES, slot.id).offer) is not None:
                self._charge(draft, slot, offer)
        draft.edit(PROGRESS).bids_held = True
        self.go_on(draft)

    def _charge(self, draft: Draft, bidder: Slot, offer: int) -> None:
        """A mob is parted by what each member can pay, so that one poor member does not shrink every bid."""

        def affords(member: Combatant) -> int:
            return min(offer, self.bids.limit(draft.env_of(member)))

        for slot in mobs.split_odd(draft, bidder, affords, "their bid differs"):
            payers, place = draft.standing(slot), draft.edit(PLACES, slot.id)
            if (points := min(map(affords, payers), default=0)) != offer:
                shrinks = f"'s bid shrinks from {offer} to {points}, all that they can pay"
                draft.say(slot.id, shrinks, to="party", notice=True)
            place.offer, place.bid = None, self.earning.with_bid(place.bid, points)
            if points:
                costs = [self.bids.cost(draft.env_of(member), points) for member in payers]
                paid = f"{costs[0]} HP{' each' * (len(payers) > 1)}"
                draft.say(
                    slot.id,
                    f" buys {plural(points, 'point')}",
                    detail=paid,
                    to="party" if self.bids.sealed else "all",
                )
                for member, cost in zip(payers, costs, strict=True):
                    health.pay(draft, member, cost)


@verb("bid NAME POINTS", (2, None), players=ForPlayers((1, 1)))
def bid(draft: Draft, command: Command) -> None:
    """Spend HP on a better score. 0 passes, or withdraws a bid."""
    if (bids := draft.rule.bids) is None:
        raise Refused("this rule has no bids")
    need_running(draft)
    if draft.now.phase != BidWait.phase:
        raise Refused("bids are closed")
    who, points = Names(draft).one(" ".join(command.words[:-1])), whole(command.words[-1], "a bid", low=0)
    need_standing(draft, who)
    if points:
        _check_bid(draft, bids, who, points)
    if bids.sealed and who.is_member and len(draft.standing(who.slot)) > 1:
        # Everyone would see the member leave the mob, and so know of the bid.
        raise Refused(f"a sealed bid is the whole mob's; split {draft.name(who.id)} off first")
    slot = own_slot(draft, who) if points != (draft.read(PLACES, who.slot.id).offer or 0) else who.slot
    draft.edit(PLACES, slot.id).offer = points
    draft.say(slot.id, f" bids {points}" if points else " does not bid", to="gm" if bids.sealed else "all")


def _check_bid(draft: Draft, bids: Bids, who: Who, points: int) -> None:
    for member in (member for member in who.members if not member.down):
        env = draft.env_of(member)
        if not bids.who(env):
            raise Refused(f"{member.name} may not bid under this rule")
        if draft.stat(member, "hp") is None:
            raise Refused(f"{member.name} has no HP to bid; give them some with set")
        if bids.most and points > bids.most(env):
            raise Refused(f"a bid is at most {plural(bids.most(env), 'point')}")
        if points > (limit := bids.limit(env)):
            raise Refused(
                f"{member.name} can bid at most {limit}: they have {env['hp']} HP, "
                f"must keep {bids.keep(env)}, and a point costs {bids.price(env)}"
            )
