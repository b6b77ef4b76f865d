"""How the screens feel under the hand: what things cost, double taps, and updates that disturb nothing."""

import pytest
from browser.driving import (
    LAPTOP,
    button,
    click,
    delayed,
    dialog,
    headline,
    hold_still,
    hp,
    lane,
    latest,
    opened,
    press,
    settled,
)
from playwright.sync_api import expect

COUNT = """rules sr-roundless; add Ann side=party reaction=9 roll=6,1,1
    add Bo side=party reaction=8 roll=6 real=yes; add Cy reaction=7 roll=6,1 hp=30
    add Di reaction=6 roll=6,1; add Ed reaction=5 roll=6,1; start"""
BIDS = """rules hp-bid; add Ann side=party hp=9 roll=5 lot=2; add Bo side=party hp=9 roll=3
    add Orc hp=9 roll=7 lot=1; start"""


def turns_ended(gm):
    return gm.locator("#log li", has_text=": simple")


@pytest.mark.parametrize("by", ["mouse", "touch", "keyboard"])
def test_the_gms_effort(server, screens, by):
    server.play(COUNT)
    gm = screens.gm(size=(820, 1100) if by == "touch" else LAPTOP, touch=by == "touch")

    def inputs(buttons, keys):
        for name in keys if by == "keyboard" else buttons:
            settled(gm)
            if by != "keyboard":
                target = button(
                    gm.locator("dialog[open], body:not(:has(dialog[open])) :is(main, .bar)"), name
                )
                target.tap() if by == "touch" else target.click()
            elif name.isdigit():
                gm.keyboard.type(name)
            else:
                gm.keyboard.press(name)
            if name in ("d", "Damage or heal Cy:"):
                dialog(gm)

    inputs(["Simple"], ["n"])
    expect(headline(gm)).to_have_text("Bo is up")

    # Real dice: the total is enough for the usual action. Another action comes first, and then its total.
    inputs(["4"], ["4", "Enter"])
    expect(lane(gm, "Bo").locator(".number")).to_have_text("51")
    inputs(["Undo"], ["u"])
    expect(headline(gm)).to_have_text("Bo is up")
    if by != "keyboard":
        inputs(["Complex"], [])
        expect(gm.locator("#real-dice")).to_contain_text("Bo rolls")
        inputs(["4"], [])
        expect(lane(gm, "Bo").locator(".number")).to_have_text("56")
        server.play("undo; undo")
    server.play("undo")
    expect(headline(gm)).to_have_text("Ann is up")

    inputs(["Damage or heal Cy:", "1", "2", "Damage and end the turn"], ["d", "c", "12", "Shift+Enter"])
    expect(headline(gm)).to_have_text("Bo is up")
    expect(hp(gm, "Cy")).to_contain_text("18/30")


def test_a_player_passes_in_one_tap_and_bids_in_two(server, screens):
    server.play(BIDS)
    gm = screens.gm()
    invitation = screens.invitation(gm)
    ann, bo = screens.phone(invitation, "Ann"), screens.phone(invitation, "Bo")
    click(bo.get_by_role("button", name="Pass", exact=True))
    expect(headline(bo)).to_have_text("You pass")

    expect(button(ann, "3 HP: before every foe")).to_contain_text("leaves 6 HP")
    press(ann, "5 HP: bonus turn")
    expect(button(ann, "Bid")).to_have_text("Bid 5 HP, leaving 4")
    press(ann, "Bid")
    expect(lane(gm, "Ann")).to_contain_text("bids 5")
    expect(gm.locator(".why b")).to_have_text("Orc")

    press(ann, "Withdraw")
    press(bo, "Pass every time")
    expect(button(bo, "Pass every time")).to_have_attribute("aria-pressed", "true")
    expect(headline(ann)).to_have_text("You pass")
    server.play("go; act; act; act")
    expect(gm.locator(".time")).to_have_text("Round 2")
    expect(gm.locator(".why b")).to_have_text("Ann, Orc")


def test_the_gm_and_a_player_who_both_end_a_turn_end_one(server, screens):
    screens.allow("409")
    server.play(COUNT)
    gm = screens.gm()
    phone = screens.phone(screens.invitation(gm), "Ann")
    with delayed(gm, "**/commands"):
        press(gm, "Simple")
        press(phone, "Simple")
        expect(headline(gm)).to_have_text("Bo is up")
    expect(gm.locator("#toast")).to_contain_text("already over")
    expect(turns_ended(gm)).to_have_count(1)


