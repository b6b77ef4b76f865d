"""The GM's list of combatants: its order, its timeline, and choosing targets from it."""

import pytest
from browser.driving import (
    click,
    delayed,
    dialog,
    hp,
    lane,
    latest,
    letter_of,
    settled,
)
from playwright.sync_api import expect


@pytest.mark.parametrize("rule", ["dnd5e", "sr-roundless"])
def test_rows_are_moved_by_dragging_and_by_key(server, screens, rule):
    rolls = (18, 12, 9, 3) if rule == "dnd5e" else (6, 5, 3, 1)
    stats = "reaction=4" * (rule != "dnd5e")
    cast = (
        f"add {name} roll={roll} {stats}" for name, roll in zip(("Ann", "Bo", "Cy", "Di"), rolls, strict=True)
    )
    server.play(f"rules {rule}; {'; '.join(cast)}; start")
    gm = screens.gm()
    coming = gm.locator(".strip .name")
    settled(gm)
    lane(gm, "Di").locator(".grip").drag_to(lane(gm, "Bo"), target_position={"x": 40, "y": 3})
    expect(coming.nth(0)).to_have_text("Di")
    expect(coming.nth(1)).to_have_text("Bo")
    click(lane(gm, "Cy").locator(".number"))
    expect(gm.locator("#chosen h2")).to_have_text("Cy")
    gm.keyboard.press("Shift+ArrowUp")
    expect(coming.nth(1)).to_have_text("Cy")
    expect(latest(gm)).to_contain_text("Cy")


def test_the_timeline_places_each_turn_by_its_count(server, screens):
    """With Reaction 4, a roll of 6 waits 26 counts and a roll of 1 waits 31."""
    server.play("rules sr-roundless; add Ann reaction=4 roll=6; add Bo reaction=4 roll=1; start")
    gm = screens.gm()
    server.play("move Bo to 40")
    expect(lane(gm, "Bo").locator(".number")).to_have_text("40")

    def middle(mark):
        box = mark.bounding_box()
        return box["x"] + box["width"] / 2

    for name, label in (("Ann", "26"), ("Bo", "40")):
        tick = gm.locator(".axis text:not(.small)", has_text=label)
        assert middle(lane(gm, name).locator("circle")) == pytest.approx(middle(tick), abs=1)
    assert middle(lane(gm, "Bo").locator("circle")) > middle(lane(gm, "Ann").locator("circle")) + 20


def test_half_damage_typed_before_the_dialog_opens_is_still_half(server, screens):
    server.play("rules dnd5e; add Orc hp=20; add Rat hp=20; start")
    gm = screens.gm()
    orc, rat = letter_of(gm, "Orc", "Rat")
    settled(gm)
    with delayed(gm, "**/dialog/damage"):
        for key in ("d", orc, f"Shift+{rat}", "8"):
            gm.keyboard.press(key)
    expect(dialog(gm).get_by_label("Amount", exact=True)).to_have_value("8")
    gm.keyboard.press("Enter")
    expect(hp(gm, "Orc")).to_contain_text("12/20")
    expect(hp(gm, "Rat")).to_contain_text("16/20")


def test_targets_keep_their_letters_and_share_one_roll(server, screens):
    names = ("Brokk, son of Dain", "Ann", "Orc")
    server.play(f"""rules dnd5e; add "{names[0]}" side=party hp=9000 roll=9; add Ann side=party hp=9000 roll=8
        add Rat hp=1 roll=7; add Orc hp=9000 roll=10; start""")
    gm = screens.gm()
    letters = letter_of(gm, *names)
    server.play("act; damage Rat 1")
    expect(lane(gm, "Rat")).to_contain_text("down")
    assert letter_of(gm, *names) == letters
    settled(gm)
    gm.keyboard.press("d")
    dialog(gm)
    gm.keyboard.type("".join(letters) + "8d1000\n")
    expect(hp(gm, "Orc")).not_to_contain_text("9000/")
    assert len({hp(gm, name).inner_text().split()[-1] for name in names}) == 1


def test_a_tap_ends_a_condition_only_for_the_members_that_it_names(server, screens):
    server.play("""rules dnd5e; add Rat copies=3 mob=yes hp=4; start
        effect Rat 1,Rat 2 Prone; effect Rat 3 Prone""")
    gm = screens.gm()
    click(lane(gm, "Rat").get_by_text("Prone on 1, 2"))
    expect(lane(gm, "Rat").locator(".effect")).to_have_text(["Prone on 3"])
