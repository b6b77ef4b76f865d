"""One gesture does one thing: double taps, keys pressed early, and a slow network.

The pages' clocks are stopped and moved by hand, so a busy machine cannot turn a double tap into two taps.
"""

from contextlib import contextmanager

import pytest
from browser.driving import button, connected, delayed, dialog, headline, hold_still, hp, lane, latest, press
from playwright.sync_api import expect

COUNT = """rules sr-roundless; add Ann side=party reaction=9 roll=6,1,1
    add Bo side=party reaction=8 roll=6; add Cy reaction=7 roll=6,1 hp=30
    add Di reaction=6 roll=6,1 hp=30; add Ed reaction=5 roll=6,1 hp=30; add Fay reaction=4 roll=6,1 hp=30"""
CITY = """rules sr5; add Ann side=party reaction=9 intuition=9 roll=6
    add Bo side=party reaction=8 intuition=8 roll=6; add Cy reaction=7 intuition=7 roll=6; start"""
A_WHILE = 1000


def middle(control):
    control.scroll_into_view_if_needed()
    box = control.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def tap(page, spot):
    is_phone = page.viewport_size["width"] < 500
    (page.touchscreen.tap if is_phone else page.mouse.click)(*spot)


def double_tap(page, control, gap, meanwhile=lambda: None):
    page.clock.run_for(A_WHILE)
    spot = middle(control)
    tap(page, spot)
    meanwhile()
    page.clock.run_for(gap)
    tap(page, spot)


def posts(page):
    """A list that grows with what the page sends."""
    sent = []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data_json))
    return sent


@pytest.mark.parametrize("gap", [50, 300])
def test_a_double_tap_on_a_phone_does_not_spend_the_turn_that_it_brings_up(server, screens, gap):
    server.play("rules sr5; add Ann side=party reaction=9 intuition=9 real=yes")
    server.play("add Cy reaction=1 intuition=1 roll=1; start")
    phone = screens.phone(screens.invitation(screens.gm()), "Ann")
    hold_still(phone)
    sent = posts(phone)

    def is_up():
        expect(headline(phone)).to_have_text("You're up")

    double_tap(phone, button(phone.locator(".pad"), "6"), gap, is_up)
    double_tap(phone, button(phone, "Hold"), gap, lambda: expect(headline(phone)).to_have_text("Holding"))
    double_tap(phone, button(phone, "Act now"), gap, is_up)
    double_tap(
        phone, button(phone, "Dodge"), gap, lambda: expect(phone.locator("#log")).to_contain_text("dodge")
    )
    phone.reload()
    assert [body["command"] for body in sent] == ["roll 6", "hold", "resume", "react dodge"]


def test_no_double_click_on_the_gms_screen_sends_two_commands(server, screens):
    server.play(CITY + "; hold")
    gm = screens.gm()
    hold_still(gm)
    sent, controls = posts(gm), gm.locator("button[data-do]:enabled")
    commands = controls.evaluate_all("all => all.map((button) => button.dataset.do)")
    commands.remove("undo")
    before = latest(gm).inner_text()
    for place, command in enumerate(commands):
        control, gap = gm.locator(f'button[data-do="{command}"]'), (50, 150, 300)[place % 3]
        double_tap(gm, control, gap, lambda: expect(latest(gm)).not_to_have_text(before))
        double_tap(gm, button(gm, "Undo"), gap, lambda: expect(latest(gm)).to_have_text(before))
    gm.reload()
    assert len(commands) > 8
    assert [body["command"] for body in sent] == [line for each in commands for line in (each, "undo")]


def test_a_tap_repeated_because_the_network_is_slow_counts_once(server, screens):
    server.play(CITY + "; hold")
    phone = screens.phone(screens.invitation(screens.gm()), "Ann")
    hold_still(phone)
    sent = posts(phone)
    with delayed(phone, "**/commands"):
        double_tap(phone, button(phone, "Dodge"), 600)
    expect(phone.locator("#log")).to_contain_text("dodge")

    # The answer comes just before the second tap, and puts another button under the thumb.
    phone.clock.run_for(A_WHILE)
    spot = middle(button(phone, "Act now"))
    spot = (spot[0] + 60, spot[1])
    with delayed(phone, "**/commands"):
        tap(phone, spot)
        phone.clock.run_for(600)
    expect(headline(phone)).to_have_text("You're up")
    tap(phone, spot)
    expect(phone.locator("#toast")).to_contain_text("did nothing")
    assert [body["command"] for body in sent] == ["react dodge", "resume"]


