"""A player's own things on their phone, and the turn timer on a phone whose clock is wrong."""

import re

from browser.driving import button, connected, headline, press
from playwright.sync_api import expect


def test_a_phone_keeps_counters_rolls_dice_makes_death_saves_and_shows_the_timer(server, screens, look):
    server.play("""rules dnd5e death_saves=yes; add Ann side=party hp=9 ac=15 roll=10; add Orc hp=9 roll=20
        counter Ann "Level 1" 2; screens health=yes timer=600; start; damage Orc 5
        effect Ann Shield ac+=2 for 1 round by=Ann""")
    invitation = screens.invitation(screens.gm())
    phone, display = screens.phone(invitation, "Ann"), screens.display(invitation)
    expect(headline(phone)).to_have_text("You're next")
    expect(phone.locator(".own-ac")).to_have_text("AC 17")
    press(phone, "Spend Level 1: 2 of 2")
    expect(button(phone, "Spend Level 1: 1 of 2")).to_be_visible()
    press(phone, "Other dice")
    phone.get_by_label("Dice to roll").fill("2d1 + 5")
    phone.keyboard.press("Enter")
    expect(phone.get_by_label("Your roll").locator("b")).to_have_text("7")
    expect(button(phone, "Roll 2d1 + 5")).to_be_visible()
    look(phone, "phone-next")

    # The phone's clock is years out, and then runs ahead. The server's time wins once the page reloads.
    phone.clock.install(time=0)
    phone.reload()
    connected(phone)
    timer, running = phone.get_by_role("timer"), re.compile(r"^[89]:\d\d$")
    expect(timer).to_have_text(running)
    phone.clock.fast_forward("11:00")
    expect(timer).to_have_text(re.compile(r"^\+[12]:\d\d$"))
    phone.reload()
    expect(timer).to_have_text(running)

    press(phone, "Give back Level 1")
    expect(button(phone, "Spend Level 1: 2 of 2")).to_be_visible()
    server.play("damage Ann 9; act")
    press(phone, "Natural 1")
    server.play('rename Ann "Annabel of the Seven Towers"')
    expect(display.locator(".company")).to_contain_text("Annabel")
    for page in (phone, display):
        expect(page.get_by_role("img", name="Failures: 2 of 3")).to_be_in_viewport(ratio=0.99)
    expect(button(phone, "End my turn")).to_be_in_viewport(ratio=1)
    look(display, "display-dying")
