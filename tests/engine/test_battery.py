"""What must hold after any command, under every rule."""

import json
import random
from collections import Counter
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import random_play
from hypothesis import given, note, settings
from hypothesis import strategies as st

from whosup import Refused
from whosup.campaign.table import Table
from whosup.engine.board import Board
from whosup.engine.decide import decide
from whosup.engine.events import fold
from whosup.engine.state import State
from whosup.engine.tokenize import split
from whosup.engine.viewer import DISPLAY, GM, Viewer
from whosup.rules.reading import builtin_names
from whosup.store.database import Database
from whosup.views import log
from whosup.views.offers import offers
from whosup.views.view import view

EXAMPLES = Path(__file__).parents[2] / "examples"
RULES = [*builtin_names(), *sorted(path.name for path in EXAMPLES.glob("*.toml"))]
# From the rules themselves. test_turn_count.py counts the turns of every rule exactly.
MOST_TURNS_A_ROUND = {"dnd5e": 1, "labyrinth-lord": 1, "luck-bid": 1, "adnd2e": 1, "hp-bid": 2, "sr1": 4}
MOST_TURNS_A_ROUND |= dict.fromkeys(
    ["savage-worlds", "popcorn", "genesys", "bx", "pf2e", "exalted3", "gurps", "ll-bid"], 1
)
MAY_END_A_TURN = {"act", "pass", "hold", "resume", "move", "reroll", "end", "pick", "swap"}
# In these a round can end while someone could still have gone, and a fighter's turns hang on the others.
ROUND_MAY_END_EARLY = {"troika", "genesys"}
BYSTANDERS_MATTER = {
    "savage-worlds",
    "dragonbane",
    "troika",
    "popcorn",
    "lancer",
    "genesys",
    "demon-lord.toml",
    "crossbow.toml",
}


def check_everyone_has_one_place(board):
    places = Counter(member for slot in board.slots.values() for member in slot.members)
    assert places == Counter(board.combatants.keys())
    turns = [turn for turn in (board.now.up, *board.now.paused) if turn]
    turns += [slot.held for slot in board.slots.values() if slot.held]
    assert max(Counter(turn.slot for turn in turns).values(), default=0) <= 1
    assert all(board.stands(board.slots[turn.slot]) for turn in turns)


def check_the_fight_is_not_stranded(board):
    """Whoever stands has a turn, a roll or a place to come, and nobody waits while one of them could go."""
    if board.now.phase != "turns":
        return
    for slot in board.standing_slots():
        number = board.clock.position(board, slot).number
        if board.rule.file.count:
            assert [bool(board.begun(slot)), bool(slot.owed), number is not None].count(True) == 1
            assert number is None or number >= board.now.time
        elif not board.rule.file.deck:
            assert bool(slot.owed) != (number is not None)
    if not (board.now.up or board.now.stop) and board.first_due():
        awaited = any(row.question.awaited for row in view(board, GM).rows)
        assert (
            awaited
            or any(offer.awaited for offer in offers(board, GM))
            or board.rule.name in ROUND_MAY_END_EARLY
        )


def check_the_gm_can_go_on(history):
    """Whatever the fight waits for, the first thing on the GM's screen is accepted."""
    board = history.board
    if (wait := board.clock.wait(board)) and board.first_due():
        buttons = [
            button.line for offer in offers(board, GM) for button in offer.buttons if not button.disabled
        ]
        decide(history, split(buttons[0] if buttons else wait.closing.verb if wait.closing else "roll"))


def check_the_turn_stays(before, after, verb):
    up = before.now.up
    if up and verb not in MAY_END_A_TURN:
        still_there = (after.combatants.get(member.id) for member in before.standing(before.slots[up.slot]))
        if any(member and not member.down for member in still_there):
            assert after.now.up.id == up.id


def check_rounds_end_only_when_spent(before, after, event):
    if (
        before.clock.unit == "round"
        and before.rule.name not in ROUND_MAY_END_EARLY
        and after.now.time > before.now.time
        and before.now.phase == "turns"
        and event.taken
    ):
        # Someone who is put down by an effect as their turn starts has had that turn.
        due = [slot.id for slot in before.slots.values() if slot.due and after.stands(after.slots[slot.id])]
        assert due in ([], [event.taken[0].who])


