"""Under some rules a round opens with bids, in which HP or the like buy a better score."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from whosup.engine import mobs
from whosup.engine.board import Board
from whosup.engine.clocks.bidding import POINTS_TRIED, charge, may_bid, priced
from whosup.engine.clocks.rounds.earning import Earned, Earning
from whosup.engine.clocks.rounds.state import PLACES, PROGRESS
from whosup.engine.clocks.waits import Answer, Bidding, Question, Wait
from whosup.engine.draft import Draft
from whosup.engine.names import Who
from whosup.engine.state import Combatant, Rank, Slot
from whosup.engine.verbs import own_slot
from whosup.engine.viewer import Viewer
from whosup.errors import Refused
from whosup.rules.rule import Bids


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
            return Question(True, ("Bid or pass?", f"Your initiative is {place.score}"), most=most)
        said = f"You bid {place.offer}" if place.offer else "You pass"
        return Question(
            False, (said, "You can change that until the bids close"), most=most, offer=place.offer
        )

    def bidding(self, board: Board, viewer: Viewer, slot: Slot) -> Bidding | None:
        if not (most := may_bid(board, self.bids, slot)):
            return None
        gains = []
        with suppress(Refused):
            gains = self._gains(board, viewer, slot, most)
        return priced(board, self.bids, slot, gains)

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
        for points in range(1, min(most, POINTS_TRIED) + 1):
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
        draft.say("The bids close")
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
                charge(draft, self.bids, slot, points)

    def take(self, draft: Draft, who: Who, points: int) -> None:
        if self.bids.sealed and who.is_member and len(draft.standing(who.slot)) > 1:
            # Everyone would see the member leave the mob, and so know of the bid.
            raise Refused(f"a sealed bid is the whole mob's; split {draft.name(who.id)} off first")
        slot = own_slot(draft, who) if points != (draft.read(PLACES, who.slot.id).offer or 0) else who.slot
        draft.edit(PLACES, slot.id).offer = points
        draft.say(
            slot.id, f" bids {points}" if points else " does not bid", to="gm" if self.bids.sealed else "all"
        )
