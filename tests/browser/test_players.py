"""A player's own things on their phone, and the turn timer on a phone whose clock is wrong."""

import re

from browser.driving import button, click, connected, headline, hold_still, opened, press, submit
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


def test_a_player_who_opens_the_page_in_another_browser_gets_their_seat_back(server, screens, look):
    server.play("rules dnd5e; add Ann side=party hp=9 roll=20; add Bo side=party hp=9 roll=1; start")
    gm = screens.gm()
    scanner = screens.phone(screens.invitation(gm), "Ann")
    safari = screens.phone(scanner.url)
    press(safari, "Ann")
    expect(button(safari, "Ann")).to_contain_text("you are phone 1")
    look(safari, "phone-asking")
    opened(gm, "A phone asks to play Ann")
    look(gm, "seat-request")
    submit(gm, "Give it the seat")
    expect(headline(safari)).to_have_text("You're up")
    expect(headline(scanner)).to_have_text("Who are you?")
    server.play("act")
    expect(scanner.locator(".queue .step")).to_have_class("step")  # and is not marked as their own place


# Audio as an iPhone has it: stopped by the lock screen, and sometimes for good.
IPHONE = """
navigator.audioSession = { type: "auto" };
window.heard = [];
window.AudioContext = class extends AudioContext {
  time = 0;
  constructor() { super(); window.audio = this; }
  get currentTime() { return this.awake ? ++this.time : this.time; }
  async resume() { await null; this.awake = !this.stuck; }
};
OscillatorNode.prototype.stop = () => {};
OscillatorNode.prototype.start = function () {
  if (this.context.awake && navigator.audioSession.type === "playback") heard.push(this.frequency.value);
};
"""


def test_the_chime_is_heard_on_a_silenced_phone_and_after_it_was_locked(server, screens):
    def heard_in_a_round():
        server.play("act")
        expect(headline(phone)).to_have_text("You're up")
        server.play("act")
        expect(headline(phone)).to_have_text("You're next")
        phone.clock.run_for(2600)
        return phone.evaluate("heard.splice(0).length")

    server.play("rules dnd5e; add Ann side=party hp=9 roll=1; add Orc hp=9 roll=20; start")
    phone = screens.phone(screens.invitation(screens.gm()), "Ann")
    phone.get_by_label("Chime on my turn").check()
    phone.add_init_script(IPHONE)
    hold_still(phone)
    again = button(phone, "Turn the chime back on")
    again.tap()
    phone.evaluate("audio.awake = false")
    assert heard_in_a_round() == 3
    assert phone.evaluate("navigator.audioSession.type") == "auto"
    expect(again).to_be_hidden()

    phone.evaluate("audio.stuck = true")
    assert heard_in_a_round() == 0
    again.tap()
    assert heard_in_a_round() == 3


def test_a_runner_takes_and_heals_stun_and_sees_their_interrupted_turn(server, screens, look):
    server.play("""rules sr5; add Ann side=party reaction=9 intuition=9 roll=6
        add Bo side=party reaction=8 intuition=8 roll=6 hp=10; start; hold; resume Ann""")
    phone = screens.phone(screens.invitation(screens.gm()), "Bo")
    expect(phone.locator(".queue li").nth(1)).to_have_text(re.compile(r"Bo\s*interrupted"))
    click(phone.locator(".self summary"))
    for amount, name, left in (("4", "Take stun", "stun 4"), ("3", "Heal stun", "stun 1")):
        phone.get_by_label("Stun").fill(amount)
        press(phone, name)
        expect(phone.locator(".own-hp")).to_have_text(f"10/10 HP, {left}")
    look(phone, "phone-stun", axe=False)
