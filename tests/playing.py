"""Short ways to play a fight in a test. A semicolon parts commands."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from whosup import Fight, Refused
from whosup.engine.viewer import GM
from whosup.views.view import view


def play(commands, fight=None, seed=1):
    fight = fight or Fight(seed=seed)
    fight.play(commands.replace(";", "\n"))
    return fight


def play_own(rule, commands):
    """Play under the rule file with this text."""
    with TemporaryDirectory() as folder:
        (path := Path(folder, "mine.toml")).write_text(rule, encoding="utf-8")
        return play(f'rules "{path.as_posix()}"; {commands}')


def refusal(fight, commands):
    """The cause, once it is sure that nothing changed."""
    before = fight.summary(), fight.log()
    with pytest.raises(Refused) as caught:
        play(commands, fight)
    assert (fight.summary(), fight.log()) == before
    return caught.value.cause


def seen(fight, viewer=GM):
    return view(fight._table.history.board, viewer)


def effects_seen(fight):
    """Each once, however many rows it is on."""
    return tuple(dict.fromkeys(effect for row in seen(fight).rows for effect in row.effects))


def row(fight, name, viewer=GM):
    return next(row for row in seen(fight, viewer).rows if row.name == name)


def order(fight):
    now = seen(fight)
    return [(step.name, step.number) for step in (now.up, *now.order) if step and not step.next_round]


def actors(fight):
    return [turn["who"] for turn in fight.summary()["turns"]]


def logged(fight, words):
    return sum(words in line for line in fight.log())
