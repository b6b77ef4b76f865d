"""Real dice."""

from whosup.engine import rolls, turns
from whosup.engine.board import Board
from whosup.engine.draft import Draft
from whosup.engine.names import Names, Who
from whosup.engine.state import Slot
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, need_not_ended, need_running, need_standing, verb
from whosup.errors import Forbidden, Refused
from whosup.rules.fields import whole
from whosup.text import listed


def read_totals(board: Board, words: list[str]) -> list[int]:
    read = board.rule.dice_notation.read if board.rule.file.symbols else whole
    return [read(text, "a roll") for word in words for text in word.replace(",", " ").split()]


def _answer(draft: Draft, slot: Slot, name: str, total: int | None) -> None:
    roll, stats = draft.rule.rolls[name], draft.clock.rolling_with(draft, slot)
    if total is not None:
        rolls.check(draft, rolls.pool(draft, slot, roll, stats), total)
    for taker in rolls.settle(draft, slot, roll, total, stats):
        if not taker.owed and draft.stands(taker):
            draft.clock.rolled(draft, taker)


def roll_what_is_owed(draft: Draft, slot: Slot) -> None:
    while (slot := draft.slots[slot.id]).owed:
        _answer(draft, slot, slot.owed[0], None)


def check_players_dice(board: Board, slot: Slot, command: Command) -> None:
    """A player gives only the one total that is asked of them, and only if their dice are real."""
    if command.verb == "roll" and not slot.owed:
        raise Refused("you owe no roll")
    if "roll" in command.options and not board.stat(board.lead(slot), "real"):
        raise Forbidden("the program rolls your dice")
    totals = [command.options.get("roll", ""), *(command.words if command.verb == "roll" else ())]
    if board.rule.file.symbols:
        for text in filter(None, totals):
            board.rule.dice_notation.read(text, "a roll")
    elif not all(text.removeprefix("-").isdecimal() for text in totals if text):
        raise Refused("give one total, as a number")


@verb("roll [NAME [N... | clear]]", (0, None), players=ForPlayers((0, 1), check=check_players_dice))
def roll(draft: Draft, command: Command) -> None:
    """Enter what someone's real initiative dice show. Without a number, whosup rolls them."""
    need_not_ended(draft)
    if not command.words:
        _roll_for(draft, list(draft.slots.values()), "nobody owes a roll")
        return
    slot, rest = _roller(draft, command.words)
    if not rest:
        _roll_for(draft, [slot], f"{draft.name(slot.id)} owes no roll; give the totals to queue")
    elif [word.casefold() for word in rest] == ["clear"]:
        draft.slot(slot).queue = ()
        draft.say(slot.id, "'s next rolls are forgotten", to="party")
    else:
        totals = read_totals(draft, rest)
        if not totals:
            raise Refused("a roll needs a whole number")
        while totals and (slot := draft.slots[slot.id]).owed:
            _answer(draft, slot, slot.owed[0], totals.pop(0))
        if totals:
            rolls.enqueue(draft, slot, totals)
            whose = "'s side's" if _by_side(draft) else "'s"
            queue = [draft.rule.dice_notation.show(total) for total in draft.slots[slot.id].queue]
            said = f"{whose} next roll{'s' * (len(queue) > 1)} will be {listed(queue, 20)}"
            draft.say(slot.id, said, to="party")


def _by_side(draft: Draft) -> bool:
    return any(roll.by_side for roll in draft.rule.rolls.values())


def _roller(draft: Draft, words: list[str]) -> tuple[Slot, list[str]]:
    names = Names(draft)
    if _by_side(draft) and words[0] not in names and (side := names.on_side(words[0])):
        return next((who.slot for who in side if who.slot.owed), side[0].slot), words[1:]
    who, rest = names.leading(words, longest=False)
    return who.slot, rest


def _roll_for(draft: Draft, slots: list[Slot], otherwise: str) -> None:
    if not any(slot.owed for slot in slots):
        raise Refused(otherwise)
    for slot in slots:
        roll_what_is_owed(draft, slot)


@verb("reroll NAME [N...]", (1, None))
def reroll(draft: Draft, command: Command) -> None:
    """Replace someone's initiative roll, with a total that you give or with a new roll."""
    need_running(draft)
    slot, rest = _roller(draft, command.words)
    need_standing(draft, Who(slot.id, slot, draft.members(slot)))
    made = [name for name in draft.rule.rolls if name in slot.rolls]
    totals = read_totals(draft, rest)
    if not totals and draft.clock.redraw(draft, slot):
        return
    if not made or slot.owed:
        raise Refused(f"{draft.name(slot.id)} has no roll to replace")
    if totals and len(totals) != len(made):
        raise Refused(f"give one total for each of their rolls: {', '.join(made)}")
    draft.say(slot.id, " rolls again")
    up = draft.now.up
    sharers = (s.id for name in made for s in rolls.sharers(draft, slot, draft.rule.rolls[name]))
    if up and not up.cuts_in and up.slot in sharers:
        turns.reopen(draft, up, to_reroll=True)
    for place, name in enumerate(made):
        _answer(draft, draft.slots[slot.id], name, totals[place] if totals else None)