def test_a_double_click_makes_one_fight_and_frees_one_seat(server, screens):
    gm = screens.gm(None)
    hold_still(gm)
    sent = posts(gm)
    with delayed(gm, "**/new"):
        double_tap(gm, button(gm, "Try the example of Roundless Shadowrun"), 600)
    connected(gm)
    assert len(sent) == 1

    server.play(CITY)
    gm = screens.gm()
    invitation = screens.invitation(gm)
    ann, bo = (screens.phone(invitation, name) for name in ("Ann", "Bo"))
    hold_still(gm)
    double_tap(gm, button(gm, "Players"), 200, lambda: dialog(gm))
    seats = dialog(gm).locator(".seat")
    double_tap(gm, button(gm, "Free the seat of Ann"), 200, lambda: expect(seats).to_have_text(["Bo"]))
    expect(headline(ann)).to_have_text("Who are you?")
    bo.reload()
    expect(bo.locator(".self summary > b")).to_have_text("Bo")


def test_the_second_half_of_a_double_click_touches_nothing_in_the_dialog(server, screens):
    server.play(COUNT + "; add Rat copies=30 reaction=1; start")
    gm = screens.gm()
    hold_still(gm)
    lands_on = "([x, y]) => document.elementFromPoint(x, y).closest('dialog .chip') !== null"
    met_a_chip = []
    for name in ("Ann", "Bo"):
        spot = middle(hp(gm, name))
        spot = (spot[0] + 25, spot[1])
        gm.clock.run_for(A_WHILE)
        tap(gm, spot)
        form = dialog(gm)
        met_a_chip.append(gm.evaluate(lands_on, spot))
        tap(gm, spot)
        expect(form.locator(".chip:has(:checked) .name")).to_have_text([name])
        expect(form.get_by_label("Amount", exact=True)).to_be_focused()
        gm.keyboard.press("Escape")
    assert any(met_a_chip)


def test_keys_typed_ahead_reach_the_dialog_and_never_the_page(server, screens):
    server.play(COUNT + "; start")
    gm = screens.gm()
    hold_still(gm)
    with delayed(gm, "**/dialog/damage"):
        gm.keyboard.type("de11\n")
    expect(hp(gm, "Di")).to_contain_text("19/30")
    expect(gm.locator("dialog")).to_be_hidden()

    # What a name finds must be seen before Enter counts.
    gm.clock.run_for(A_WHILE)
    with delayed(gm, "**/dialog/add"):
        gm.keyboard.type("ahenchman\n")
    expect(dialog(gm).get_by_label("Name", exact=True)).to_have_value("henchman")
    expect(dialog(gm).locator(".refusal")).to_contain_text("Enter was pressed before")

    # The field goes in the middle of a word, whose e must not end the turn.
    gm.evaluate("document.getElementById('dialog').close()")
    gm.keyboard.type("e")
    expect(gm.locator("#toast")).to_contain_text("nowhere to type")
    expect(latest(gm)).to_have_text("Di takes 11 damage")


def test_entries_typed_before_the_first_is_answered_are_all_sent_in_order(server, screens):
    screens.allow(r"status of 4\d\d")
    server.play(COUNT + "; start")
    gm = screens.gm()
    hold_still(gm)
    sent = posts(gm)

    def after_an_entry(entry, *keys):
        gm.clock.run_for(A_WHILE)
        gm.keyboard.press("d")
        dialog(gm)
        with delayed(gm, "**/commands"):
            gm.keyboard.type(entry)
            for key in keys:
                gm.keyboard.press(key)

    # Cy, Di and Ed have c, e and f. The last entry is still being typed when the answers come.
    after_an_entry("c9\n\nde4\ndc2", "Control+Enter", *"f5 Prone", "Enter", *"df1")
    expect(lane(gm, "Ed")).to_contain_text("Prone")
    expect(dialog(gm).get_by_label("Amount", exact=True)).to_have_value("1")
    with delayed(gm, "**/commands"):
        gm.keyboard.type("2\nn")
    expect(headline(gm)).to_have_text("Bo is up")
    for name, left in (("Cy", "23/30"), ("Di", "26/30"), ("Ed", "18/30")):
        expect(hp(gm, name)).to_contain_text(left)
    assert " ".join(body["command"].split()[0] for body in sent) == "damage damage heal effect damage act"

    # A refusal stops whatever was typed after it.
    after_an_entry("c1+\nde4\n")
    expect(dialog(gm).locator(".refusal")).to_contain_text("What you typed after that did nothing")
    expect(dialog(gm).get_by_label("Amount", exact=True)).to_have_value("1+")
    gm.keyboard.press("Escape")

    # A key for a turn that has since ended does not end the next.
    gm.clock.run_for(A_WHILE)
    gm.keyboard.press("d")
    dialog(gm)
    with delayed(gm, "**/commands"):
        gm.keyboard.type("c1\nn")
        server.play("act")
        expect(headline(gm)).to_have_text("Cy is up")
    expect(gm.locator("#toast")).to_contain_text("before the turn changed")
    assert len(sent) == 8


