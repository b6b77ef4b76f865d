from browser.driving import button, connected, settled
from playwright.sync_api import expect


def test_the_gm_stops_whosup_and_the_screens_say_so_until_it_is_back(server, screens, look):
    screens.allow("ERR_CONNECTION", "WebSocket")
    server.play("rules dnd5e; add Ann side=party; start")
    gm = screens.gm(None)
    phone = screens.phone(screens.invitation(gm))
    look(gm, "before-stopping", axe=False)

    gm.once("dialog", lambda question: question.dismiss())
    button(gm, "Stop whosup").click()
    server.play("act")
    settled(gm)
    gm.once("dialog", lambda question: question.accept())
    button(gm, "Stop whosup").click()
    expect(gm.locator("h1")).to_have_text("whosup has stopped.")
    expect(phone.locator("#lost")).to_contain_text("whosup was stopped")
    look(gm, "stopped", axe=False)
    look(phone, "stopped-phone", axe=False)

    server.stop()
    server.start()
    connected(phone)
    expect(phone.locator("#lost")).to_be_hidden()
    expect(phone.locator("#lost")).to_contain_text("Connection lost")
