"""Every control does what it says, even for a name that looks like markup or like part of a command."""

import re

import pytest
from bestiary import keep_bestiary
from browser.driving import (
    button,
    click,
    close,
    connected,
    delayed,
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

MARKUP = "<img src=x onerror=alert(1)>"
QUOTED = 'Sir "Bob" O\'Neil, Jr. #2 & co=1'


def word(name):
    return '"' + name.replace('"', '""') + '"'


def logged(gm, text):
    expect(gm.locator("#log li", has_text=text).first).to_be_attached()


def use(gm, name, label, value, action):
    """One of the small forms on a combatant's sheet."""
    field = sheet(gm, name).get_by_label(label)
    field.select_option(value) if label == "Another combatant" else field.fill(value)
    submit(gm, action)


def test_a_combatants_sheet(server, screens):
    server.play(
        f"""rules adnd-roundless; add {word(QUOTED)} side=party hp=9 dex=18; add {word(MARKUP)} hp=9 dex=14
        add Orc hp=5 dex=12; add Rat copies=3 mob=yes hp=2; start; act roll=5; act roll=5"""
    )
    gm = screens.gm()
    number = lane(gm, QUOTED).locator(".number")

    use(gm, QUOTED, "Their initiative dice show", "1", "Replace their last roll")
    expect(number).to_have_text("4")
    use(gm, QUOTED, "Next turn on count", "30", "Move")
    expect(number).to_have_text("30")
    use(gm, QUOTED, "Another combatant", MARKUP, "Go after")
    expect(gm.locator(".strip .name")).to_have_text(["Rat", MARKUP, QUOTED])
    use(gm, QUOTED, "Another combatant", MARKUP, "Go before")
    expect(gm.locator(".strip .name")).to_have_text(["Rat", QUOTED, MARKUP])
    use(gm, MARKUP, "Their initiative dice show", "7", "Use for the next roll")
    logged(gm, f"{MARKUP}'s next roll will be 7")

    fill(sheet(gm, MARKUP), max_hp=20, alias=f"Not {QUOTED}", hidden=True)
    submit(gm, "Save")
    expect(lane(gm, MARKUP)).to_contain_text(re.compile(r"hidden\s*seen as Not Sir.*9/20", re.DOTALL))

    click(button(sheet(gm, QUOTED), "Add a condition"))
    dialog(gm).get_by_role("textbox", name="Condition").fill(MARKUP)
    dialog(gm).get_by_label("It lasts").select_option(f"until end of {QUOTED}")
    submit(gm, "Apply it")
    expect(lane(gm, QUOTED).locator(".effect")).to_have_text(f"{MARKUP} until the end of {QUOTED}'s turn")
    sheet(gm, QUOTED)
    submit(gm, f"End {MARKUP}")
    expect(gm.locator(".effect")).to_have_count(0)

    form = sheet(gm, "Orc").locator("details", has_text="Add an attack or spell")
    click(form.locator("summary"))
    form.get_by_label("Its name").fill(MARKUP)
    form.get_by_label("Counts as").select_option("cast")
    fill(form, time=3)
    submit(gm, "Learn")
    expect(button(gm.locator(".actions"), MARKUP)).to_contain_text("lands on 4–13")
    press(gm, MARKUP, ".actions")
    expect(headline(gm)).to_have_text("Rat is up")
    sheet(gm, "Orc")
    submit(gm, f"Forget {MARKUP}")
    expect(latest(gm)).to_contain_text("forgets")

    click(button(sheet(gm, "Rat"), "Rat 2"))
    submit(gm, "Split off from Rat")
    click(button(lane(gm, "Rat 2"), "Rejoin"))
    expect(lane(gm, "Rat")).to_contain_text("×3")

    use(gm, MARKUP, "New name", "<b>Imp</b>", "Rename")
    sheet(gm, "<b>Imp</b>")
    submit(gm, "Remove from the fight")
    expect(gm.locator(".lanes .lane")).to_have_count(3)
    expect(gm.locator("img")).to_have_count(0)


def test_the_gms_tools(server, screens):
    screens.allow("422")
    server.play("rules sr-roundless; add Ann side=party reaction=9 roll=6,6")
    gm = screens.gm()
    form = opened(gm, "Add")
    fill(form, _=QUOTED, reaction="quick")
    click(button(form, "Add, then another"))
    expect(form.locator(".refusal")).to_contain_text("quick")
    fill(form, reaction=3, real=True)
    click(button(form, "Add, then another"))
    expect(form.locator(".refusal")).to_have_text(f"{QUOTED} joins")
    expect(form.get_by_label("Name", exact=True)).to_be_focused()
    click(form.get_by_text("Their attack, to roll here"))
    fill(form, _=MARKUP, reaction=2, hit="50%")
    submit(gm, "Add")

    form = opened(gm, "Start with surprise")
    for name in (QUOTED, MARKUP):
        form.get_by_label(name).check()
    submit(gm, "Start the fight")
    press(gm, "Roll for them")
    expect(gm.locator(".lanes .lane", has_text="Surprised")).to_have_count(2)

    press(gm, "Damage or heal", ".tools")
    form = dialog(gm)
    for key in ("1", "⌫", "4", "d", "1", "Damage"):
        click(form.get_by_role("button", name=key.replace("⌫", "Clear"), exact=True))
    expect(form.locator(".refusal")).to_have_text("Pick who it is for: tick at least one name.")
    for name in (QUOTED, MARKUP):
        form.get_by_label(name).first.check()
    submit(gm, "Damage")
    for name in (QUOTED, MARKUP):
        expect(hp(gm, name)).to_contain_text("6/10")
    click(hp(gm, QUOTED))
    click(button(dialog(gm), "L"))
    submit(gm, "Heal")
    click(hp(gm, QUOTED))
    fill(dialog(gm), _=2, track="stun")
    submit(gm, "Damage")
    expect(hp(gm, QUOTED)).to_contain_text("7/10 stun 2")

    form = opened(gm, "Condition")
    form.get_by_label(MARKUP).first.check()
    fill(form, _="Slowed", secret=True)
    form.get_by_label("It lasts").select_option(label="a number of seconds")
    form.get_by_label("How many").fill("2")
    submit(gm, "Apply it")
    expect(lane(gm, MARKUP).locator(".effect")).to_have_text("Slowed until count 41")

    press(gm, f"Free action for {QUOTED}")
    expect(latest(gm)).to_contain_text(QUOTED)
    fill(opened(gm, "Settings"), lands="end", wounds=False)
    submit(gm, "Use these from now on")
    click(gm.get_by_text("Note or modifier"))
    fill(gm.locator("#extras"), note=QUOTED, lasts=2)
    press(gm, "Complex")
    expect(headline(gm)).to_have_text("Ann's complex lands")
    expect(gm.locator(".time")).to_contain_text("Count 23")
    expect(gm.locator("#log li", has_text="Ann acts: complex")).to_contain_text(QUOTED)
    click(hp(gm, MARKUP))
    fill(dialog(gm), _=6)
    submit(gm, "Damage and go on")
    expect(headline(gm)).to_have_text("Ann is up")
    expect(lane(gm, MARKUP)).to_contain_text("down")
    expect(gm.locator("img")).to_have_count(0)


def test_the_keys_and_the_command_box(server, screens):
    screens.allow("422")
    server.play("rules dnd5e; add Ann roll=19; add Bo roll=15; add Cy roll=10 ; add Di real=yes")
    gm = screens.gm()
    for key, title in (("?", "Keys"), ("s", "surprise"), ("a", "Add"), ("f", "effect"), ("i", "Players")):
        gm.keyboard.press(key)
        expect(gm.locator("dialog[open] h2")).to_contain_text(title)
        gm.keyboard.press("Escape")
    for key, said in (("n", "Waiting for Di to roll"), ("o", "is up")):
        settled(gm)
        gm.keyboard.press(key)
        expect(headline(gm)).to_contain_text(said)
    server.play("undo; roll Di 1")
    expect(lane(gm, "Di").locator(".number")).to_have_text("1")
    for key, name in (("h", "Bo"), ("c", "Ann"), ("w", "Bo"), ("p", "Cy"), ("u", "Bo"), ("Shift+U", "Cy")):
        settled(gm)
        gm.keyboard.press(key)
        expect(headline(gm)).to_have_text(f"{name} is up")

    gm.keyboard.type("/damage Zed 1\n")
    expect(gm.locator("#toast")).to_contain_text("Zed")
    expect(gm.locator("#command")).to_have_value("damage Zed 1")
    gm.locator("#command").fill("note first")
    gm.keyboard.press("Enter")
    logged(gm, "first")
    gm.keyboard.press("ArrowUp")
    expect(gm.locator("#command")).to_have_value("note first")

    server.play("; ".join(f"note line {number}." for number in range(60)))
    expect(opened(gm, "Earlier")).to_contain_text("line 34.")
    click(button(dialog(gm), "Earlier still"))
    expect(dialog(gm)).to_contain_text("line 9.")
    click(button(dialog(gm), "Later"))
    expect(dialog(gm)).to_contain_text("line 34.")


def test_bids_declarations_and_reactions_for_others(server, screens):
    server.play(f"rules hp-bid; add {word(QUOTED)} side=party hp=9 roll=5; add {word(MARKUP)} hp=9 roll=7")
    gm = screens.gm()
    form = opened(gm, "Start with surprise")
    form.get_by_label("Everyone").check()
    fill(form, surprise="stumble")
    click(form.locator("summary"))
    form.locator("details").get_by_label(QUOTED).check()
    submit(gm, "Start the fight")
    expect(headline(gm)).to_have_text(f"{QUOTED} is up")
    press(gm, "Attack")
    gm.get_by_label(f"Points that {MARKUP} bids").fill("1")
    press(gm, "Bid", ".lane.foe")
    expect(lane(gm, MARKUP)).to_contain_text("bids 1")
    click(button(sheet(gm, QUOTED), "5 HP"))
    expect(lane(gm, QUOTED)).to_contain_text("bids 5")

    server.play(f"rules adnd2e; add {word(QUOTED)} side=party; add {word(MARKUP)}; start", "Declared")
    gm = screens.gm("Declared")
    phone = screens.phone(screens.invitation(gm), QUOTED)
    press(phone, "Cast")
    click(button(lane(gm, MARKUP), "Attack"))
    expect(gm.locator('.lane [aria-pressed="true"]')).to_have_text([re.compile("Cast"), re.compile("Attack")])
    press(gm, "Roll initiative")
    expect(headline(gm)).to_contain_text("is up")

    stats = "reaction=9 intuition=9 roll=6"
    server.play(
        f"rules sr5; add {word(QUOTED)} side=party {stats}; add {word(MARKUP)} {stats}; start", "City"
    )
    expect(phone.locator(".self")).to_contain_text("Reaction 9 + Intuition 9")
    press(phone, "Dodge")
    gm = screens.gm("City")
    press(gm, f"Parry for {MARKUP}")
    logged(gm, f"{MARKUP}: parry")
    logged(gm, f"{QUOTED}: dodge")


def test_a_phone_and_its_seat(server, screens):
    screens.allow("403")
    server.play(
        f"""rules sr-roundless; add {word(QUOTED)} side=party reaction=9 roll=6
        add {word(MARKUP)} side=party reaction=1 roll=1; start"""
    )
    gm = screens.gm()
    invitation = screens.invitation(gm)
    phone, other = screens.phone(invitation, QUOTED), screens.phone(invitation)
    expect(button(other, QUOTED)).to_contain_text("Taken")

    phone.locator(".self summary").tap()
    for amount, action, left in ((4, "Lose", 6), (1, "Heal", 7)):
        fill(phone.locator(".self"), _=amount)
        click(phone.get_by_role("button", name=action, exact=True))
        expect(phone.locator(".own-hp")).to_have_text(f"{left}/10 HP")
    press(phone, "I roll real dice")
    expect(button(phone, "I roll real dice")).to_have_attribute("aria-pressed", "true")
    press(phone, "Free, as a turn")
    expect(button(gm, "Roll for")).to_be_visible()
    press(phone, "Roll for me")
    expect(button(gm, "Roll for")).to_be_hidden()
    expect(headline(gm)).to_have_text(f"{MARKUP} is up")
    press(gm, "Hold")
    press(phone, "Pass")
    press(gm, f"{MARKUP} acts now")
    expect(phone.locator(".status")).to_contain_text(f"{MARKUP} is up")
    phone.get_by_text("What has happened").tap()
    expect(phone.locator("#log")).to_contain_text(f"{MARKUP} holds")
    phone.reload()
    expect(phone.locator(".self summary > b")).to_have_text(QUOTED)

    click(button(opened(gm, "Players"), "Renew the invitation"))
    expect(dialog(gm).locator(".refusal")).to_contain_text("no longer works")
    late = screens.blank()
    late.goto(invitation)
    expect(late.locator("h1")).to_contain_text("out of date")
    expect(phone.locator(".self summary > b")).to_have_text(QUOTED)

    screens.allow("401", "WebSocket")
    click(button(dialog(gm), f"Free the seat of {QUOTED}"))
    expect(dialog(gm)).to_contain_text("Nobody has picked a character yet")
    expect(phone.locator(".self")).to_have_count(0)
    with gm.context.expect_page() as popup:
        click(dialog(gm).get_by_role("link", name="Open it small"))
    expect(headline(popup.value)).to_have_text(f"{MARKUP} is up")
    close(gm)

    renewed = screens.invitation(gm)
    assert renewed != invitation
    heir = screens.phone(renewed, QUOTED)
    heir.locator(".self summary").tap()
    press(heir, "Leave this seat")
    expect(headline(heir)).to_have_text("Who are you?")
    for page in (gm, heir, popup.value):
        expect(page.locator("img")).to_have_count(0)


@pytest.fixture
def agreeable(screens):
    """The GM at the start page, saying yes to every "Delete for good?"."""
    gm = screens.gm(None)
    gm.on("dialog", lambda question: question.accept())
    return gm


def test_renaming_showing_exporting_and_deleting_a_fight(server, screens, agreeable, tmp_path):
    gm = agreeable
    server.play("rules dnd5e; add Ann side=party; start")
    display = screens.display(screens.invitation(gm))
    press(gm, "Try the example of Roundless Shadowrun")
    connected(gm)
    expect(headline(display)).to_have_text("Ann is up")
    press(gm, "Show to players")
    expect(headline(display)).to_have_text("Getting ready")

    fill(opened(gm, "End, rename"), name=MARKUP)
    with gm.expect_navigation():
        submit(gm, "Rename")
    expect(gm).to_have_title(f"{MARKUP} · whosup")
    with gm.expect_download() as download:
        click(opened(gm, "End, rename").get_by_role("link", name="Export"))
    download.value.save_as(tmp_path / "fight.json")
    click(button(dialog(gm), "Delete"))
    expect(gm.locator(".fights b")).to_have_text(["Test"])
    settled(gm)
    gm.get_by_label("Import an exported fight").set_input_files(tmp_path / "fight.json")
    expect(gm.locator("#toast")).to_have_text(f"Imported as {MARKUP}.")
    expect(gm.locator(".fights b", has_text=MARKUP)).to_be_visible()


def test_the_library(server, agreeable):
    gm = agreeable
    server.play(f"rules hp-bid; add Ann side=party hp=9; add {word(QUOTED)} hp=5; add Rat hp=2; damage Ann 4")
    gm.reload()
    gm.get_by_role("link", name="Test").click()
    for kind, name in (("party", QUOTED), ("foes", MARKUP)):
        field = opened(gm, "Keep in library").get_by_label(f"Keep the {kind} as")
        field.fill(name)
        field.press("Enter")
        expect(gm.locator("#toast")).to_have_text(f"Kept in the library as {name}.")
    press(gm, "Add", ".tools")
    button(dialog(gm), QUOTED).click()
    expect(gm.locator(".lane", has_text=QUOTED)).to_have_count(2)

    gm.goto(f"{server.url}/library")
    foes = gm.locator("article", has=gm.get_by_role("heading", name=MARKUP))
    expect(button(gm, "Ann")).to_contain_text("5/9 HP")
    fill(opened(gm, "Rat"), name="Dire rat", hp="2d6", copies=4)
    submit(gm, "Save")
    expect(button(foes, "Dire rat ×4")).to_contain_text("2d6 HP")
    settled(gm)
    fill(opened(gm, QUOTED), name="Dire rat")
    press(gm, "Delete", "dialog")
    expect(foes.locator(".sheets b")).to_have_text(["Dire rat ×4"])
    press(gm, "Undo")
    expect(foes.locator(".sheets b")).to_have_text(["Dire rat ×4", QUOTED])
    settled(gm)
    with gm.expect_navigation():
        foes.get_by_label("Stats for").select_option("sr-roundless")
    expect(opened(gm, "Dire rat").locator('[name="reaction"]')).to_be_visible()
    close(gm)
    button(foes, "Delete").click()
    expect(gm.locator("article h3")).to_have_text([QUOTED])


def test_closing_an_edited_sheet_asks_first(server, screens):
    server.play("rules dnd5e; add Orc hp=9")
    gm, asked = screens.gm(), []
    sheet(gm, "Orc").get_by_label("Hidden").check()
    gm.once("dialog", lambda question: (asked.append(question.message), question.dismiss()))
    gm.keyboard.press("Escape")
    expect(dialog(gm).get_by_label("Hidden")).to_be_checked()
    gm.once("dialog", lambda question: (asked.append(question.message), question.accept()))
    press(gm, "Close", "dialog")
    expect(gm.locator("dialog")).to_be_hidden()
    assert ["lose your changes?" in message for message in asked] == [True, True]


def test_escape_asks_wherever_work_would_be_lost_however_often_it_is_pressed(server, screens):
    server.play("rules dnd5e; add Orc hp=9")
    keep_bestiary("Wolf")
    gm, asked = screens.gm(), []
    gm.on("dialog", lambda question: (asked.append(question.message), question.dismiss()))

    def questions_from_escapes(times=1):
        asked.clear()
        for _ in range(times):
            gm.keyboard.press("Escape")
        expect(gm.locator("dialog[open]")).to_have_count(int(bool(asked)))
        gm.evaluate("document.getElementById('dialog').close()")
        return len(asked)

    sheet(gm, "Orc").get_by_label("Your notes").fill("Owes Ann")
    assert questions_from_escapes(3) == 3
    fill(opened(gm, "Add"), _="Troll")
    assert questions_from_escapes() == 0
    fill(opened(gm, "Add"), _="Troll", hp=84, ac=15)
    press(gm, "Import a roster")
    assert len(asked) == 1
    assert questions_from_escapes() == 1

    gm.goto(f"{server.url}/library")
    fill(opened(gm, "Wolf"), notes="Hunts in packs")
    assert questions_from_escapes() == 1
    fill(opened(gm, "Import a roster"), text="Name, HP\nBat, 1")
    press(gm, "Preview")
    expect(dialog(gm)).to_contain_text("Ready to import")
    assert questions_from_escapes() == 1


def test_saves_are_rolled_by_enter_and_stay_in_sight(server, screens):
    server.play("rules dnd5e; add Orc hp=9")
    gm = screens.gm()
    form = opened(gm, "Dice")
    gm.keyboard.type("d1+2\n")
    settled(gm)
    gm.keyboard.type("\nd1+6\n")
    expect(form.locator(".results li")).to_have_text([re.compile(f": {total}$") for total in (7, 3, 3)])


def test_a_refused_roll_is_not_hidden_by_the_one_typed_after_it(server, screens):
    screens.allow("422")
    server.play("rules dnd5e; add Orc hp=9")
    gm = screens.gm()
    form = opened(gm, "Dice")
    with delayed(gm, "**/commands"):
        gm.keyboard.type("d1+\nd1+6\n")
    expect(form.locator(".results li")).to_have_text([re.compile(": 7$"), re.compile(r"^Not done: .*d1\+")])


def test_a_critical_hit_adds_the_damage_dice_again_but_not_the_bonus(server, screens, look):
    server.play("""rules dnd5e; add Orc hp=9 roll=20; add Ann side=party hp=50 roll=1; start
        learn Orc Axe hit="d20 + 5 >= target.ac" deals="3d1 + 4 + 2d1 - 1d1"
        learn Orc Breath deals=6d1""")
    gm = screens.gm()
    [ann] = letter_of(gm, "Ann")
    expect(button(opened(gm, "Roll Breath"), "Critical hit")).to_have_count(0)
    close(gm)
    click(button(opened(gm, "Roll Axe"), "Critical hit: add 3d1 + 2d1"))
    look(gm, "critical-hit")
    gm.keyboard.type(f"{ann}\n")
    expect(hp(gm, "Ann")).to_contain_text("37/50")  # 3 + 4 + 2 − 1, and then 3 + 2
