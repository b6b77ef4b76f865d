"""What the GM keeps to themselves during an evening changes no byte that a player is sent."""

import re

import pytest
from web.live.test_secrets import Audience, begin, found
from web.serving import in_thread

PARTY = (
    "add Hua side=party hp=20 {0}; add Bo side=party hp=20 {0}; counter Hua Ki 3; screens health=yes timer=60"
)
# Each scene is what everyone sees, and then what the GM does in secret in only one of two fights.
SCENES = (
    ("add Orc hp=40 {0}; add Rat copies=3 mob=yes hp=8 {0}", "set Orc hp=90 ac=19; set Rat hp=50 ac=11"),
    ("effect Orc Raging", 'learn Orc Axe hit="d20+6 >= target.ac" deals=2d8; notes Orc Flees at dawn'),
    ("start", "counter Hua Curse 2 secret=yes refill=turn; counter Orc Legendary 3 refill=round"),
    ("damage Orc 2; damage Rat 2 1", "temp Orc 30; notes Hua Is the heir; event Watch in 50 rounds"),
    ("act", "dice d20+4 note=Stealth; dice d20 by=Orc; attack Orc Axe; spend Orc Legendary 2"),
    ("damage Orc 1; act", "spend Hua Curse; effect Bo Charmed by=Hua secret=yes; event Flood in 9 rounds"),
    ("act; act; damage Hua 3", "cancel Flood; refill Hua Curse; set Orc ac+=2; temp Rat 4"),
    ("act; act", "note The end is near"),
)
ASKED = ("spend Curse", "refill Curse 1", "spend Legendary", "drop", "drop Charmed", "dice 3d20", "spend Ki")


def sent_to_players(monkeypatch, folder, rules, stats, with_secrets):
    monkeypatch.setenv("WHOSUP_HOME", str(folder))
    begin(rules).close()
    with in_thread() as evening:
        evening.gm.ok(f"{evening.path()}/show")
        evening.play(PARTY.format(stats))
        audience = Audience(evening, "Hua")
        for public, secret in SCENES:
            evening.play(public.format(stats))
            if with_secrets:
                evening.play(secret)
            for line in ASKED if "Curse" in secret else ():
                audience.players[0].send_command(line)
        return audience.everything()


# With wounds on, a foe whose temporary HP took a blow would go sooner, as anyone at the table could see.
@pytest.mark.parametrize(
    ("rules", "stats"), [("dnd5e death_saves=yes", ""), ("sr-roundless wounds=no", "reaction=4")]
)
def test_a_fight_with_secrets_sends_the_same_bytes_as_one_without(monkeypatch, tmp_path, rules, stats):
    plain, secretive = (
        sent_to_players(monkeypatch, tmp_path / str(with_secrets), rules, stats, with_secrets)
        for with_secrets in (False, True)
    )
    assert plain == secretive
    for seen in (">hurt<", "1 of 3 hurt", "Spend Ki", "Hua rolls 3d20", "turn-timer"):
        assert found(plain, re.compile(seen)), seen


@pytest.mark.parametrize("line", ["spend {}", "spend {} 9", "refill {}", "refill {} 1"])
def test_a_secret_counter_is_refused_like_one_that_is_not_there(evening, line):
    evening.play("rules dnd5e; add Hua side=party; counter Hua Curse 2 secret=yes; spend Hua Curse")
    phone = evening.phone("Hua")
    secret, missing = (phone.send_command(line.format(title)) for title in ("Curse", "Purse"))
    assert (secret.status_code, secret.text) == (missing.status_code, missing.text)
    assert secret.status_code == 422
    assert evening.fight()["counters"]["Hua"]["Curse"] == 1


def test_a_hidden_character_is_told_their_own_roll_and_no_other_player_is(evening):
    evening.play("rules dnd5e; add Thief side=party; add Bo side=party")
    thief = evening.phone("Thief")
    evening.play("set Thief hidden=yes; start")
    others = Audience(evening, "Bo")
    rolled = thief.send_command('dice 2d1+7001 note="a lock: rusty"').json()["rolled"]
    assert (rolled["dice"], rolled["result"]) == ("2d1+7001 for a lock: rusty", "7003")
    assert "7003" in evening.gm.page(evening.path())
    assert found(others.everything(), re.compile("7003|rusty")) == set()


def test_a_player_drops_one_of_two_things_that_they_sustain(evening):
    evening.play("rules dnd5e; add Hua side=party; start; effect Hua Bless by=Hua; effect Hua Fly by=Hua")
    assert evening.phone("Hua").send_command("drop Fly").status_code == 200
    assert [effect["name"] for effect in evening.fight()["effects"]] == ["Bless"]
