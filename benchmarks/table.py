"""How soon a command reaches every screen of `whosup serve`. See docs/development/benchmarks.md."""

import re
import shutil
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain, cycle, islice, zip_longest
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory, mkdtemp
from uuid import uuid4

from measure import Figure, report
from wire import Message, Server, running

from whosup.campaign.table import Table
from whosup.store.database import Database

RULES = ("sr-roundless", "hp-bid")
PLAYERS = ("Ada", "Bram", "Cleo", "Dagna", "Emil", "Fenn")
COMBATANTS = 50
TIMED, RUSHED = 600, 150
LASTING = 1000
"""Rounds, so that every effect outlasts the longest fight."""
QUIET = 0.01
TOKEN = "benchmark"


@dataclass(frozen=True)
class Move:
    """A command as the GM would type it and, if it is a player's, as their phone sends it."""

    line: str
    player: str | None = None
    from_phone: str = ""


def opening(rule: str) -> list[str]:
    """Individuals, since a mob would take only one lane."""
    names = [*PLAYERS, *(f"Raider{n}" for n in range(COMBATANTS - len(PLAYERS)))]
    weapons = cycle(["dagger", "spear", '"long sword"', '"battle axe"'])

    def stats(n: int) -> str:
        if rule == "hp-bid":
            return f"acp={n % 4} weapon={next(weapons)}"
        return f"reaction={3 + n % 7} dice={1 + n % 3}"

    adds = [
        f"add {name} hp={20 + n % 9} side={'party' if name in PLAYERS else 'foes'} {stats(n)}"
        for n, name in enumerate(names)
    ]
    # With these, the players' view cannot be the GM's.
    secrets = ["set Raider0 hidden=yes", "set Raider1 alias=Stranger"]
    counters = [f"counter {name} Edge 3 refill=turn" for name in names]
    stat = "acp" if rule == "hp-bid" else "reaction"
    effects = [f"effect {name} Blessed for {LASTING} rounds {stat}+=1" for name in names]
    return [f"rules {rule}", *adds, *secrets, *counters, "start", *effects]


def moves(table: Table) -> Iterator[Move]:
    """Endless play, in which wounds and bids are healed so that nobody drops out."""
    victims = cycle(slot.id for slot in table.history.board.slots.values())
    while True:
        victim = table.history.board.name(next(victims))
        for line in ("act", "act", f"damage {victim} 1", "act", "undo", "redo", "act", f"heal {victim} 1"):
            if line == "act" and table.history.state.now.phase == "bids":
                bids = {name: (n + table.history.state.now.time) % 4 for n, name in enumerate(PLAYERS)}
                yield from (Move(f"bid {name} {n}", name, f"bid {n}") for name, n in bids.items())
                yield Move("go")
                yield from (Move(f"heal {name} {n}") for name, n in bids.items() if n)
            board = table.history.board
            up = board.now.up and board.name(board.now.up.slot)
            yield Move(line, up, line) if line == "act" and up in PLAYERS else Move(line)


@dataclass(frozen=True)
class Evening:
    """A store that holds a fight, and the moves that come next, each with its turn's token."""

    home: Path
    uid: str
    script: list[tuple[Move, str]]


def prepare(folder: Path, rule: str, commands: int) -> Evening:
    home, rehearsal = Path(mkdtemp(dir=folder)), Path(mkdtemp(dir=folder))
    with Database(rehearsal) as database:
        table = Table(database, "Bench", seed=1)
        table.play("\n".join(opening(rule)))
        coming, script = moves(table), []
        with table.changing():
            for move in islice(coming, commands):
                table.apply(move.line)
        shutil.copy(database.path, home)
        with table.changing():
            for move in islice(coming, TIMED):
                script.append((move, table.turn))
                table.apply(move.line)
    return Evening(home, table.uid, script)


