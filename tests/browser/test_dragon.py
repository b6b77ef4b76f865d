"""Five characters fight a dragon and twelve lesser foes, with nothing on paper and no typed command."""

import re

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
    letter_of,
    opened,
    press,
    settled,
    sheet,
    submit,
)
from playwright.sync_api import expect
from web.serving import unpacked, without_tokens

# What a browser leaves of a 1366 × 768 screen.
SMALL_LAPTOP = (1366, 657)
CULTISTS = [f"Cultist {number}" for number in range(1, 6)]
CAST = "; ".join(
    [
        "rules dnd5e death_saves=yes",
        "add Ann side=party hp=38 ac=15 roll=20",
        "add Bo side=party hp=44 ac=18 roll=16",
        "add Cy side=party hp=27 ac=12 roll=15",
        "add Di side=party hp=31 ac=14 roll=14",
        "add Ed side=party hp=35 ac=16 roll=13",
        "add Dragon hp=7919 ac=4721 roll=18",
        "add Kobold copies=7 mob=yes hp=5 ac=12 roll=2",
        *(f'add "{name}" hp=40 ac=12 roll={12 - place}' for place, name in enumerate(CULTISTS)),
    ]
)
# The dragon's numbers are odd ones, so that they could be found among a socket's bytes.
SECRETS = re.compile("7919|7891|4721|6007|5003|Legendary|Lycanthropy|heir to the hoard|Bite|Stealth")


def keys(page, *inputs):
    """Each is one input: a key or a number. Returns how many there were."""
    settled(page)
    for each in inputs:
        (page.keyboard.type if each.isdigit() else page.keyboard.press)(each)
        if each == "d":
            dialog(page)
    expect(page.locator("dialog[open]")).to_have_count(0)
    return len(inputs)


def taps(page, *controls):
    for control in controls:
        click(control)
    expect(page.locator("dialog[open]")).to_have_count(0)
    return len(controls)


def give_counter(gm, name, title, most, **more):
    form = sheet(gm, name).locator("form", has_text="A new counter")
    form.get_by_label("A new counter").fill(title)
    form.get_by_label("How many").fill(str(most))
    fill(form, **more)
    submit(gm, "Add the counter")


def prepare(gm):
    give_counter(gm, "Dragon", "Legendary", 3, refill="turn")
    give_counter(gm, "Ann", "Slots", 2)
    give_counter(gm, "Bo", "Lycanthropy", 3, secret=True)
    form = sheet(gm, "Dragon")
    form.get_by_label("Your notes").fill("Bo is heir to the hoard\nIt hates bards")
    click(form.get_by_text("Add an attack or spell"))
    form.get_by_label("Its name").fill("Bite")
    fill(form.locator("form", has_text="Its name"), hit="d1 + 6006", deals="2d1 + 22")
    submit(gm, "Learn")
    fill(opened(gm, "Settings"), health=True, timer=600)
    submit(gm, "Use these from now on")
    form = opened(gm, "Event")
    form.get_by_label("What happens").fill("The roof falls")
    form.get_by_label("Number").fill("17")
    submit(gm, "Add to the turn order")


