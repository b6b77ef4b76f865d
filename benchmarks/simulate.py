"""The simulator against SimPy, under every rule, on two threads, in memory, and from a warm start."""

import sys
from collections.abc import Callable
from functools import partial
from math import sqrt
from pathlib import Path
from random import Random
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

import simpy_models
from measure import Figure, cpu_seconds, process_usage, report

from whosup.campaign.rulebook import load_file
from whosup.engine.loading import load
from whosup.lab.scene.lineup import line_up
from whosup.lab.scene.reading import read_scene
from whosup.lab.simulate.fighters import Cast
from whosup.lab.simulate.machine import kernel
from whosup.lab.simulate.outcome import Outcome
from whosup.lab.simulate.run import simulate
from whosup.rules.fields import COMMON_STATS
from whosup.rules.reading import builtin_names, builtin_text
from whosup.rules.rule import Rule

SAMPLES = 7
FIGHTS, PEER_FIGHTS = 1_000_000, 5_000
_ATTACK = f"hp={simpy_models.HP} hit=50% deals=1d6 target=first"

ON_THE_COUNT = "rules sr-roundless wounds=no\n" + "".join(
    f"add {side}{place} side={side} reaction={reaction} dice={dice} does=complex {_ATTACK}\n"
    for side, builds in simpy_models.ON_THE_COUNT.items()
    for place, (reaction, dice) in enumerate(builds)
)
BIDDING = "rules hp-bid\n" + "".join(
    f"add {side}{place} side={side} guile=yes acp={3 - modifier} "
    f"tactic={aim if aim == 'never' else f'{aim}-reserve'} {_ATTACK}\n"
    for side, builds in simpy_models.BIDDING.items()
    for place, (modifier, aim) in enumerate(builds)
)
WOUNDS = "rules wounds\n" + "".join(
    f"add {side}{place} side={side} speed={speed} {_ATTACK}\n"
    for side, speeds in simpy_models.SPEEDS.items()
    for place, speed in enumerate(speeds)
)
CARDS = f"rules savage-worlds\nadd Hero copies=4 side=party {_ATTACK}\nadd Foe copies=4 {_ATTACK}\n"
RULE_FILES = {"wounds": Path(__file__).with_name("wounds.toml")}


def play(text: str, fights: int, seed: int, threads: int) -> Outcome:
    """From the fight file's text, so that writing the program is counted."""
    scene = read_scene(text, "benchmark", rule_called)
    outcome = simulate(Cast(line_up(scene)), fights, seed, threads)
    if outcome.why_slow:
        sys.exit(f"{text.splitlines()[0]} ran on the fight engine, because {outcome.why_slow}")
    return outcome


def rule_called(name: str) -> Rule:
    return load(builtin_text(name), name) if name in builtin_names() else load_file(RULE_FILES[name])


def against_simpy(what: str, text: str, model: Callable[[Random], tuple[str, int]], target: int) -> Figure:
    ours: list[Outcome] = []
    theirs: list[tuple[str, int]] = []
    rng = Random(1)
    play(text, 1, 0, 1)
    pairs = [
        (
            cpu_seconds(lambda: ours.append(play(text, FIGHTS, len(ours), 1))) / FIGHTS,
            cpu_seconds(lambda: theirs.extend(model(rng) for _ in range(PEER_FIGHTS))) / PEER_FIGHTS,
        )
        for _ in range(SAMPLES)
    ]
    won, turns = ours[0].wins["party"] / FIGHTS, ours[0].turns / FIGHTS
    peer_won = sum(side == "party" for side, _ in theirs) / len(theirs)
    peer_turns = sum(count for _, count in theirs) / len(theirs)
    if abs(won - peer_won) > 2 / sqrt(len(theirs)) or abs(turns / peer_turns - 1) > 0.005:
        sys.exit(f"{what}: the two differ, winning {won} and {peer_won} in {turns} and {peer_turns} turns")
    fast, slow = (median(times) / turns * 1e9 for times in zip(*pairs, strict=True))
    detail = f"{slow:,.0f} / {fast:.2f} ns a turn; party wins {peer_won:.1%} / {won:.1%}"
    return Figure(f"{what}: SimPy / ours", slow / fast, "×", target, detail, at_least=True)


