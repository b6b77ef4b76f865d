"""No byte that reaches a phone or the display holds a secret, or hangs on one."""

import random
import re

import pytest
import random_play
from web.serving import in_thread, without_tokens

import whosup
from whosup.rules.reading import builtin_names

PLANTED = (
    "add Hua side=party hp=20",
    "add SECRET1 side=party hp=20 alias=Mask",
    "add SECRET2 hidden=yes hp=770001",
    "add SECRET3 alias=Stranger hp=770002 ac=770003 side=SECRET4 deals=770004 real=yes",
    "add SECRET5 copies=3 mob=yes alias=Shape hp=770005",
    "add SECRET6 copies=2 mob=yes hidden=yes hp=770006",
    'learn SECRET3 "SECRET7 bite"',
    "effect Hua SECRET8 secret=yes",
    "effect SECRET2 SECRET9",
    "effect Hua Dazed until start of SECRET2",
    "note SECRET10",
    "screens timer=60",
)
MARKER = re.compile(r"SECRET\d+|77000\d|7699\d\d", re.IGNORECASE)
ASKED = (
    *("act", "act nothing", "act SECRET", "pass", "hold", "resume", "free", "roll", "roll 999", "bid 999"),
    *("bid 1", "declare nothing", "declare attack", "react dodge", "damage 1", "heal 1", "damage 1 track=x"),
    *("set real=maybe", "undo", "damage SECRET 1"),
)


class Audience:
    """Two players, someone without a seat, and the display."""

    def __init__(self, evening, *seats):
        self.evening, self.players = evening, [evening.phone(seat) for seat in seats]
        self.phones = [*self.players, evening.phone()]
        self.screens = [phone.screen("/play/live") for phone in self.phones]
        self.screens.append(self.phones[-1].screen("/display/live"))

    def look(self):
        for phone in self.phones:
            phone.page("/play")
        self.phones[-1].page("/display")
        self.phones[-1].heard.append(str(self.evening.fight(**{"as": "display"})))

    def everything(self):
        self.look()
        for skip in range(0, 10_000, 25):
            if "<li" not in self.phones[0].page(f"/play/log?skip={skip}"):
                break
        self.evening.drain(*self.screens)
        heard = [phone.heard for phone in self.phones] + [s.sent + s.messages for s in self.screens]
        return [without_tokens(text) for texts in heard for text in texts]


def found(texts, marker=MARKER):
    return {
        text[max(0, hit.start() - 60) : hit.end() + 20] for text in texts for hit in marker.finditer(text)
    }


def needed(rule):
    return " ".join(f"{stat.name}=1" for stat in rule.stats.values() if stat.required and stat.name != "hp")


def begin(rules):
    fight = whosup.Fight("Alley", seed=1)
    fight.play(f"rules {rules}")
    return fight


@pytest.mark.parametrize("rules", ["adnd-roundless", "hp-bid bids=sealed", "adnd2e", "sr5"])
def test_planted_secrets_reach_only_the_gm(evening, rules):
    with begin(rules) as fight:
        stats = needed(fight._table.history.rule)
    evening.gm.ok(f"{evening.path()}/show")
    evening.play(";".join(f"{line} {stats * line.startswith('add')}" for line in PLANTED))
    audience, asked = Audience(evening, "Hua", "Mask"), iter(ASKED * 2)
    evening.play("start surprised=party")
    for command in ("roll", "go", "damage SECRET3 3", "split SECRET5 2", "heal SECRET2 1") * 4:
        evening.send(command)
        now = evening.fight()
        if now["up"] and now["up"] not in ("Hua", "SECRET1"):
            evening.play(f"act {'SECRET7 bite' * (now['up'] == 'SECRET3')} note=SECRET11")
        for line in (next(asked), next(asked)):
            for phone in audience.players:
                phone.send_command(line)
    audience.phones[-1].post("/play/seat", json={"name": "SECRET"})
    evening.play("rename SECRET3 SECRET12; remove SECRET2; remove SECRET5")
    assert {"SECRET12", "SECRET8", "SECRET6"} <= set(MARKER.findall(evening.gm.page(evening.path())))
    everything = audience.everything()
    assert found(everything) == set()
    assert found(everything, re.compile("Stranger"))


