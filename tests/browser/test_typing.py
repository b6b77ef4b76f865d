"""What was typed is used, or the person is told."""

from browser.driving import button, click, dialog, fill, headline, hp, lane, latest, opened, press, submit
from browser.test_controls import logged, sheet
from playwright.sync_api import expect


def test_closing_the_bids_takes_those_still_in_their_boxes(server, screens):
    screens.allow("422")
    server.play("""rules hp-bid; add Ann side=party hp=9 roll=5; add Orc hp=9 roll=7
        add Imp hp=9 roll=1; start""")
    gm = screens.gm()
    for name, points in (("Ann", "3"), ("Orc", "20"), ("Imp", "4")):
        gm.get_by_label(f"Points that {name} bids").fill(points)
    press(gm, "Pass for Imp")
    press(gm, "Close the bids")
    expect(gm.locator("#toast")).to_contain_text("Orc can bid at most")
    gm.get_by_label("Points that Orc bids").fill("2")
    press(gm, "Close the bids")
    for name, left in (("Ann", 6), ("Orc", 7), ("Imp", 9)):
        expect(hp(gm, name)).to_contain_text(f"{left}/9")
    press(gm, "Undo")
    expect(gm.locator(".why b")).to_have_text("Ann, Orc")


def test_a_sheet_saves_all_that_was_changed_as_one_step(server, screens):
    server.play("""rules adnd-roundless; add Ann side=party hp=9 weapon="long sword +2"
        add Rat copies=3 mob=yes hp=4; start; damage Rat 2 4; damage Rat 3 1""")
    gm = screens.gm()
    for old, new, left, action in (("Ann", "Anna", 5, "Rename"), ("Anna", "Hanna", 3, "Save")):
        fill(sheet(gm, old), hp=left)
        dialog(gm).get_by_label("New name").fill(new)
        submit(gm, action)
        expect(hp(gm, new)).to_contain_text(f"{left}/9")
    press(gm, "Undo")
    expect(hp(gm, "Anna")).to_contain_text("5/9")

    form = sheet(gm, "Anna")
    fill(form, weapon="knife")
    expect(form.locator("[name=speed]").first).to_have_value("2")
    click(button(form, "Add a condition"))
    expect(form.locator("h2")).to_have_text("A condition or effect")
    gm.keyboard.press("Escape")
    for name, value in (("weapon", "knife"), ("speed", "2"), ("plus", "2")):
        expect(sheet(gm, "Anna").locator(f"[name={name}]").first).to_have_value(value)
        gm.keyboard.press("Escape")

    fill(sheet(gm, "Rat"), hp=2, hidden=True)
    dialog(gm).get_by_label("HP of Rat 3").fill("1")
    submit(gm, "Save")
    expect(lane(gm, "Rat").locator(".hp button")).to_contain_text([": 12", ": 20", ": 31"])  # number, then HP
    expect(lane(gm, "Rat")).to_contain_text("hidden")


def test_a_modifier_shows_on_the_button_and_a_note_outlasts_a_pass(server, screens):
    server.play("""rules adnd-roundless; add Ann side=party dex=12 weapon="long sword +1" roll=4 lot=1
        add Orc dex=12 lot=2; add Imp dex=12 lot=3; start""")
    gm = screens.gm()
    extras, attack = gm.locator("#extras"), button(gm, "Attack")
    expect(attack).to_contain_text("lands on 5–14")  # d10 + 5 − 1
    click(extras.locator("summary"))
    fill(extras, weapon="two-handed sword")
    expect(extras.locator("[name=speed]")).to_have_value("10")
    expect(attack).to_contain_text("lands on 10–19")
    press(gm, "Attack")
    expect(lane(gm, "Ann").locator(".number")).to_have_text("13")

    click(extras.locator("summary"))
    fill(extras, note="cowers", modifier=2)
    press(gm, "Pass")
    logged(gm, "cowers")
    expect(gm.locator("#toast")).to_contain_text("the pass did not use them")

    click(extras.locator("summary"))
    fill(extras, note="too slow")
    server.play("act")
    expect(gm.locator("#toast")).to_contain_text("ended without your note")


def test_adding_another_keeps_the_side_and_surprise_needs_someone(server, screens):
    server.play("rules dnd5e")
    gm = screens.gm()
    form = opened(gm, "Add combatants")
    fill(form, _="Ann", side="party", hp=9)
    click(button(form, "Add, then another"))
    expect(lane(gm, "Ann")).to_be_visible()
    expect(form.locator("[name=hp]")).to_have_value("")
    fill(form, _="Bo")
    submit(gm, "Add")
    expect(gm.locator(".lane.party")).to_have_count(2)

    click(button(opened(gm, "Start with surprise"), "Start the fight"))
    expect(dialog(gm).locator(".refusal")).to_contain_text("Tick who is surprised")
    expect(headline(gm)).to_have_text("Getting ready")


def test_a_roll_is_only_ever_what_was_typed(server, screens):
    screens.allow("422")
    server.play("""rules sr-roundless; add Ann side=party reaction=9 dice=3 real=yes
        add Bo side=party reaction=1 real=yes; start""")
    gm = screens.gm()
    box = gm.get_by_label("What Ann rolled")
    box.press_sequentially(" \n")
    box.press_sequentially("1\n")
    expect(gm.locator("#toast")).to_contain_text("3d6")
    box.press_sequentially("8")
    press(gm, "Roll for them")
    expect(gm.locator(".time")).to_contain_text("Count 19")  # 36 − 9 − 8
    gm.get_by_label("What Bo rolled").press_sequentially("1\n")

    gm.locator("#real-dice [name=roll]").fill("10")
    press(gm, "Complex")
    expect(lane(gm, "Ann").locator(".number")).to_have_text("46")  # 19 + 10, then 36 − 9 − 10


def test_damage_and_the_end_of_the_turn_are_one_step_and_end_one_turn(server, screens):
    server.play("rules dnd5e; add Ann hp=5 roll=20; add Bo hp=5 roll=15; add Cy hp=5 roll=10; start")
    gm = screens.gm()
    for name, amount in (("Cy", 1), ("Ann", 5)):
        click(hp(gm, name))
        fill(dialog(gm), _=amount)
        submit(gm, "Damage and end the turn")
        expect(latest(gm)).to_have_text(f"{name} takes {amount} damage")
        expect(headline(gm)).to_have_text("Bo is up")
        press(gm, "Undo")
        expect(hp(gm, name)).to_contain_text("5/5")
        expect(headline(gm)).to_have_text("Ann is up")


def test_the_command_box_sends_what_its_button_would(server, screens):
    server.play("rules hp-bid; add Ann side=party hp=9 roll=5; add Orc hp=9 roll=7; start")
    gm = screens.gm()
    gm.get_by_label("Points that Ann bids").fill("3")
    gm.locator("#command").press_sequentially("go\n")
    expect(hp(gm, "Ann")).to_contain_text("6/9")
    click(gm.locator("#extras summary"))
    fill(gm.locator("#extras"), note="lunges")
    gm.locator("#command").press_sequentially("act\n")
    logged(gm, "lunges")
