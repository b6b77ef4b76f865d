"""Players from Obsidian's initiative tracker, and characters from Chummer 5."""

import pytest
from files.reading import added, read, refusal

VAULT = {
    "players": [
        {"name": "Ann", "hp": 31, "currentHP": 4, "ac": "15 (leather)", "modifier": "+3", "initiative": 19},
        {"name": "Bo", "hp": "22", "ac": 12, "modifier": [2, -3]},
        {"name": "Cy", "hp": 0, "path": "Cy.md"},
    ],
    "parties": [{"name": "Tuesday", "players": ["Bo", "Nobody"]}],
    "state": {"creatures": [{"name": "Eft", "hp": 3}]},
}


def test_obsidians_players():
    assert added(VAULT) == [
        "Ann bonus=3 side=party hp=31 ac=15",
        "Bo bonus=-1 side=party hp=22 ac=12",
        "Cy side=party",
    ]


def test_each_of_obsidians_parties_is_a_sheet():
    assert added(VAULT, sheet="tuesday") == ["Bo bonus=-1 side=party hp=22 ac=12"]


def test_a_vault_with_no_players_says_so():
    assert "has no players" in refusal(VAULT | {"players": []})


def tags(name, /, **fields):
    return f"<{name}>{''.join(f'<{key}>{value}</{key}>' for key, value in fields.items())}</{name}>"


def improvement(kind, val, **more):
    return tags("improvement", improvementttype=kind, val=val, **{"enabled": "True"} | more)


def runner(*improvements, **more):
    totals = {"BOD": 5, "STR": 4, "REA": 6, "INT": 4, "EDG": 2}
    attributes = "".join(tags("attribute", name=name, base=1, totalvalue=n) for name, n in totals.items())
    fields = {"gameedition": "SR5", "name": "Zoë Marsh", "alias": "Gull", "attributes": attributes}
    body = tags("character", **fields | {"improvements": "".join(improvements)} | more)
    return f'\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n{body}'


def stats(text):
    return read(text, "sr5").sheets[0].stats


def test_a_runner_under_the_fifth_edition():
    assert added(runner(), "sr5") == ["Gull reaction=6 intuition=4 edge=2 dice=1 hp=11"]


@pytest.mark.parametrize("rule", ["sr1", "sr2", "sr3", "sr-minus7", "sr-roundless", "sr-roundless-bid"])
def test_a_runner_under_the_other_rules(rule):
    assert added(runner(improvement("InitiativeDice", 2)), rule) == ["Gull reaction=6 dice=3 hp=11"]


def test_wounds_a_player_and_no_street_name():
    text = runner(
        improvement("PhysicalCM", 1), alias="", playername="Kim", physicalcmfilled=3, stuncmfilled=2
    )
    sheet = read(text.encode("utf-16-le"), "sr5").sheets[0]
    assert sheet.name == "Zoë Marsh"
    assert sheet.stats.items() >= {"side": "party", "hp": "9", "max_hp": "12", "stun": "2"}.items()


WIRES = improvement("InitiativeDice", 2, unique="precedence0")


@pytest.mark.parametrize(
    ("improvements", "dice"),
    [
        ([WIRES, improvement("InitiativeDice", 1, unique="precedence0")], 3),
        ([WIRES, improvement("InitiativeDice", 1)], 3),
        ([WIRES, improvement("InitiativeDiceAdd", 1)], 4),
        ([WIRES, improvement("InitiativeDiceAdd", 4)], 5),
        ([improvement("InitiativePass", 1), improvement("MatrixInitiativeDice", 3)], 2),
        ([improvement("InitiativeDice", 1, enabled=0), improvement("InitiativeDice", 1, condition="wet")], 1),
    ],
)
def test_initiative_dice_stack_as_in_chummer(improvements, dice):
    assert stats(runner(*improvements))["dice"] == str(dice)


def test_a_bonus_that_no_stat_can_hold_gets_a_note():
    assert (
        "Gull's bonus of +1 to initiative is not counted."
        in read(runner(improvement("Initiative", 1)), "sr5").notes
    )


def test_weapons_deal_their_base_damage():
    damage = {"Cleaver": "({STR}+2)P", "Prod": "9S(e)", "Smoke": "(10m Radius)", "Dart": "Special"}
    weapons = "".join(tags("weapon", name=name, damage=text) for name, text in damage.items())
    learned = read(runner(weapons=weapons), "sr5").sheets[0].learned
    assert {own.name: own.stats for own in learned} == {
        "Cleaver": {"deals": "6"},
        "Prod (stun)": {"deals": "9"},
    }


def test_other_characters_are_refused():
    assert "only those of Chummer 5" in refusal(runner(gameedition="SR4"), "sr5")
    assert "no Chummer 5 character" in refusal("<character><name>Ann</name></character>", "sr5")
