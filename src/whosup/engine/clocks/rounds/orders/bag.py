"""Tokens are drawn from a bag, one for each turn, until a token that ends the round comes out."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from hashlib import blake2b

from whosup.engine.board import Board
from whosup.engine.clocks.rounds.earning import Earned, Earning
from whosup.engine.clocks.rounds.orders.base import Order
from whosup.engine.clocks.rounds.state import PROGRESS
from whosup.engine.clocks.waits import Answer, Button, Chip, DiceWait, Offer, PickWait, Pile, Wait, side_name
from whosup.engine.draft import Draft
from whosup.engine.names import Names
from whosup.engine.records import Records
from whosup.engine.rolls import QUEUE_LIMIT
from whosup.engine.state import BEFORE_ALL, Slot
from whosup.engine.tokenize import Command
from whosup.engine.verbs import need_not_ended, verb
from whosup.engine.viewer import GM, Viewer
from whosup.errors import Refused, unknown
from whosup.rules.build import Linker
from whosup.rules.declared import Mistake
from whosup.rules.fields import PARTY
from whosup.rules.model import Section, Text
from whosup.text import listed, name_key

TOKEN_LIMIT = 100
"""For one combatant, and for the tokens that end the round."""


class BagSection(Section):
    tokens: Text = "1"
    pooled: Text = "no"
    end_tokens: Text = "1"
    fallen_stay_in: Text = "yes"


@dataclass(frozen=True)
class Token:
    """One that was drawn, or that is asked for. With neither an owner nor a side it ends the round."""

    owner: int | None = None
    side: str = ""
    """The side that shares it, if it is pooled."""
    named: bool = False
    """The GM asked for it by its owner's name, so the owner takes the turn even though it is pooled."""


END = Token()


@dataclass
class Share:
    """The tokens that one slot put in, and that are still there. They outlast the slot."""

    left: int = 0
    side: str = ""
    pooled: bool = False


@dataclass
class Bag:
    drawn: Token | None = None
    """The token that is out, and whose turn has not begun."""
    used: tuple[Token, ...] = ()
    """This round's latest tokens, for the screens. The last is for the latest turn."""
    queue: tuple[Token, ...] = ()


BAG = Records("bag", Bag)
SHARES = Records("bag shares", Share)
_USED_KEPT = 12


@dataclass(frozen=True)
class TokenWait(Wait):
    order: "BagOrder"

    noun, headline, about = "a token", "Draw a token", "Tap the token that came out of the real bag."
    hint = "draw TOKEN, or go to let the program draw"
    closing = Answer("Draw for me", "go")

    def offers(self, board: Board, viewer: Viewer) -> list[Offer]:
        buttons = (
            Button(_label(board, GM, token), "draw", (token.owner or token.side or "end",))
            for token in self.order.contents(board, GM)
        )
        return [Offer("Which token came out?", tuple(buttons), awaited=True)] if viewer.gm else []

    def why_nobody_is_up(self, board: Board) -> str:
        return "the fight waits for a token"

    def close(self, draft: Draft) -> None:
        self.order.take(draft, self.order.at_random(draft, self.order.inside(draft)))


def _label(board: Board, viewer: Viewer, token: Token) -> str:
    if token == END:
        return "End of round"
    return side_name(viewer, token.side) if token.side else str(viewer.name(board, token.owner or 0))