class Live:
    """The GM, the display and six seated phones, let in as browsers are."""

    def __init__(self, server: Server, uid: str) -> None:
        self.server, self._uid = server, uid
        self._gm = self._cookie(f"/gm?token={TOKEN}")
        server.ask(f"/fight/{uid}/show", self._gm, {})
        invitation = re.findall(r"/join/[\w-]+", server.ask("/seats", self._gm)[1])[0]
        self._phones = {name: self._cookie(invitation) for name in PLAYERS}
        for name, phone in self._phones.items():
            server.ask("/play/seat", phone, {"name": name})
        self._kinds = [(f"/fight/{uid}/live", self._gm), ("/display/live", self._gm)]
        self._kinds += [("/play/live", phone) for phone in self._phones.values()]

    def _cookie(self, link: str) -> dict[str, str]:
        return {"cookie": self.server.ask(link, {})[0]["set-cookie"].partition(";")[0]}

    def open(self, kinds: Sequence[int]) -> None:
        for kind in kinds:
            path, cookie = self._kinds[kind]
            self.server.watch(f"{path}?compressed=yes", cookie)
        while not all(screen.heard for screen in self.server.screens):
            self.server.listen(0.1)
        self.server.listen(1)
        self.heard()

    def send(self, move: Move, turn: str) -> dict[str, str]:
        body = {"command": move.from_phone or move.line, "id": uuid4().hex, "turn": turn}
        if move.player:
            self.server.ask("/play/commands", self._phones[move.player], body)
        else:
            self.server.ask(f"/fight/{self._uid}/commands", self._gm, body)
        return body

    def heard(self) -> list[list[Message]]:
        return [screen.messages() for screen in self.server.screens]

    def beat(self) -> None:
        """The server drops a silent screen."""
        for screen in self.server.screens:
            screen.beat()
        self.server.listen(0.3)


EIGHT = range(8)
# A phone may have ten tabs open.
HUNDRED = [0] * 4 + [1] * 36 + [*range(2, 8)] * 10


@contextmanager
def serving(evening: Evening, kinds: Sequence[int]) -> Iterator[Live]:
    home = shutil.copytree(evening.home, evening.home.with_name(uuid4().hex))
    env = {"WHOSUP_HOME": str(home), "WHOSUP_TOKEN": TOKEN}
    with running(["-m", "whosup", "serve", "--no-open", "--port"], env) as server:
        live = Live(server, evening.uid)
        live.open(kinds)
        yield live


def replay(bare: Server, body: object, heard: list[list[Message]]) -> float:
    load = [
        (screen, message if isinstance(message, str) else list(message))
        for screen, messages in enumerate(heard)
        for message in messages
    ]
    bare.ask("/load", {}, load)
    # The real server starts from idle too.
    bare.listen(QUIET)
    bare.ask("/commands", {}, body)
    bare.listen(QUIET)
    seconds = bare.latency()
    if [screen.messages() for screen in bare.screens] != heard:
        raise RuntimeError("the bare server did not send the same bytes")
    return seconds


@dataclass(frozen=True)
class Sample:
    seconds: float
    bare_seconds: float
    heard: list[list[Message]]

    @property
    def kilobytes(self) -> float:
        """The server's text is all ASCII, so a character is a byte."""
        return sum(map(len, chain(*self.heard))) / 1000

    @property
    def unpacked_kilobytes(self) -> float:
        unpacked = (zlib.decompress(sent) if isinstance(sent, bytes) else sent for sent in chain(*self.heard))
        return sum(map(len, unpacked)) / 1000


def timed(folder: Path, evenings: Sequence[Evening]) -> list[list[Sample]]:
    """Command by command, the servers take turns, so that a slow spell falls on all of them."""
    with ExitStack() as stack:
        script = Path(__file__).with_name("bare.py")
        bare = stack.enter_context(running([str(script), mkdtemp(dir=folder)], {}))
        tables = [stack.enter_context(serving(evening, EIGHT)) for evening in evenings]
        for screen in EIGHT:
            bare.watch(f"/live/{screen}", {})
        samples: list[list[Sample]] = [[] for _ in evenings]
        for place in range(TIMED):
            for evening, live, taken in zip(evenings, tables, samples, strict=True):
                if place % 25 == 0:
                    live.beat()
                    if any(live.heard()):
                        raise RuntimeError("a message came after its command's clock had stopped")
                body = live.send(*evening.script[place])
                live.server.listen(QUIET)
                seconds, heard = live.server.latency(), live.heard()
                # A table takes seconds between presses. Drawing ahead must not slow the bare server either.
                live.server.rest()
                taken.append(Sample(seconds, replay(bare, body, heard), heard))
        return samples


