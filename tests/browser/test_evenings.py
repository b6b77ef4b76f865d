"""A whole evening under each house rule, with no typed command: a GM, two phones and the display.

Everyone but the reinforcements rolls real dice, so that the order is known.
"""

import re

import pytest
from browser.driving import (
    SERVER_DOWN,
    button,
    click,
    close,
    connected,
    dialog,
    fill,
    headline,
    hp,
    lane,
    latest,
    opened,
    press,
    submit,
)
from playwright.sync_api import expect


class Evening:
    def __init__(self, server, screens):
        self.server, self.screens, self.gm = server, screens, screens.gm(None)

    def keep(self, kind, group, rule, sheets):
        gm = self.gm
        click(gm.get_by_role("link", name="Library"))
        form = gm.locator("form", has=gm.get_by_label(f"A new {kind}"))
        fill(form, group=group, rule=rule)
        click(button(form, "Create"))
        for name, stats in sheets.items():
            click(button(gm.locator("article", has_text=group), "Add a"))
            fill(dialog(gm), name=name, **stats)
            submit(gm, "Save")
            expect(button(gm, name)).to_be_visible()

    def prepare(self, title, name, **settings):
        click(self.gm.get_by_role("link", name="whosup"))
        fill(opened(self.gm, f"New fight under {title}"), name=name, **settings)
        submit(self.gm, "Set up the fight")
        connected(self.gm)

    def add(self, name, **stats):
        press(self.gm, "Add", ".tools")
        fill(dialog(self.gm), _=name, **stats)
        submit(self.gm, "Add")
        expect(lane(self.gm, name)).to_be_visible()

    def seat(self, *names):
        invitation = self.screens.invitation(self.gm)
        self.display = self.screens.display(invitation)
        self.phones = {name: self.screens.phone(invitation, name) for name in names}
        expect(self.gm.locator(".seats .seat.on")).to_have_count(2)
        return self.phones.values()

    def ambush(self, whom):
        click(opened(self.gm, "Start with surprise").get_by_label(whom))
        submit(self.gm, "Start the fight")

    def roll(self, name, total):
        """On their phone or, for a foe, in their lane."""
        if phone := self.phones.get(name):
            press(phone, str(total), ".pad")
        else:
            field = self.gm.get_by_label(f"What {name} rolled")
            field.fill(str(total))
            field.press("Enter")
        expect(self.gm.get_by_label(f"What {name} rolled")).to_have_count(0)

    def up(self, name, time, seen_as=None):
        expect(headline(self.gm)).to_have_text(f"{name} is up")
        expect(headline(self.display)).to_have_text(f"{seen_as or name} is up")
        for page in (self.gm, self.display):
            expect(page.locator(".time")).to_contain_text(time)
        if phone := self.phones.get(name):
            expect(headline(phone)).to_have_text("You're up")

    def act(self, name, action, roll=None):
        page = self.phones.get(name, self.gm)
        press(page, action, "#now, #controls")
        if roll:
            expect(self.gm.get_by_label(f"What {name} rolled")).to_be_visible()
            self.roll(name, roll)

    def hurt(self, name, amount):
        click(hp(self.gm, name))
        fill(dialog(self.gm), _=amount)
        submit(self.gm, "Damage")

    def reinforce(self, group, name):
        press(self.gm, "Add", ".tools")
        click(button(dialog(self.gm), f"All of {group}"))
        expect(lane(self.gm, name)).to_be_visible()
        close(self.gm)
        expect(self.display.locator("main")).to_contain_text(name)

    def while_dropped(self, name, happen):
        phone, seat = self.phones[name], self.gm.locator(".seats .seat", has_text=name)
        self.screens.allow("ERR_INTERNET_DISCONNECTED")
        phone.context.set_offline(True)
        expect(phone.locator("#lost")).to_be_visible()
        happen()
        phone.context.set_offline(False)
        expect(phone.locator("#lost")).to_be_hidden()
        expect(seat).to_contain_text("is connected")

    def restart(self):
        pages = (self.gm, self.display, *self.phones.values())
        self.screens.allow(SERVER_DOWN)
        self.server.stop()
        for page in pages:
            expect(page.locator("#lost")).to_be_visible()
        self.server.start()
        for page in pages:
            expect(page.locator("#lost")).to_be_hidden()
        for name, phone in self.phones.items():
            expect(phone.locator(".self summary > b")).to_have_text(name)

    def end(self):
        opened(self.gm, "End, rename")
        submit(self.gm, "End the fight")
        for page in (self.gm, self.display, *self.phones.values()):
            expect(headline(page)).to_have_text("The fight is over")


