"""A form's error speaks of the form, and the command box has help."""

from browser.driving import button, click, close, dialog, fill, opened
from playwright.sync_api import expect


def test_forms_refuse_in_their_own_words_and_commands_in_theirs(screens, server):
    screens.allow("422")
    server.play("rules dnd5e; add Ann hp=9 side=party")
    gm = screens.gm()

    gm.keyboard.press("a")
    form = dialog(gm)
    fill(form, _="Orc", mob=True)
    click(button(form, "Add").first)
    expect(form.locator(".refusal")).to_have_text("How many: fill this in with the size of the mob")
    expect(form.get_by_label("How many")).to_be_focused()
    close(gm)

    form = opened(gm, "Condition")
    fill(form, who=True, _="Dazed")
    form.get_by_label("It lasts").select_option("for # rounds")
    form.get_by_label("How many").fill("")
    click(button(form, "Apply it"))
    expect(form.locator("[data-so-many]:invalid")).to_be_focused()
    form.get_by_label("How many").fill("some")
    click(button(form, "Apply it"))
    expect(form.locator(".refusal")).to_have_text(
        "How many: this needs a number such as 3, or dice such as 1d4"
    )
    close(gm)

    box = gm.get_by_label("Command", exact=True)
    box.fill("add Orc mob=yes")
    box.press("Enter")
    expect(gm.locator("#toast")).to_contain_text("copies=6 mob=yes")
    box.fill("Help")
    box.press("Enter")
    click(button(dialog(gm), "effect"))
    expect(dialog(gm)).to_contain_text("effect Mira Blinded")
