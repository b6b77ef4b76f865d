"""Every screen and dialog: axe finds nothing in light or dark, and nothing scrolls sideways at 360 px."""

import pytest
from browser.driving import TV, button, close, connected, dialog, headline, hp, opened, press
from playwright.sync_api import expect

LONG = "Sir Bartholomew Featherstonehaugh-Cholmondeley the Unready"
UNBROKEN = "Grzzlthraxxmordunnaghkhazadurrimbor" * 3


def test_the_start_page_and_the_library(server, screens, look):
    gm = screens.gm(None)
    look(gm, "home")
    opened(gm, "New fight under Roundless AD&D")
    look(gm, "new")
    close(gm)
    invitation = screens.invitation(gm)
    phone, display = screens.phone(invitation), screens.display(invitation)
    look(phone, "phone-no-fight")
    look(display, "display-no-fight")
    press(gm, "Try the example of Hit points for initiative")
    connected(gm)
    look(gm, "setup")
    look(phone, "phone-pick")
    for kind in ("party", "foes"):
        opened(gm, "Keep in library").locator("form", has_text=f"the {kind} as").get_by_role("button").click()
        expect(gm.locator("dialog")).to_be_hidden()
    for name, title in (("Start with surprise", "start"), ("Add", "add"), ("Keep in library", "keep")):
        opened(gm, name)
        look(gm, title)
        close(gm)
    gm.goto(f"{server.url}/library")
    look(gm, "library")
    opened(gm, "Dagna")
    look(gm, "library-sheet")
    screens.allow("401")
    phone.goto(server.url)
    look(phone, "refused")


def test_a_fight_on_the_count(server, screens, look):
    server.stop()
    server.start("--public-url", server.url)
    server.play("""rules sr-roundless lands=end
        add Kestrel side=party reaction=9 dice=3 real=yes roll=12; add Moth side=party reaction=4 roll=5
        add Razor reaction=6 dice=2 roll=7,8 alias="A man in black"; add Sniper reaction=2 hidden=yes roll=1
        add Ganger copies=5 mob=yes reaction=3 roll=3,4; start; act roll=14; land
        effect Moth Haste for 30 counts; damage Kestrel 3; damage "Ganger 2" 10; damage Razor 2 track=stun
        act complex; hold; act; land""")
    gm = screens.gm()
    invitation = screens.invitation(gm)
    kestrel, moth = screens.phone(invitation, "Kestrel"), screens.phone(invitation, "Moth")
    display = screens.display(invitation)
    expect(headline(gm)).to_have_text("Kestrel is up")
    look(gm, "count")
    look(kestrel, "phone-up")
    look(moth, "phone-holding")
    look(display, "display")
    display.set_viewport_size({"width": 380, "height": 420})
    display.goto(f"{server.url}/display?compact=yes")
    look(display, "display-compact")
    for name in ("Damage or heal", "Condition", "Settings", "End, rename", "Keys", "Players", "Kestrel"):
        button(gm.locator(".tools, .bar, .title"), name).click()
        dialog(gm)
        look(gm, name.split()[0].strip(",").lower())
        close(gm)
    gm.locator("#extras summary").click()
    expect(gm.locator("#extras form")).to_be_visible()
    look(gm, "extras")
    server.play("act complex; act roll=3; land; land")
    expect(headline(kestrel)).to_have_text("Roll 3d6")
    kestrel.locator(".self summary").tap()
    look(kestrel, "phone-roll")
    look(gm, "owed")


def test_a_fight_in_rounds(server, screens, look):
    server.play("""rules hp-bid; add Dagna side=party hp=14 acp=2 roll=6 speed=7
        add Pip side=party hp=7 guile=yes roll=9; add Chief hp=12 roll=8
        add Goblin copies=6 mob=yes hp=1 roll=6; start surprised=party""")
    gm = screens.gm()
    invitation = screens.invitation(gm)
    phone, display = screens.phone(invitation, "Dagna"), screens.display(invitation)
    look(gm, "surprise")
    server.play("act; act; act; bid Chief 2")
    expect(headline(phone)).to_have_text("Bid or pass?")
    look(gm, "bids")
    look(phone, "phone-bid")
    look(display, "display-bids")
    server.play(
        """rules adnd2e; add Mira side=party hp=9; add Tobin side=party hp=20 weapon="long sword"
        add Ogre hp=30; learn Mira Fireball cast time=3; start; declare Tobin attack""",
        "Second",
    )
    gm = screens.gm("Second")
    press(phone, "Mira")
    expect(headline(phone)).to_have_text("Declare your action")
    look(gm, "declare")
    look(phone, "phone-declare")
    server.play("go; end", "Second")
    expect(headline(gm)).to_have_text("The fight is over")
    look(gm, "ended")


@pytest.mark.parametrize(
    ("rule", "stats"), [("adnd-roundless", "hp=100"), ("sr5", "reaction=4 intuition=3 dice=2")]
)
def test_forty_combatants_with_long_names(server, screens, look, rule, stats):
    server.play(
        f"""rules {rule}; add "{LONG}" side=party {stats}; add {UNBROKEN} side=party {stats}
        add Hero copies=4 side=party {stats}; add "Skeleton archer of the ninth legion" copies=14 {stats}
        add Orc copies=8 {stats}; add Rat copies=12 mob=yes {stats}; start
        effect "{LONG}" {UNBROKEN} until end of {UNBROKEN}; hold"""
        + "; act" * 31,
        LONG,
    )
    gm = screens.gm(LONG)
    invitation = screens.invitation(gm)
    phone = screens.phone(invitation)
    look(phone, f"{rule}-phone-pick", axe=False)
    button(phone, UNBROKEN).tap()
    expect(phone.locator(".self")).to_be_visible()
    look(phone, f"{rule}-phone", axe=False)
    look(screens.display(invitation), f"{rule}-display", axe=False)
    look(gm, rule)
    for name, control in (("damage", hp(gm, LONG)), ("sheet", gm.locator(".title .name", has_text=UNBROKEN))):
        control.click()
        dialog(gm)
        look(gm, f"{rule}-{name}", axe=False)
        close(gm)
    for name in ("Condition", "Players", "Earlier"):
        opened(gm, name)
        look(gm, f"{rule}-{name.lower()}", axe=name == "Earlier")
        close(gm)
    gm.set_viewport_size({"width": TV[0], "height": TV[1]})
    look(gm, f"{rule}-wide", axe=False)