class BagOrder(Order):
    key, section, goes_by_rank, foreseeable, has_turn = "bag", BagSection, False, False, "yes"

    def __init__(self, linker: Linker, earning: Earning) -> None:
        super().__init__(linker, earning)
        section = linker.section(BagSection)
        self.tokens = linker.formula(section.tokens, "bag", "tokens", sees=linker.lasting)
        self.pooled = linker.formula(section.pooled, "bag", "pooled")
        self.end_tokens = linker.constant(section.end_tokens, "bag", "end_tokens", low=0)
        self.fallen_stay_in = bool(linker.constant(section.fallen_stay_in, "bag", "fallen_stay_in"))
        self.formulas = [self.tokens, self.pooled]
        if self.end_tokens > TOKEN_LIMIT:
            raise Mistake(("bag", "end_tokens"), f"this is over the limit of {TOKEN_LIMIT}")
        if linker.file.steps:
            raise Mistake(("steps",), "a bag decides every turn, so it cannot have steps")

    # What is in the bag

    def inside(self, board: Board) -> Counter[Token]:
        tokens = Counter({END: self.end_tokens})
        for id, share in board.table(SHARES).items():
            if self.fallen_stay_in or (id in board.slots and board.stands(board.slots[id])):
                tokens[Token(id, share.side * share.pooled)] = share.left
        return +tokens

    def contents(self, board: Board, viewer: Viewer) -> Counter[Token]:
        """The tokens that a viewer may know of, with each side's pool as one kind and the end last."""
        kinds = Counter[Token]()
        for token, count in sorted(self.inside(board).items(), key=lambda pair: pair[0] == END):
            if token.owner is None or viewer.name(board, token.owner):
                side = token.side if viewer.gm or token.side in ("", PARTY) else "foes"
                kinds[Token(side=side) if side else token] += count
        return kinds

    def _users(self, board: Board, token: Token) -> list[Slot]:
        own = [slot for slot in board.in_order() if slot.id == token.owner]
        if not token.side or (token.named and own):
            return own
        return [s for s in board.in_order() if board.side(s) == token.side and self.pooled(board.env(s))]

    def _is_usable(self, board: Board) -> bool:
        """Whether any token that is left could give someone a turn."""
        return any(self._users(board, token) for token in self.contents(board, GM) if token != END)

    def piles(self, board: Board, viewer: Viewer) -> Iterator[Pile]:
        def chip(token: Token, count: int = 1) -> Chip:
            party = token.side == PARTY if token.side or not token.owner else board.known(token.owner).party
            return Chip(_label(board, viewer, token), count, None if token == END else party)

        bag = board.read(BAG)
        yield Pile("In the bag", tuple(chip(*pair) for pair in self.contents(board, viewer).items()))
        out = [*bag.used, *filter(None, [bag.drawn])]
        if seen := [token for token in out if token.owner and viewer.name(board, token.owner)]:
            chips = (replace(chip(token), state="now" if token is out[-1] else "spent") for token in seen)
            yield Pile("Drawn", tuple(chips))

    # Drawing

    def choose(self, board: Board) -> Slot | Wait | None:
        if any(slot.owed for slot in board.in_order()):
            return DiceWait(everyone=True)
        if (token := board.read(BAG).drawn) is None:
            return TokenWait(self) if self._is_usable(board) else None
        users = self._users(board, token)
        if len(users) < 2:
            return next(iter(users), None)
        return PickWait(tuple(sorted(s.id for s in users)), token.side, owner=token.owner)

    def prepare(self, draft: Draft) -> None:
        while not any(slot.owed for slot in draft.in_order()):
            if (drawn := draft.read(BAG).drawn) == END or (drawn and self._users(draft, drawn)):
                return
            if drawn:
                self._announce(draft, drawn, " token is passed over, since nobody can use it")
                self._use(draft, drawn)
            elif token := self._next_token(draft):
                self.take(draft, token)
            else:
                return

    def _next_token(self, draft: Draft) -> Token | None:
        """None if nothing is to be drawn, or if the token must come from a real bag."""
        usable, under_way = self._is_usable(draft), draft.read(PROGRESS).reached is not None
        if not (usable or (under_way and self.end_tokens)):
            return None
        while draft.read(BAG).queue:
            wanted, *rest = draft.read(BAG).queue
            draft.edit(BAG).queue = tuple(rest)
            if token := self.find(draft, wanted):
                return token
            draft.say(
                f"The next token {_label(draft, GM, wanted)} is dropped: it is not in the bag",
                to="gm",
                notice=True,
            )
        if not usable:
            return END
        real = any(draft.stat(draft.lead(slot), "real") for slot in draft.standing_slots())
        return (
            None if real and len(self.contents(draft, GM)) > 1 else self.at_random(draft, self.inside(draft))
        )

    def find(self, draft: Draft, wanted: Token) -> Token | None:
        """A token in the bag that answers to a name, a side or the end."""
        inside, shares = self.inside(draft), draft.table(SHARES)
        if wanted == END:
            return END if END in inside else None
        id = wanted.owner and draft.slot_of(wanted.owner)
        slot = draft.slots.get(id or 0)
        side = draft.side(slot) if slot and self.pooled(draft.env(slot)) else wanted.side
        fitting = Counter(
            {
                token: count
                for token, count in inside.items()
                if token.owner
                and (name_key(shares[token.owner].side) == name_key(side) if side else token.owner == id)
            }
        )
        if slot and side and fitting:
            own = Token(slot.id, side)
            return replace(own, named=True) if own in fitting else next(iter(fitting))
        # Taking a hidden combatant's token would leave the players' count as it was.
        seen = Counter(
            {token: count for token, count in fitting.items() if draft.known(token.owner or 0).shown}
        )
        return self.at_random(draft, seen or fitting) if fitting else None

    def at_random(self, draft: Draft, tokens: Counter[Token]) -> Token:
        """Each token has a lot of its own, so after an undo the same one wins, whoever else is put in."""
        shake = draft.die("the bag", "token")(2**62)

        def best_lot(token: Token) -> bytes:
            lots = (f"{shake}|{token.owner}|{copy}".encode() for copy in range(tokens[token]))
            return max(blake2b(lot, digest_size=8).digest() for lot in lots)

        return max(tokens, key=best_lot)

    def take(self, draft: Draft, token: Token) -> None:
        draft.edit(BAG).drawn = token
        draft.now.answered += 1
        # Even if this token gives nobody a turn, the round has been played and the next may follow.
        draft.edit(PROGRESS).reached = draft.read(PROGRESS).reached or BEFORE_ALL
        if token.owner:
            draft.edit(SHARES, token.owner).left -= 1
            self._announce(draft, token, " token is drawn")
        else:
            draft.say("The end token is drawn", notice=True)

    def _announce(self, draft: Draft, token: Token, words: str) -> None:
        if not token.side:
            return draft.say(token.owner or 0, f"'s{words}")
        side = "party" if token.side == PARTY else "foes'"
        named = "" if token.side in (PARTY, "foes") else token.side
        return draft.say(
            f"A {side}{words}", detail=named, to="all" if draft.known(token.owner or 0).shown else "gm"
        )

    def _use(self, draft: Draft, token: Token) -> None:
        bag = draft.edit(BAG)
        bag.drawn, bag.used = None, (*bag.used, replace(token, named=False))[-_USED_KEPT:]

    # The round

    def open_round(self, draft: Draft) -> None:
        draft.put(BAG, 0, Bag(queue=draft.read(BAG).queue))
        for id in list(draft.table(SHARES)):
            draft.drop(SHARES, id)

    def placed(self, draft: Draft, slot: Slot) -> None:
        # A member who leaves their mob in mid-round brings no new tokens.
        mob = draft.lead(slot).split_from
        if slot.due and slot.id not in draft.table(SHARES):
            left_just_now = mob in draft.table(SHARES) and draft.read(PROGRESS).reached is not None
            count = 0 if left_just_now else max(0, self.tokens(draft.env(slot)))
            if count > TOKEN_LIMIT:
                raise Refused(
                    f"{draft.name(slot.id)} would have {count} tokens, over the limit of {TOKEN_LIMIT}"
                )
            draft.put(SHARES, slot.id, Share(count, draft.side(slot), bool(self.pooled(draft.env(slot)))))

    def turn_begins(self, draft: Draft, slot: Slot, turn: Earned) -> Earned:
        self._use(draft, draft.read(BAG).drawn or Token(slot.id))
        return turn

    def turn_put_back(self, draft: Draft) -> None:
        bag = draft.edit(BAG)
        bag.drawn, bag.used = bag.used[-1], bag.used[:-1]

    def takes_back(self, draft: Draft, slot: Slot) -> bool:
        draft.edit(SHARES, draft.read(BAG).used[-1].owner or slot.id).left += 1
        return True