def test_keys_typed_while_waiting_never_do_what_was_not_meant(server, screens):
    server.play(COUNT + "; start; effect Ann Blessed")
    gm = screens.gm()
    hold_still(gm)
    sent = posts(gm)

    @contextmanager
    def while_damage_is_sent(told):
        gm.clock.run_for(2000)
        gm.keyboard.press("d")
        dialog(gm)
        with delayed(gm, "**/commands"):
            gm.keyboard.type("c1\n")
            yield
        expect(gm.locator("#toast")).to_contain_text(told)

    # The x is for the row that the arrow would have chosen.
    with while_damage_is_sent("before the screen was ready"):
        gm.keyboard.press("ArrowDown")
        gm.keyboard.press("x")
    with while_damage_is_sent("while waiting did nothing"):
        gm.keyboard.type("de4\n")
        gm.keyboard.press("Escape")
    with while_damage_is_sent("before the turn changed"):
        server.play("act")
        expect(headline(gm)).to_have_text("Bo is up")
        gm.keyboard.press("n")

    # As the page's keys, these letters would undo the save and end the turn.
    gm.clock.run_for(A_WHILE)
    gm.locator(".title").get_by_role("button", name="Cy", exact=True).click()
    dialog(gm).locator("[name=ac]").fill("15")
    with delayed(gm, "**/commands"):
        gm.keyboard.type("\nundead")
    expect(gm.locator("dialog")).to_be_hidden()
    expect(lane(gm, "Cy")).to_contain_text("AC 15")
    assert [body["command"].split()[0] for body in sent] == ["damage", "damage", "damage", "set"]


def test_enter_waits_to_be_seen_in_a_crowd_whose_letters_move_up(server, screens):
    server.play("rules dnd5e; add Rat copies=25 hp=5")
    gm = screens.gm()
    hold_still(gm)
    with delayed(gm, "**/dialog/damage"):
        gm.keyboard.type("da5\n")
    expect(dialog(gm).locator(".refusal")).to_contain_text("Enter was pressed before")
    gm.clock.run_for(A_WHILE)
    with delayed(gm, "**/commands"):
        gm.keyboard.type("\ndb3\n")
    expect(dialog(gm).locator(".chip:has(:checked) .name")).to_have_text(["Rat 3"])
    expect(dialog(gm).locator(".refusal")).to_contain_text("Enter was pressed before")
    expect(hp(gm, "Rat 3")).to_contain_text("5/5")


def test_the_damage_box_takes_dice_and_quick_digits(server, screens):
    server.play(COUNT + "; start")
    gm = screens.gm()
    hold_still(gm)
    hp(gm, "Cy").click()
    amount = dialog(gm).get_by_label("Amount", exact=True)
    gm.keyboard.type("d6")
    expect(amount).to_have_value("d6")
    expect(dialog(gm).locator(".chip:has(:checked) .name")).to_have_text(["Cy"])
    amount.fill("")
    double_tap(gm, button(dialog(gm), "1"), 50)
    expect(amount).to_have_value("11")


def test_n_keeps_up_with_a_quick_gm_but_not_with_a_bouncing_key(server, screens):
    server.play(COUNT + "; start")
    gm = screens.gm()
    hold_still(gm)
    for name in ("Bo", "Cy", "Di"):
        with delayed(gm, "**/commands"):
            gm.keyboard.press("n")
            gm.clock.run_for(200)
        expect(headline(gm)).to_have_text(f"{name} is up")
        gm.clock.run_for(200)
    sent = posts(gm)
    gm.keyboard.press("n")
    expect(headline(gm)).to_have_text("Ed is up")
    for key in "np":
        gm.clock.run_for(100)
        gm.keyboard.press(key)
    expect(gm.locator("#toast")).to_contain_text("did nothing")
    assert [body["command"] for body in sent] == ["act simple"]


def test_a_press_as_someone_else_ends_the_turn_does_not_end_the_next(server, screens):
    server.play(COUNT + "; start")
    gm = screens.gm()
    hold_still(gm)
    server.play("act")
    expect(headline(gm)).to_have_text("Bo is up")
    button(gm, "Simple").click()
    expect(gm.locator("#toast")).to_contain_text("The screen had just changed")
    gm.clock.run_for(400)
    button(gm, "Simple").click()
    expect(headline(gm)).to_have_text("Cy is up")
    expect(lane(gm, "Cy")).to_have_attribute("data-current", "")


def test_a_second_tap_on_a_counter_that_did_not_count_is_told(server, screens):
    server.play("rules dnd5e; add Dragon hp=9; counter Dragon Legendary 3; start")
    gm = screens.gm()
    with delayed(gm, "**/commands"):
        press(gm, "Spend Dragon's Legendary")
        press(gm, "Spend Dragon's Legendary")
    expect(gm.locator("#toast")).to_contain_text("sent only once")
    expect(button(gm, "Spend Dragon's Legendary 2 left")).to_be_visible()