@pytest.fixture
def evening(server, screens):
    return Evening(server, screens)


def test_roundless_shadowrun(evening):
    gm = evening.gm
    party = {"Kestrel": {"reaction": 9, "dice": 3, "real": True}, "Moth": {"reaction": 4, "real": True}}
    evening.keep("party", "Runners", "sr-roundless", party)
    evening.keep("group", "Backup", "sr-roundless", {"Ganger": {"reaction": 1, "copies": 3, "mob": True}})
    evening.prepare("Roundless Shadowrun", "The docks", surprise=20)
    evening.add("Razor", reaction=6, dice=2, real=True, alias="A stranger")
    kestrel, moth = evening.seat("Kestrel", "Moth")

    evening.ambush("The foes")
    for name, total in (("Kestrel", 12), ("Moth", 5), ("Razor", 7)):
        evening.roll(name, total)
    evening.up("Kestrel", "Count 15 · 1.5 s")
    expect(lane(gm, "Razor").locator(".number")).to_have_text("43")  # 36 − 6 − 7, and 20 for surprise
    expect(headline(moth)).to_have_text("Next, in 12 counts")
    expect(button(kestrel, "Simple")).to_contain_text("next on 29–44")
    evening.hurt("Razor", "M")
    evening.act("Kestrel", "Simple", roll=14)

    evening.up("Moth", "Count 27")
    evening.act("Moth", "Hold")
    evening.up("Kestrel", "Count 33")
    expect(evening.display.locator(".spot")).to_contain_text("Holding: Moth")
    evening.act("Moth", "Act now")
    evening.up("Moth", "Count 33")
    expect(headline(kestrel)).to_have_text("Interrupted")
    evening.act("Moth", "Complex", roll=2)
    evening.up("Kestrel", "Count 33")

    evening.reinforce("Backup", "Ganger")
    evening.hurt("Kestrel", 9)
    expect(kestrel.locator(".own-hp")).to_have_text("1/10 HP")
    expect(latest(gm)).to_have_text("Kestrel takes 9 damage")
    press(gm, "Undo")
    expect(kestrel.locator(".own-hp")).to_have_text("10/10 HP")

    def play_for_her():
        press(gm, "3", ".pad")
        evening.up("Razor", "Count 43", seen_as="A stranger")

    evening.while_dropped("Kestrel", play_for_her)
    expect(kestrel.locator(".status")).to_contain_text("A stranger is up")
    evening.restart()
    press(moth, "Free action")
    expect(latest(gm)).to_contain_text(re.compile("Moth.*free"))
    expect(button(gm, "Free action for Moth")).to_be_hidden()
    for page in (kestrel, moth, evening.display):
        assert "Razor" not in page.content()
    evening.end()


def test_roundless_adnd(evening):
    gm = evening.gm
    party = {
        "Aria": {"dex": 17, "weapon": "short bow", "hp": 14, "real": True},
        "Tobin": {"dex": 12, "weapon": "long sword", "hp": 20, "real": True},
    }
    evening.keep("party", "Heroes", "adnd-roundless", party)
    evening.keep("group", "Upstairs", "adnd-roundless", {"Gnoll": {"hp": 18, "speed": 20}})
    evening.prepare("Roundless AD&D", "The tower", surprise=3)
    evening.add("Hexer", dex=16, time=5, hp=12, real=True)
    aria, tobin = evening.seat("Aria", "Tobin")

    evening.ambush("The party")
    evening.up("Hexer", "Count 0")
    evening.act("Hexer", "Cast", roll=9)  # 9 + 5 − 1 = 13
    evening.up("Aria", "Count 3")
    expect(button(aria, "Attack")).to_contain_text("lands on 9–18")
    evening.act("Aria", "Attack", roll=2)  # 3 + 2 + 7 − 2 = 10
    evening.up("Tobin", "Count 3")
    evening.act("Tobin", "Hold")

    evening.up("Aria", "Count 10")
    evening.hurt("Hexer", 4)
    expect(lane(gm, "Hexer")).to_contain_text("spoiled")
    press(gm, "Undo")
    expect(lane(gm, "Hexer")).not_to_contain_text("spoiled")
    press(gm, "Redo")
    expect(hp(gm, "Hexer")).to_contain_text("8/12")

    def cut_in_for_him():
        press(gm, "Tobin acts now")
        expect(headline(gm)).to_have_text("Tobin is up")

    evening.while_dropped("Tobin", cut_in_for_him)
    evening.up("Tobin", "Count 10")
    evening.act("Tobin", "Attack", roll=1)  # 10 + 1 + 5 = 16
    evening.up("Aria", "Count 10")
    evening.reinforce("Upstairs", "Gnoll")
    evening.restart()
    evening.act("Aria", "Attack", roll=10)
    evening.up("Gnoll", "Count 10")
    evening.act("Gnoll", "Attack")
    evening.up("Hexer", "Count 13")
    expect(headline(tobin)).to_have_text("Next, in 3 counts")
    evening.end()


