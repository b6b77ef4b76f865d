"""A round under a deck, a bag and a picked order, on the GM's screen, a phone and the display."""

from browser.driving import button, click, delayed, headline, lane, press, settled
from playwright.sync_api import expect


def table(server, screens, script, *players):
    server.play(script)
    gm = screens.gm()
    invitation = screens.invitation(gm)
    return gm, screens.display(invitation), *(screens.phone(invitation, name) for name in players)


def test_a_round_of_cards_with_a_real_deck(server, screens, look):
    cast = "add Ann side=party hp=9 real=yes quick=yes; add Bo side=party hp=9; add Orc copies=3 mob=yes hp=4"
    cards = "deal Bo KD 7C; deal Orc red-joker 8C; deal Ghost AS 2C"
    gm, display, ann = table(
        server, screens, f"rules savage-worlds; {cast}; add Ghost hidden=yes; {cards}", "Ann"
    )
    press(gm, "Start the fight")
    expect(headline(ann)).to_have_text("Draw a card")
    expect(button(gm.locator("#now"), "K♦")).to_be_disabled()
    # Were the ace missing from Ann's pad, she would know that someone unseen holds it.
    expect(button(ann, "A♠")).to_have_count(1)
    look(gm, "deck-waiting-gm")
    look(ann, "deck-waiting-phone")

    press(ann, "3♥")
    expect(ann.get_by_text("Your next card")).to_be_visible()
    press(ann, "Q♠")
    expect(headline(gm)).to_contain_text("Orc is up")
    expect(lane(gm, "Ann").locator(".playing-card")).to_have_text("Q♠")
    expect(display.locator(".coming .playing-card")).to_have_text(["K♦", "Q♠"])
    for page, name in ((gm, "gm"), (ann, "phone"), (display, "display")):
        look(page, f"deck-{name}")

    server.play("act; act; act")
    expect(headline(ann)).to_have_text("You're up")
    press(ann, "Attack")
    expect(gm.locator("#now .time")).to_have_text("Round 2")
    press(ann, "Deal for me")
    expect(lane(gm, "Ann").locator(".playing-card")).to_have_count(1)


def test_a_card_that_the_gm_taps_after_the_player_has_is_not_kept_for_the_next_round(server, screens):
    cast = "add Ann side=party real=yes; add Bo side=party real=yes"
    gm, _, ann = table(server, screens, f"rules dragonbane; {cast}; start", "Ann")
    screens.allow("409")
    with delayed(gm, "**/commands"):
        press(gm, "3", "#now")
        press(ann, "3")
        expect(gm.get_by_text("Bo's card")).to_be_visible()
    settled(gm)
    server.play("deal Bo 4; act; act")
    expect(headline(ann)).to_have_text("Draw a card")


def test_a_round_from_the_bag(server, screens, look):
    cast = "add Ann side=party hp=9; add Lizard copies=2 hp=4; add Ghost hidden=yes tokens=5"
    script = f"rules troika; {cast}; draw foes Ann Ann end Ann; start"
    gm, display, ann = table(server, screens, script, "Ann")
    expect(headline(gm)).to_have_text("Foes' turn")
    expect(gm.get_by_label("In the bag").locator("li")).to_have_text(
        ["In the bag", "Ann ×2", "Foes ×8", "End of round"]
    )
    expect(ann.get_by_label("In the bag").locator("li")).to_have_text(
        ["In the bag", "Ann ×2", "Foes ×3", "End of round"]
    )
    expect(ann.locator("#controls button")).to_have_count(0)
    look(gm, "bag-pick-gm")

    press(gm, "Lizard 2", "#now")
    expect(headline(display)).to_have_text("Lizard 2 is up")
    press(gm, "Attack")
    expect(headline(ann)).to_have_text("You're up")
    expect(display.get_by_label("Drawn").locator("li")).to_have_text(["Drawn", "Foes", "Ann"])
    for page, name in ((gm, "gm"), (ann, "phone"), (display, "display")):
        look(page, f"bag-{name}")
    press(ann, "Hold")
    expect(display.get_by_label("Drawn").locator("li")).to_have_text(["Drawn", "Foes", "Ann", "Ann"])
    expect(display.get_by_label("In the bag")).to_contain_text("Ann")
    press(ann, "Attack")
    expect(gm.locator("#now .time")).to_have_text("Round 2")

    server.play("set Ann real=yes; act")
    look(gm, "bag-real-gm")
    press(gm, "End of round", "#now")
    expect(gm.locator("#now .time")).to_have_text("Round 3")