@pytest.mark.parametrize("name", builtin_names())
def test_no_secret_leaks_in_random_play(evening, name):
    rng = random.Random(name)

    def disguised(line):
        """The random names are all true ones, so every foe gets an alias and nobody changes sides."""
        line = re.sub(r"Fighter(\d+)x", r"SECRET\1x", line)
        if not line.startswith("add "):
            return line.replace("side=party", "")
        line = re.sub("side=party|alias=Shape", "", line)
        return re.sub(r"hp=\d+", r"\g<0> max_hp=770001 ac=770002 alias=Shape", line)

    with begin(name) as fight:
        table = fight._table
        fight.play(f"add Hua side=party hp=30 {random_play.own_stats(rng, table.history.rule, 0.5)}")
        evening.gm.ok(f"{evening.path()}/show")
        audience, done = Audience(evening, "Hua"), 0
        for line in random_play.opening(rng, table.history.rule):
            evening.send(disguised(line))
        for _ in range(40):
            table.catch_up()
            line = disguised(random_play.command(rng, table.history.board))
            if not line.startswith(("rename Hua", "end")):
                done += evening.send(line).status_code == 200
            if rng.random() < 0.3:
                audience.players[0].send_command(rng.choice(ASKED))
    assert done > 10
    assert found(audience.everything()) == set()


def all_bytes(monkeypatch, folder, rules, commands):
    monkeypatch.setenv("WHOSUP_HOME", str(folder))
    begin(rules).close()
    with in_thread() as evening:
        evening.gm.ok(f"{evening.path()}/show")
        evening.play("add Hua side=party hp=9; add Bo side=party hp=9; screens timer=60")
        audience = Audience(evening, "Hua")
        for command in commands.split(";"):
            evening.play(command)
            audience.look()
            audience.players[0].send_command("bid 99")
        return audience.everything()


@pytest.mark.parametrize(
    ("rules", "commands", "one", "other"),
    [
        ("hp-bid", "add Orc hp={}; start; go; damage Hua 1; act; act; act", 1, 500),
        ("adnd-roundless", "add Orc hp={}; start; damage Orc 2; act; act; heal Orc 3; act", 4, 500),
        ("dnd5e", "add Orc hp=50 copies=2 mob=yes; start; damage Orc 1 {}; act; act", 1, 49),
        ("hp-bid bids=sealed", "add Orc hp=9; start; {}; bid Hua 2", "bid Orc 5", "bid Orc 0"),
        ("hp-bid bids=sealed", "add Orc hp=9; start; {}; bid Hua 2", "bid Bo 5", "note No bid"),
    ],
)
def test_fights_that_differ_in_a_secret_send_the_same_bytes(
    monkeypatch, tmp_path, rules, commands, one, other
):
    first, second = (
        all_bytes(monkeypatch, tmp_path / str(n), rules, commands.format(n)) for n in (one, other)
    )
    assert first == second
    assert found(first, re.compile("Orc"))


def test_an_open_bid_does_change_the_bytes(monkeypatch, tmp_path):
    first, second = (all_bytes(monkeypatch, tmp_path / n, "hp-bid", f"start; bid Bo {n}") for n in "12")
    assert first != second


@pytest.mark.parametrize("thief", ["Thief", "Thief copies=2 mob=yes"])
def test_a_hidden_character_is_played_by_their_phone_and_seen_by_no_other(evening, thief):
    evening.play(f"rules dnd5e; add {thief} side=party hp=9 roll=20; add Bo side=party roll=1")
    phone = evening.phone("Thief")
    evening.play("set Thief hidden=yes; start")
    others = Audience(evening, "Bo")
    assert "You're up" in phone.page("/play")
    assert phone.send_command("act", turn=phone.turn()).status_code == 200
    assert evening.fight()["up"] == "Bo"
    assert found(others.everything(), re.compile("Thief")) == set()