def test_hit_points_for_initiative(evening):
    gm = evening.gm
    party = {
        "Dagna": {"hp": 14, "fighter": True, "acp": 3, "weapon": "battle axe", "real": True},
        "Pip": {"hp": 7, "guile": True, "real": True},
    }
    evening.keep("party", "Travellers", "hp-bid", party)
    evening.keep("group", "Camp", "hp-bid", {"Lookout": {"hp": 1, "acp": 12}})
    evening.prepare("Hit points for initiative", "The ford")
    evening.add("Chief", hp=12, acp=1, real=True)
    dagna, pip = evening.seat("Dagna", "Pip")

    evening.ambush("The party")
    for name, total in (("Dagna", 6), ("Pip", 5), ("Chief", 10)):
        evening.roll(name, total)
    evening.up("Chief", "Surprise round")
    expect(lane(gm, "Dagna")).to_contain_text("4 is not above Speed factor 7")
    evening.act("Chief", "Attack")
    evening.up("Pip", "Surprise round")
    evening.act("Pip", "Attack")

    expect(headline(gm)).to_have_text("Bids are open")
    evening.reinforce("Camp", "Lookout")
    expect(gm.locator(".why b")).to_have_text("Dagna, Pip, Chief")  # the Lookout has no HP to spare
    expect(gm.locator(".strip .lead")).to_have_text("Before bids")
    press(dagna, "6 HP: before every foe, bonus turn")
    press(dagna, "Bid")
    expect(headline(dagna)).to_have_text("You bid 6")
    evening.while_dropped("Pip", lambda: press(gm, "Pass for Pip"))
    expect(headline(pip)).to_have_text("You pass")
    evening.restart()
    press(gm, "Close the bids")
    evening.up("Dagna", "Round 1")
    expect(dagna.locator(".own-hp")).to_have_text("8/14 HP")
    press(gm, "Undo")
    expect(dagna.locator(".own-hp")).to_have_text("14/14 HP")
    press(gm, "Close the bids")

    evening.up("Dagna", "Round 1")
    evening.act("Dagna", "Hold")
    evening.up("Chief", "Round 1")
    evening.act("Dagna", "Act now")
    evening.up("Dagna", "Round 1")
    evening.hurt("Lookout", 1)
    evening.act("Dagna", "Attack")
    for name in ("Chief", "Pip"):
        evening.up(name, "Round 1")
        evening.act(name, "Attack")
    evening.up("Dagna", "Round 1")
    expect(dagna.locator(".status")).to_contain_text("Bonus turn")
    evening.end()

    # The next fight finds her as the last one left her, and in the same seat.
    evening.prepare("Hit points for initiative", "The camp")
    expect(hp(gm, "Dagna")).to_contain_text("8/14")
    expect(headline(dagna)).to_have_text("Getting ready")
    click(gm.get_by_role("link", name="whosup"))
    click(gm.get_by_role("link", name="Library"))
    gm.once("dialog", lambda question: question.accept())
    click(button(gm, "Rest"))
    expect(button(gm, "Dagna")).to_contain_text("14/14 HP")
    click(gm.get_by_role("link", name="Fights"))
    click(gm.get_by_role("link", name="The camp"))
    press(gm, "Start the fight")
    expect(dagna.locator(".own-hp")).to_have_text("14/14 HP")
