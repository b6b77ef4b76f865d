"""Finding one foe among thousands, on a quick network and on a slow one."""

from bestiary import keep_bestiary
from browser.driving import button, click, delayed, dialog, lane, settled
from playwright.sync_api import expect


def add(gm, *keys):
    settled(gm)
    gm.keyboard.press("a")
    expect(dialog(gm).get_by_label("Name", exact=True)).to_be_focused()
    for typed in keys:
        gm.keyboard.type(typed)


def test_four_inputs_add_four_goblins_however_late_the_answers(server, screens):
    keep_bestiary("Hobgoblin", "Goblin Boss", "Goblin", "Gorm", "Orc 1", others=3000)
    server.play("rules dnd5e")
    gm = screens.gm()
    add(gm, "gob", "4", "\n")
    expect(lane(gm, "Goblin 4")).to_be_visible()
    expect(gm.locator("dialog")).to_be_hidden()

    # Enter is pressed while Gorm is still on top, and the answers then come in the wrong order.
    add(gm, "go")
    expect(dialog(gm).get_by_role("option", selected=True).first).to_contain_text("Gorm")
    held = []
    gm.route("**/search?*", lambda route: held.append(route))
    with gm.expect_request(lambda request: "b+2" in request.url):
        gm.keyboard.type("b b 2\n")
    settled(gm)
    for route in reversed(held):
        route.continue_()
    gm.unroute("**/search?*")
    expect(lane(gm, "Goblin Boss 2")).to_be_visible()

    add(gm, "gob")
    expect(dialog(gm).get_by_role("option", name="Hobgoblin")).to_be_visible()
    expect(dialog(gm).get_by_role("option", name="Gorm")).to_have_count(0)
    for key in ("ArrowDown", "ArrowDown", "2", "Enter"):
        gm.keyboard.press(key)
    expect(lane(gm, "Hobgoblin 2")).to_be_visible()

    # Stats that are typed in make it someone new, even with a kept foe's name.
    add(gm, "Gorm")
    gm.keyboard.press("Tab")
    expect(dialog(gm).locator("[name=side]")).to_be_focused()
    dialog(gm).locator("[name=hp]").fill("99")
    expect(dialog(gm).locator("footer .primary")).to_have_text("Add as someone new")
    gm.keyboard.press("Enter")
    expect(gm.locator(".lane", has_text="Gorm")).to_contain_text("99")
    expect(gm.locator(".lane")).to_have_count(9)

    add(gm, "orc 3")
    with delayed(gm, "**/bring"):
        with gm.expect_request("**/bring"):
            click(dialog(gm).get_by_role("button", name="Add Orc ×3", exact=True))
        gm.keyboard.type("da1\n")
    expect(lane(gm, "Orc 3")).to_be_visible()
    expect(lane(gm, "Goblin 1")).to_contain_text("6/7")

    # A kept foe who is then clicked takes the stats that were typed.
    add(gm, "hob")
    dialog(gm).locator("[name=hp]").fill("33")
    click(dialog(gm).get_by_role("option", name="Hobgoblin"))
    expect(lane(gm, "Hobgoblin 3")).to_contain_text("33/33")

    gm.goto(f"{server.url}/library")
    gm.get_by_label("Find someone").fill("GÖB")
    expect(gm.locator("#matches b")).to_have_text(["Goblin", "Goblin Boss", "Hobgoblin"])
    gm.keyboard.press("ArrowDown")
    gm.keyboard.press("Enter")
    expect(dialog(gm)).to_contain_text("Hurled rock")
    click(button(dialog(gm), "Delete"))
    expect(gm.locator("#matches b")).to_have_text(["Goblin", "Hobgoblin"])