def check_no_turn_is_doubled(history):
    """Count each combatant's turns in each round, through every split, move and reroll of the evening."""
    turns, state = Counter(), State()
    for event in history.done:
        before, state = Board(history.rule, state), fold(state, event)
        # A held turn may be left over from the round before.
        if event.taken and not (before.now.up and before.now.up.cuts_in):
            acting = before.standing(before.slots[event.taken[0].who]) if before.now.up else ()
            turns.update((member.id, before.now.time) for member in acting)
    assert max(turns.values(), default=0) <= MOST_TURNS_A_ROUND.get(history.rule.name, inf)


def check_secrets(history):
    board = history.board
    shown = repr(view(board, DISPLAY)) + json.dumps(log.summary(history, DISPLAY))
    shown += repr(log.latest(history, DISPLAY, 50))
    for combatant in board.combatants.values():
        if board.known(combatant.id).shown != combatant.name:
            assert combatant.name not in shown
    for slot in (slot for slot in board.slots.values() if board.known(slot.id).party):
        buttons = repr(offers(board, Viewer(seat=slot.id)))
        secret = (
            c for c in board.combatants.values() if c.slot != slot.id and board.known(c.id).shown != c.name
        )
        assert [combatant.name for combatant in secret if combatant.name in buttons] == []


def step(table, line):
    note(line)
    before, state = table.history.board, table.history.state
    try:
        [event] = table.play(line)
    except Refused:
        assert table.history.state == state
        return
    history, after = table.history, table.history.board
    if event.kind == "do":
        if before.now.phase != "setup":
            assert after.now.time >= before.now.time
        check_the_turn_stays(before, after, line.split()[0])
        check_rounds_end_only_when_spent(before, after, event)
        done = history.state
        table.play("undo")
        assert history.state == state
        table.play("redo")
        assert history.state == done
    check_everyone_has_one_place(after)
    check_the_fight_is_not_stranded(after)
    check_the_gm_can_go_on(history)
    check_secrets(history)
    assert len(view(after, GM).rows) == len(after.slots)


def play(rule, seed, length, home):
    rng = random.Random(seed)
    with Database(Path(home)) as database:
        table = Table(database, "fight", seed)
        # One commit for the lot: a wait for the disk after each command would prove nothing more here.
        with database.writing():
            table.play(f"rules {rule}", folder=EXAMPLES)
            for line in random_play.opening(rng, table.history.rule):
                step(table, line)
            for _ in range(length):
                ended = table.history.state.now.phase in ("ended", "setup")
                line = random_play.command(rng, table.history.board)
                step(table, rng.choice(["undo", "start", "start", line]) if ended else line)
    check_no_turn_is_doubled(table.history)
    with Database(Path(home)) as database:
        reopened = Table(database, "fight").history
    assert reopened.state == table.history.state
    assert reopened.log == table.history.log


@pytest.mark.parametrize("rule", RULES)
@settings(max_examples=12, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**32), length=st.integers(40, 100))
def test_random_commands(rule, seed, length):
    with TemporaryDirectory() as home:
        play(rule, seed, length, home)


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule not in BYSTANDERS_MATTER])
@settings(max_examples=10, derandomize=True, deadline=None)
@given(seed=st.integers(0, 2**32))
def test_edits_to_bystanders_change_nobody_elses_turns(rule, seed):
    """The fight without the meddling is the oracle: no turn is lost, doubled or moved."""
    rng = random.Random(seed)
    tables = calm, meddled = [Table(Database(), seed=seed) for _ in range(2)]
    for table in tables:
        table.play(f"rules {rule}", folder=EXAMPLES)
    stats = [random_play.own_stats(rng, calm.history.rule, 0.5) for _ in range(8)]
    cast = [f"add Hero{number} hp=9 side=party {stats[number]}" for number in range(3)]
    for table in tables:
        table.play("\n".join([*cast, "start"]))
    meddling = [f"add Extra hp=5 {own}" for own in stats] + [f"set Extra hp=5 {own}" for own in stats]
    meddling += ["damage Extra 3", "damage Extra 9", "heal Extra 4", "remove Extra", "set Hero0 alias=X"] * 3

    def heroes_turns(table, meddle):
        turns = []
        while len(turns) < 15:
            if meddle:
                attempt(table, rng.choice(meddling))
            if not attempt(table, "act"):
                table.play("go")
            turns = [turn for turn in log.summary(table.history, GM)["turns"] if turn["who"] != "Extra"]
        return turns

    assert heroes_turns(meddled, True) == heroes_turns(calm, False)


def attempt(table, line):
    try:
        return table.play(line)
    except Refused:
        return None