def rushed(evening: Evening, calm: list[Sample]) -> tuple[int, int, float]:
    """With no pause between commands: the messages missed or wrong, those due, and the peak memory."""
    with serving(evening, HUNDRED) as live:
        for move, turn in evening.script[:RUSHED]:
            live.send(move, turn)
        live.server.listen(1)
        pairs = [
            pair
            for kind, got in zip(HUNDRED, live.heard(), strict=True)
            for pair in zip_longest((text for each in calm[:RUSHED] for text in each.heard[kind]), got)
        ]
        return sum(due != got for due, got in pairs), len(pairs), live.server.peak_megabytes()


def p95(seconds: Sequence[float]) -> float:
    return quantiles(seconds, n=20)[-1]


def compared(what: str, high: Sequence[float], low: Sequence[float], limit: float) -> Figure:
    tails, middles = (f"{of(high) * 1000:.1f} / {of(low) * 1000:.1f} ms" for of in (p95, median))
    return Figure(what, p95(high) / p95(low), "×", limit, f"{tails}; medians {middles}")


def medians(what: str, samples: Sequence[Sample], limit: float) -> Figure:
    real, bare = median(each.seconds for each in samples), median(each.bare_seconds for each in samples)
    return Figure(what, real / bare, "×", limit, f"{real * 1000:.1f} / {bare * 1000:.1f} ms")


def of_verbs(evening: Evening, samples: Sequence[Sample], *verbs: str) -> list[Sample]:
    timed_moves = zip(evening.script, samples, strict=True)
    return [sample for (move, _), sample in timed_moves if move.line.split()[0] in verbs]


def ending_a_turn(rule: str, evening: Evening, samples: Sequence[Sample]) -> Iterator[Figure]:
    acts = of_verbs(evening, samples, "act")
    sent, unpacked = [act.kilobytes for act in acts], [act.unpacked_kilobytes for act in acts]
    for which, of in (("median", median), ("at most", max)):
        detail = f"{of(unpacked):.1f} kB unpacked; {len(acts)} turns"
        yield Figure(f"{rule}: sent for ending a turn, {which}", of(sent), "kB", 25, detail)
    yield medians(f"{rule}: ending a turn, median / bare", acts, 2.5)


def figures(folder: Path, rule: str) -> Iterator[Figure]:
    evenings = [prepare(folder, rule, commands) for commands in (100, 10_000)]
    short, long = timed(folder, evenings)
    early, late = ([sample.seconds for sample in samples] for samples in (short, long))
    for length, samples, seconds in (("100", short, early), ("10,000", long, late)):
        bare = [sample.bare_seconds for sample in samples]
        yield compared(f"{rule}: p95 / bare, after {length}", seconds, bare, 10)
    yield compared(f"{rule}: p95 after 10,000 / after 100", late, early, 1.5)
    yield from ending_a_turn(rule, evenings[1], long)
    # Each undoes or redoes a turn, and so changes the screens as much as ending one does.
    yield medians(f"{rule}: not drawn ahead, median / bare", of_verbs(evenings[1], long, "undo", "redo"), 10)
    missed, due, megabytes = rushed(evenings[1], long)
    yield Figure(f"{rule}: messages missed by 100 screens", missed, "", 0, f"of {due:,}")
    yield Figure(f"{rule}: the server's peak memory", megabytes, "MB", 200)


def main() -> int:
    with TemporaryDirectory() as temporary:
        return report([each for rule in sys.argv[1:] or RULES for each in figures(Path(temporary), rule)])


if __name__ == "__main__":
    sys.exit(main())