def without_avx512() -> Figure:
    with patch.object(kernel, "compiled", partial(kernel.compiled, without="avx512")):
        return against_simpy("The same without AVX-512", ON_THE_COUNT, simpy_models.on_the_count, 200)


def plain_fight(name: str) -> str:
    """Four against four under any rule, with a spread of whatever stats have a usual range."""
    stats = [
        stat for stat in rule_called(name).sheet.values() if stat.usual and stat.name not in COMMON_STATS
    ]
    wanted = [stat for stat in stats if stat.required or stat.initiative]
    return f"rules {name}\n" + "".join(
        f"add F{place} side={'party' if place < 4 else 'foes'} {_ATTACK} "
        + " ".join(
            f"{s.name}={s.usual[0] + place * 3 % 8 * (s.usual[1] - s.usual[0]) // 7}"
            for s in wanted
            if s.usual
        )
        + "\n"
        for place in range(8)
    )


def every_rule() -> Figure:
    texts = {name: plain_fight(name) for name in builtin_names()}
    runs = [{name: play(text, FIGHTS // 10, 1, 1) for name, text in texts.items()} for _ in range(3)]
    rates = {name: median(run[name].turns / run[name].seconds / 1e6 for run in runs) for name in texts}
    ranked = sorted(rates, key=rates.__getitem__)
    print("Millions of turns a second:", ", ".join(f"{name} {rates[name]:.0f}" for name in ranked))
    slowest, fastest = ranked[0], ranked[-1]
    detail = f"{fastest} {rates[fastest]:.0f} / {slowest} {rates[slowest]:.0f} million turns a second"
    return Figure("The fastest rule / the slowest", rates[fastest] / rates[slowest], "×", 8, detail)


def an_edited_rule() -> Figure:
    """From the text of a rule that has never been seen to the end of its first fight."""

    def ready(name: str, edit: int) -> float:
        text, edited = plain_fight(name), f"{builtin_text(name)}\n# {edit}"
        read = partial(read_scene, text, "benchmark", lambda name: load(edited, name))
        return cpu_seconds(lambda: simulate(Cast(line_up(read())), 1, 1, 1))

    times = {name: 1000 * median(ready(name, edit) for edit in range(SAMPLES)) for name in builtin_names()}
    slowest = max(times, key=times.__getitem__)
    detail = f"{slowest}; the median rule takes {median(times.values()):.0f} ms"
    return Figure("An edited rule is ready, at worst", times[slowest], "ms", 50, detail)


def two_threads() -> Figure:
    pairs = [
        [play(ON_THE_COUNT, 2 * FIGHTS, 1, threads).seconds for threads in (1, 2)] for _ in range(SAMPLES)
    ]
    one, two = (median(times) for times in zip(*pairs, strict=True))
    return Figure("One thread / two", one / two, "×", 1.6, f"{one:.2f} s / {two:.2f} s", at_least=True)


def as_a_command() -> list[Figure]:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "four.fight")).write_text(ON_THE_COUNT, encoding="utf-8")
        command = [sys.executable, "-m", "whosup", "simulate", str(path), "--seed", "1", "--json", "--fights"]
        few, many = (process_usage([*command, str(fights)], SAMPLES) for fights in (1000, 5 * FIGHTS))
    growth = f"{many.megabytes:.0f} MB / {few.megabytes:.0f} MB"
    return [
        Figure("Peak memory, 5,000,000 fights", many.megabytes, "MB", 500),
        Figure("The same / 1,000 fights", many.megabytes / few.megabytes, "×", 1.05, growth),
        Figure(
            "Warm start and 1,000 fights, CPU", few.cpu_seconds, "s", 2, f"{few.seconds:.2f} s by the clock"
        ),
    ]


if __name__ == "__main__":
    figures = [
        against_simpy("sr-roundless", ON_THE_COUNT, simpy_models.on_the_count, 300),
        without_avx512(),
        against_simpy("A die that grows with wounds", WOUNDS, simpy_models.with_wounds, 150),
        against_simpy("hp-bid", BIDDING, simpy_models.with_bids, 120),
        against_simpy("savage-worlds", CARDS, simpy_models.with_cards, 120),
    ]
    sys.exit(report([*figures, every_rule(), an_edited_rule(), two_threads(), *as_a_command()]))
