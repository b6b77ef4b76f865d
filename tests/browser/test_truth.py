"""What the screen says is true now, and what matters is in sight."""

import pytest
from browser.driving import SERVER_DOWN, button, click, connected, dialog, headline, lane, opened, press
from playwright.sync_api import expect


def test_a_phones_bid_is_in_points_and_its_sum_follows_the_fight(server, screens):
    server.play(
        "rules hp-bid price=2; add Ann side=party hp=9 roll=5 lot=2; add Orc hp=9 roll=6 lot=1; start"
    )
    phone = screens.phone(screens.invitation(screens.gm()), "Ann")
    press(phone, "2 points for 4 HP: before")
    cost = phone.locator("output")
    expect(cost).to_have_text("2 for 4 HP, leaving 5")
    server.play("damage Ann 1")
    expect(cost).to_have_text("2 for 4 HP, leaving 4")
    press(phone, "Bid")
    expect(headline(phone)).to_have_text("You bid 2")
    phone.get_by_label("Points").fill("1")
    press(phone, "Withdraw")
    expect(headline(phone)).to_have_text("You pass")
    expect(cost).to_have_text("")


def test_the_players_dialog_follows_who_comes_and_removes_one(server, screens):
    screens.allow("401", "403", "WebSocket")
    server.play("rules dnd5e; add Ann side=party; add Bo side=party")
    gm = screens.gm(None)
    questions = []
    gm.on("dialog", lambda question: (questions.append(question.message), question.accept()))
    invitation = screens.invitation(gm)
    seats = opened(gm, "Players").locator(".seat")
    ann, display = screens.phone(invitation, "Ann"), screens.display(invitation)
    screens.phone(invitation, "Bo")
    expect(seats).to_have_text(["Ann", "Bo"])
    expect(dialog(gm)).to_contain_text("1 display is connected")

    press(gm, "Remove the player of Ann")
    expect(seats).to_have_text(["Bo"])
    expect(ann.locator("h1")).to_contain_text("out of date")
    server.play("start")
    expect(headline(display)).to_contain_text("is up")

    press(gm, "Renew the invitation")
    expect(dialog(gm).locator(".refusal")).to_contain_text("The display was shut out")
    assert "shuts out the display" in questions[-1]


def test_the_lanes_follow_the_turn_unless_the_gm_is_scrolling(server, screens):
    server.play("""rules sr-roundless; add Rat copies=30 reaction=1 roll=1; add Zed reaction=9 roll=6,1
        add Ann side=party reaction=8 roll=6,1; add Yan reaction=7 roll=6,1; start""")
    gm = screens.gm()
    expect(lane(gm, "Zed")).to_be_in_viewport(ratio=0.9)
    press(gm, "Simple")
    expect(lane(gm, "Ann")).to_be_in_viewport(ratio=0.9)

    gm.clock.set_fixed_time(gm.evaluate("Date.now()") / 1000)
    lane(gm, "Ann").hover()
    gm.mouse.wheel(0, 5)
    gm.wait_for_function("() => document.getElementById('lanes').scrollTop > 0")
    server.play("act")
    expect(headline(gm)).to_have_text("Yan is up")
    expect(lane(gm, "Yan")).not_to_be_in_viewport()

    server.play("rules sr-roundless; add Rat copies=30 reaction=1; add Zed reaction=9 real=yes", "Dice")
    gm = screens.gm("Dice")
    press(gm, "Start the fight")
    expect(gm.get_by_label("What Zed rolled")).to_be_in_viewport()


def test_the_display_has_room_for_a_long_name_and_a_large_party(server, screens):
    server.play("""rules sr-roundless; add "Ancient Shadow Dragon" reaction=12 roll=6
        add Hero copies=9 side=party reaction=1; start; effect "Ancient Shadow Dragon" Hasted""")
    display = screens.display(screens.invitation(screens.gm()))
    for part in (".time", ".spot h1 em", ".spot .tag"):
        expect(display.locator(part)).to_be_in_viewport(ratio=1)
    expect(display.locator(".company").get_by_text("Hero 9", exact=True)).to_be_in_viewport(ratio=1)


def test_the_gm_gives_a_missed_turn(server, screens):
    server.play("""rules dnd5e; add Ann hp=5 roll=20; add Bo hp=5 roll=15; add Cy hp=5 roll=10; start
        damage Bo 5; act; heal Bo 1""")
    gm = screens.gm()
    click(button(gm.locator(".tray"), "Give Bo the turn"))
    expect(headline(gm)).to_have_text("Bo is up")


SLOW_TO_UNPACK = """{
    const Real = DecompressionStream;
    DecompressionStream = function (format) {
        const { readable, writable } = new Real(format);
        const slow = new TransformStream({ flush: () => new Promise((done) => setTimeout(done, 500)) });
        return { writable, readable: readable.pipeThrough(slow) };
    };
}"""


@pytest.mark.parametrize(
    ("browser_is", "kinds"),
    [(SLOW_TO_UNPACK, {str, bytes}), ("delete window.DecompressionStream", {str})],
    ids=["slow to unpack", "too old to unpack"],
)
def test_short_messages_follow_a_long_one_in_order(server, screens, browser_is, kinds):
    server.play("rules dnd5e; add Ann side=party hp=9 roll=20; start")
    gm, heard = screens.gm(), []
    gm.on("websocket", lambda socket: socket.on("framereceived", lambda frame: heard.append(frame)))
    gm.add_init_script(browser_is)
    gm.reload()
    connected(gm)
    server.play("add Orc copies=30 hp=9 roll=1; damage Ann 2; damage Orc 30 5")
    expect(lane(gm, "Orc 30")).to_contain_text("4/9")
    expect(lane(gm, "Ann")).to_contain_text("7/9")
    expect(gm.locator(".lanes .lane")).to_have_count(31)
    assert set(map(type, heard)) == kinds


def test_a_page_that_could_not_read_a_message_starts_afresh(server, screens):
    screens.allow("unreadable", SERVER_DOWN)
    server.play("rules dnd5e; add Ann side=party hp=9 roll=20; start")
    gm = screens.gm()
    gm.evaluate("""() => {
        const Real = DecompressionStream;
        DecompressionStream = function () {
            DecompressionStream = Real;
            throw new Error("unreadable");
        };
    }""")
    with gm.expect_websocket():
        server.play("add Orc copies=30 hp=9 roll=1")
        server.stop()
        server.start()
    expect(gm.locator(".lanes .lane")).to_have_count(31)
