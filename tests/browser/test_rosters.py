from browser.driving import PHONE, button, dialog, lane, opened, press, submit
from browser.test_screens import UNBROKEN
from files.reading import xlsx
from playwright.sync_api import expect

PASTED = f"""Name\tQuick\tHP\tClass
Zoë\t7\t8/10\tSamurai
Old Tom\t\t10\tMage
Björn\tfast\t10\tAdept
{UNBROKEN}\t2\t10\tSpirit"""


def test_a_pasted_table_is_mended_on_a_phone_and_undone_in_one_tap(server, screens, look):
    server.play("rules sr2; add Ganger reaction=3")
    gm = screens.gm(size=PHONE)
    button(opened(gm, "Add"), "Import a roster").click()
    form = dialog(gm)
    form.get_by_label("Or paste a table").fill(PASTED)
    look(gm, "roster")
    button(form, "Preview").click()
    alert = form.locator(".fault[role=alert]")
    expect(alert).to_contain_text("Row 2: Zoë needs reaction")
    form.get_by_label("Quick").select_option("reaction")
    expect(alert).to_contain_text("Row 3: Old Tom needs reaction")
    expect(form.get_by_label("Quick")).to_be_focused()
    look(gm, "preview-faults")
    form.locator('[name="take 5"]').uncheck()
    look(gm, "preview-rows", axe=False)
    form.locator('[name="fill reaction"]').fill("5")
    form.locator('[name="edit 4 reaction"]').fill("9")
    button(form, "Check again").click()
    expect(form).to_contain_text("Ready to import 3 combatants")
    expect(form.locator('[data-id="5"]')).to_contain_text("left out")
    submit(gm, "Import")
    expect(lane(gm, "Björn")).to_be_visible()
    expect(gm.locator(".lane")).to_have_count(4)
    press(gm, "Undo")
    expect(gm.locator(".lane")).to_have_count(1)


def test_a_workbook_is_uploaded_into_a_party(server, screens, look):
    screens.allow("422")
    server.play("rules dnd5e")
    gm = screens.gm(None)
    gm.goto(f"{server.url}/library")
    gm.get_by_label("A new party").fill("The crew")
    gm.keyboard.press("Enter")
    form = opened(gm, "Import a roster")
    data = xlsx(["Our party"], ["Character", "Player", "Init", "HP", "AC"], ["Zoë", "Sam", 3, "12/15", 14])
    file = {"name": "party.xlsx", "mimeType": "application/octet-stream"}
    form.get_by_label("A file").set_input_files(file | {"buffer": data[:900]})
    expect(form.locator(".refusal")).to_contain_text("damaged")
    form.get_by_label("A file").set_input_files(file | {"buffer": data})
    expect(form).to_contain_text("Columns not used: Player.")
    look(gm, "preview")
    submit(gm, "Import")
    expect(gm.locator(".sheets")).to_contain_text("12/15 HP")


def previewed(gm, text):
    button(opened(gm, "Add"), "Import a roster").click()
    form = dialog(gm)
    form.get_by_label("Or paste a table").fill(text)
    button(form, "Preview").click()
    return form


def test_arrowing_through_one_columns_list_leaves_the_others_as_chosen(server, screens):
    server.play("rules sr2; add Ganger reaction=3")
    gm = screens.gm()
    form = previewed(gm, "\tQuick\tLuck\tHP\nAnn\t7\t2\t9")
    form.get_by_label("Quick").select_option("reaction")
    expect(form).to_contain_text("Ready to import 1 combatant")
    luck = form.get_by_label("Luck")
    luck.focus()
    options = [option.get_attribute("value") for option in luck.locator("option").all()]
    for role in options[1 : options.index("dice") + 1]:
        gm.keyboard.press("ArrowDown")
        expect(luck.locator("option[selected]")).to_have_attribute("value", role)
    expect(form.get_by_label("Quick")).to_have_value("reaction")
    expect(form.locator(".entries")).to_contain_text("Reaction 7 · Initiative dice 2 · HP 9")


def test_pasted_cells_keep_their_empty_first_cells(server, screens):
    server.play("rules dnd5e; add Orc")
    form = previewed(screens.gm(), "\t\tName\tHP\nFront\tleft\tAnn\t9")
    expect(form.locator(".entries")).to_contain_text("HP 9")