def test_a_double_tap_does_not_fall_on_the_dice_that_it_brings_up(server, screens):
    server.play(COUNT + "; act")
    phone = screens.phone(screens.invitation(screens.gm()), "Bo")
    hold_still(phone)
    button(phone, "Simple").tap()
    button(phone.locator(".pad"), "3").tap()
    expect(phone.locator("#toast")).to_contain_text("did nothing")
    expect(headline(phone)).to_have_text("Roll 1d6")


def test_a_players_turn_changes_the_title_and_chimes(server, screens):
    server.play(COUNT + "; set Bo real=no")
    phone = screens.phone(screens.invitation(screens.gm()), "Bo")
    expect(phone).to_have_title("Bo · Next, in 1 count")
    phone.get_by_label("Chime on my turn").check()
    phone.evaluate("() => { window.tones = 0; OscillatorNode.prototype.start = () => window.tones++; }")
    phone.evaluate("() => { OscillatorNode.prototype.stop = () => {}; }")
    server.play("act")
    expect(phone).to_have_title("▶ You're up")
    server.play("damage Bo 1")
    expect(phone.locator(".own-hp")).to_contain_text("9/10")
    assert phone.evaluate("tones") == 2  # one chime, of two notes
    server.play("act")
    expect(phone).not_to_have_title("▶ You're up")


def test_an_update_leaves_focus_scroll_and_typing_alone(server, screens):
    server.play(BIDS + "; add Rat copies=30 hp=5")
    gm = screens.gm()
    phone = screens.phone(screens.invitation(gm), "Ann")
    gm.locator("#command").fill("note half a thou")
    fields = (gm.get_by_label("Points that Bo bids"), phone.get_by_label("Points, up to"))
    scrollers = (gm.locator("#lanes"), phone.locator(".reading"))
    phone.locator(".self summary").tap()
    for field, scroller in zip(fields, scrollers, strict=True):
        field.fill("2")
        scroller.evaluate("box => box.scrollTop = 150")

    server.play("bid Orc 1; set Bo guile=yes; damage Ann 1")
    expect(phone.locator(".own-hp")).to_contain_text("8/9")
    expect(hp(gm, "Ann")).to_contain_text("8/9")
    for field, scroller in zip(fields, scrollers, strict=True):
        expect(field).to_be_focused()
        expect(field).to_have_value("2")
        assert field.evaluate("field => field.selectionStart") == 1
        assert scroller.evaluate("box => box.scrollTop") == 150
    expect(gm.locator("#command")).to_have_value("note half a thou")
    expect(button(phone, "Lose")).to_be_visible()

    opened(gm, "Condition").get_by_role("textbox", name="Condition").fill("Bli")
    server.play("go")
    expect(latest(gm)).not_to_contain_text("Ann takes")
    gm.keyboard.type("nded")
    expect(dialog(gm).get_by_role("textbox", name="Condition")).to_have_value("Blinded")


def test_the_lanes_stay_put_from_turn_to_turn(server, screens):
    server.play(COUNT)
    gm = screens.gm()
    places = """() => [...document.querySelectorAll(".hp button, .track")]
        .map((box) => box.getBoundingClientRect()).map(({ x, y, width }) => [x, y, width].map(Math.round))"""
    before = gm.evaluate(places)
    for command in ("free Cy", "hold", "act complex", "roll Bo 3", "resume Ann", "act", "damage Di 10"):
        said = latest(gm).inner_text()
        server.play(command)
        expect(latest(gm)).not_to_have_text(said)
        assert gm.evaluate(places) == before, command
    expect(lane(gm, "Ed")).to_be_in_viewport(ratio=0.9)


def test_tied_lanes_are_in_the_order_of_play(server, screens):
    server.play("rules dnd5e; add Ann roll=9 lot=3; add Bo roll=9 lot=2; add Cy roll=9 lot=1; start; act")
    gm = screens.gm()
    expect(gm.locator(".title .name")).to_have_text(["Cy", "Bo", "Ann"])
    server.play("move Ann before Bo")
    expect(gm.locator(".title .name")).to_have_text(["Cy", "Ann", "Bo"])