def _read_tokens(draft: Draft, words: list[str]) -> Iterator[Token]:
    names = Names(draft)
    sides = {name_key(side): side for side in (PARTY, "foes", *map(draft.side, draft.slots.values()))}
    words = [word.removesuffix(",") for word in words if word != ","]
    while words:
        # The longest name wins, so that in "Orc 2 end" the first token is Orc 2's.
        phrases = [" ".join(words[:length]) for length in range(min(len(words), 12), 0, -1)]
        phrase = next((p for p in phrases if p in names or name_key(p) in (*sides, "end")), None)
        if phrase is None:
            raise unknown("token", words[0], [*map(draft.name, draft.slots), *sides.values(), "end"])
        words = words[len(phrases) - phrases.index(phrase) :]
        if name_key(phrase) == "end":
            yield END
        else:
            yield Token(names.one(phrase).slot.id) if phrase in names else Token(side=sides[name_key(phrase)])


@verb("draw TOKEN... | clear", (1, None))
def draw(draft: Draft, command: Command) -> None:
    """Enter the tokens that come out of a real bag."""
    if not isinstance(order := getattr(draft.clock, "order", None), BagOrder):
        raise Refused("this rule has no bag")
    need_not_ended(draft)
    if [word.casefold() for word in command.words] == ["clear"] and "clear" not in Names(draft):
        draft.edit(BAG).queue = ()
        draft.say("The next tokens are forgotten", to="gm")
        return
    if len(command.words) + len(draft.read(BAG).queue) > QUEUE_LIMIT:
        raise Refused(f"that is over the limit of {QUEUE_LIMIT:,} queued tokens")
    tokens = list(_read_tokens(draft, command.words))
    if isinstance(draft.clock.wait(draft), TokenWait):
        if (token := order.find(draft, wanted := tokens.pop(0))) is None:
            raise Refused(f"the bag has no token left for {_label(draft, GM, wanted)}")
        order.take(draft, token)
    if tokens:
        draft.edit(BAG).queue += tuple(tokens)
        labels = [_label(draft, GM, token) for token in draft.read(BAG).queue]
        draft.say(f"The next token{'s' * (len(labels) > 1)} will be {listed(labels, 20)}", to="gm")
