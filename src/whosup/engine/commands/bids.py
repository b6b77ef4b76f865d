"""Paying to go sooner. The clock says when bids are taken, and what they buy."""

from whosup.engine.clocks.bidding import may_bid
from whosup.engine.draft import Draft
from whosup.engine.names import Names, Who
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, need_running, need_standing, verb
from whosup.errors import Refused, with_hint
from whosup.rules.fields import whole
from whosup.rules.rule import Bids
from whosup.text import plural


@verb("bid NAME POINTS", (2, None), players=ForPlayers((1, 1)))
def bid(draft: Draft, command: Command) -> None:
    """Pay to go sooner, for one combatant or a whole side. 0 passes, or withdraws a bid."""
    if (bids := draft.rule.bids) is None:
        raise Refused("this rule has no bids")
    need_running(draft)
    if not draft.clock.takes_bids(draft):
        raise Refused("bids are closed")
    names, name, points = Names(draft), " ".join(command.words[:-1]), whole(command.words[-1], "a bid", low=0)
    if name not in names and (side := names.on_side(name)):
        standing = [who for who in side if draft.standing(who.slot) and draft.clock.may_bid(draft, who.slot)]
        if not (bidders := [who for who in standing if points <= may_bid(draft, bids, who.slot)]):
            raise Refused(f"nobody on that side can bid {points} just now")
    else:
        bidders = [names.one(name)]
        need_standing(draft, bidders[0])
    for who in bidders:
        if points:
            _check_bid(draft, bids, who, points)
        draft.clock.bid(draft, who, points)


def _check_bid(draft: Draft, bids: Bids, who: Who, points: int) -> None:
    for member in (member for member in who.members if not member.down):
        env = draft.env_of(member)
        if not bids.who(env):
            raise Refused(f"{member.name} may not bid under this rule")
        if draft.worked_out(member, bids.pays) is None:
            raise with_hint(f"{member.name} has no {bids.currency} to bid", "give them some with set")
        if bids.most and points > bids.most(env):
            raise Refused(f"a bid is at most {plural(bids.most(env), 'point')}")
        if points > (limit := bids.limit(env)):
            raise Refused(
                f"{member.name} can bid at most {limit}: they have {bids.purse(env)} {bids.currency}, "
                f"must keep {bids.keep(env)}, and a point costs {bids.price(env)}"
            )
