"""Backing up and restoring on the start page."""

from playwright.sync_api import expect

from whosup import SavedFights


def test_a_deleted_fight_comes_back_from_a_downloaded_backup(server, screens, look):
    server.play("rules dnd5e; add Hua side=party hp=9; start", "<b>Ford</b>")
    gm = screens.gm(None)
    gm.get_by_role("link", name="Back up or restore").click()
    look(gm, "your-data", axe=False)
    gm.get_by_role("button", name="Back up everything").click()
    expect(gm.get_by_role("dialog")).to_contain_text("holds 1 fight")
    look(gm, "backup")
    with gm.expect_download() as saving:
        gm.get_by_role("link", name="Save the file").click()
    gm.keyboard.press("Escape")
    SavedFights().delete("<b>Ford</b>")
    gm.get_by_label("Restore a backup").set_input_files(saving.value.path())
    expect(gm.get_by_role("listitem")).to_have_text(['Fight "<b>Ford</b>"'])
    look(gm, "restored")
    gm.get_by_role("link", name="See your fights").click()
    expect(gm.locator(".fights")).to_contain_text("<b>Ford</b>")