def test_a_round_of_picks_from_two_phones(server, screens, look):
    cast = "add Ann side=party; add Bo side=party; add Cy side=party; "
    cast += "add Boss alias=Stranger; add Ghost hidden=yes"
    gm, display, ann, bo = table(server, screens, f"rules popcorn; {cast}; start", "Ann", "Bo")
    expect(headline(gm)).to_have_text("Who goes next?")
    press(gm, "Ann", "#now")
    press(ann, "Attack")
    expect(headline(ann)).to_have_text("Pick who goes")
    expect(headline(display)).to_have_text("Ann picks who is next")
    expect(ann.locator("#controls button")).to_have_text(["Bo", "Cy", "Stranger"])
    expect(bo.locator("#controls button")).to_have_count(0)
    for page, name in ((gm, "gm"), (ann, "phone"), (display, "display")):
        look(page, f"pick-{name}")

    # The second half of a double tap lands on another name, and must not change the pick.
    settled(ann)
    button(ann.locator("#controls"), "Bo").dblclick(delay=60)
    expect(headline(bo)).to_have_text("You're up")
    look(gm, "pick-up-gm")
    press(bo, "Attack")
    press(bo, "Stranger", "#controls")
    expect(headline(gm)).to_have_text("Boss is up")
    press(gm, "Cy", "#order")
    expect(headline(display)).to_have_text("Cy is up")


def test_slots_swaps_steps_and_reminders(server, screens, look):
    cast = "add Ann side=party hp=9; add Bo side=party hp=9; add Orc copies=2 hp=4"
    gm, display, ann = table(server, screens, f"rules bx; {cast}; roll party 5; roll foes 2; start", "Ann")
    press(ann, "Shoot")
    press(gm, "Roll initiative")
    expect(gm.locator("#now .time")).to_have_text("Round 1 · Missiles")
    expect(display.locator(".coming .step")).to_have_text(["Melee"])
    server.play("damage Orc 1 4; act")
    expect(gm.locator(".reminder")).to_have_count(2)
    for page, name in ((gm, "gm"), (ann, "phone"), (display, "display")):
        look(page, f"steps-{name}")
    expect(ann.get_by_text("morale")).to_have_count(0)
    click(button(gm, "Seen").first)
    expect(gm.locator(".reminder")).to_contain_text(["half of their side"])

    deal = "deal Ann 2; deal Bo 7; deal Troll 4 9; set Troll ferocity=2"
    server.play("end")
    server.play(f"rules dragonbane; add Ann side=party; add Bo side=party; add Troll; {deal}; start", "Cards")
    expect(ann.get_by_role("group", name="Swap with").get_by_role("button")).to_have_text(
        ["4 Troll", "7 Bo", "9 Troll"]
    )
    look(ann, "swap-phone")
    look(screens.gm("Cards"), "swap-gm")
    press(ann, "9 Troll")
    expect(display.locator(".coming li")).to_have_text(["4Troll2nd turn", "7Bo", "9Ann"])

    server.play(
        f"rules genesys; {cast}; set Ann real=yes; roll Bo 1a; roll Orc 1 1s; roll Orc 2 2s; start", "Slots"
    )
    ann.locator("[data-dice]").fill("2s1a")
    press(ann, "Enter")
    expect(headline(ann)).to_have_text("Pick who goes")
    expect(display.get_by_label("Slots").locator("li")).to_have_text(
        ["Slots", "Party 2s1a", "Foes 2s0a", "Foes 1s0a", "Party 0s1a"]
    )
    look(screens.gm("Slots"), "slots-gm")
    look(ann, "slots-phone")