def test_the_dragon_fight(server, screens, look):
    server.play(CAST)
    gm = screens.gm(size=SMALL_LAPTOP)
    invitation = screens.invitation(gm)
    ann, bo = (screens.phone(invitation, name) for name in ("Ann", "Bo"))
    display, heard = screens.display(invitation), []
    for page in (ann, bo, display):
        page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: heard.append(frame)))
        page.reload()
        connected(page)
    prepare(gm)
    press(gm, "Start the fight")

    expect(headline(ann)).to_have_text("You're up")
    expect(lane(gm, "Bo").locator(".ac")).to_have_text("AC 18")
    expect(gm.locator(".lanes .lane")).to_have_count(12)
    for row in gm.locator(".lanes .lane").all():
        expect(row).to_be_in_viewport(ratio=1)
    for page in (gm, ann, display):
        expect(page.get_by_role("timer")).to_be_visible()

    # Ann's fireball catches the dragon and five cultists, two of whom save.
    press(ann, "Spend Slots")
    expect(button(lane(gm, "Ann"), "Spend Ann's Slots 1 left")).to_be_visible()
    *whole, saves, saves_too = letter_of(gm, "Dragon", *CULTISTS)
    assert keys(gm, "d", *whole, f"Shift+{saves}", f"Shift+{saves_too}", "28", "Enter") <= 11
    for name, left in zip(CULTISTS, (12, 12, 12, 26, 26), strict=True):
        expect(hp(gm, name)).to_contain_text(f"{left}/40")
    expect(hp(gm, "Dragon")).to_contain_text("7891/7919")
    expect(lane(gm, "Cultist 1")).to_contain_text("bloodied")
    expect(bo.locator(".queue li", has_text="Cultist 1")).to_contain_text("bloodied")
    expect(bo.locator(".queue li", has_text="Cultist 5").locator(".wound")).to_have_text("hurt")

    form = opened(gm, "Condition")
    click(form.get_by_label(re.compile("^Bo")))
    form.get_by_role("textbox", name="Condition").fill("Shield of faith")
    click(form.get_by_text("It changes a stat"))
    fill(form, by="Ann", **{"ac+": 2})
    submit(gm, "Apply it")
    expect(lane(gm, "Bo").locator(".ac")).to_have_text("AC 20")
    expect(bo.locator(".own-ac")).to_have_text("AC 20")
    expect(ann.locator(".sustained")).to_contain_text("Shield of faith")
    assert keys(gm, "d", *letter_of(gm, "Ann"), "6", "Alt+Enter") <= 4
    expect(ann.locator(".own-hp")).to_contain_text("+6 temp")
    assert keys(gm, "l") == 1
    expect(button(gm, "Spend Dragon's Legendary 2 left")).to_be_visible()
    click(ann.locator("#controls .primary"))

    # The dragon's turn refills its legendary actions, and its bite shakes Ann's concentration.
    expect(button(gm, "Spend Dragon's Legendary 3 left")).to_be_visible()
    expect(gm.locator("#card .notes p")).to_have_text(["Bo is heir to the hoard", "It hates bards"])
    form = opened(gm, "Roll Bite")
    expect(form.locator(".rolled")).to_contain_text(re.compile("6007.*24 damage"))
    click(form.get_by_label(re.compile("^Ann")))
    look(gm, "dragon-bite")
    submit(gm, "Damage")
    expect(hp(gm, "Ann")).to_contain_text("20/38")
    expect(gm.locator(".reminder")).to_contain_text("DC 12")
    press(ann, "Roll d20")
    expect(gm.locator("#log li").first).to_contain_text("Ann rolls d20")
    form = opened(gm, "Dice")
    fill(form, _="d1 + 5002", note="Stealth")
    click(button(form, "Roll"))
    expect(gm.locator("#log li").first).to_contain_text("5003")
    close(gm)
    form = gm.locator("dialog")
    frighten = form.get_by_label(re.compile("^Cy")), button(form, "Frightened"), button(form, "Apply it")
    assert taps(gm, button(gm, "Condition"), *frighten) <= 4
    look(gm, "dragon")
    look(ann, "dragon-phone")
    press(ann, "Drop Shield of faith")
    expect(bo.locator(".own-ac")).to_have_text("AC 18")
    press(gm, "Seen")

    keys(gm, "n")
    for page in (gm, display):
        expect(headline(page)).to_have_text("The roof falls")
    expect(headline(bo)).to_have_text("You're next")
    keys(gm, "d", *letter_of(gm, "Bo", "Cy"), "44", "Enter")
    expect(lane(gm, "Bo")).to_contain_text("dying")

    screens.allow(SERVER_DOWN)
    server.stop()
    for page in (gm, ann, bo, display):
        expect(page.locator("#lost")).to_be_visible()
    server.start()
    for page in (gm, ann, bo, display):
        expect(page.locator("#lost")).to_be_hidden()

    keys(gm, "n")
    expect(headline(bo)).to_have_text("You're up")
    assert taps(bo, button(bo, "Success")) == 1
    expect(lane(gm, "Bo")).to_contain_text("successes 1")
    look(bo, "dragon-dying-phone")
    look(display, "dragon-display")
    press(bo, "End my turn")
    expect(headline(gm)).to_have_text("Cy is up")
    assert keys(gm, button(lane(gm, "Cy"), "Failure").get_attribute("data-key")) == 1
    expect(display.get_by_role("img", name="Failures: 1 of 3")).to_be_visible()
    assert keys(gm, "x") == 1
    expect(lane(gm, "Cy")).not_to_contain_text("Frightened")
    look(gm, "dragon-dying")
    keys(gm, "n")
    expect(latest(gm)).to_have_text("Cy passes")
    assert taps(gm, hp(gm, "Bo"), button(form, "7"), form.get_by_role("button", name="Heal")) <= 4
    expect(bo.locator(".own-hp")).to_contain_text("7/44")
    expect(button(ann, "Spend Slots: 1 of 2")).to_be_visible()

    sent = without_tokens("".join(map(unpacked, heard)))
    assert SECRETS.findall(sent) == []
    assert "Shield of faith" in sent
    assert len(set(SECRETS.findall(gm.content()))) > 6
