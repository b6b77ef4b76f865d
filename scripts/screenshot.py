"""Make the pictures of the README and the guide, by following the guide's steps in a browser.

python scripts/screenshot.py [FOLDER], in an environment with the test dependencies.
"""

import runpy
import sys
from base64 import b64encode
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urljoin

from playwright.sync_api import Browser, Page, expect, sync_playwright
from served import served

ROOT = Path(__file__).resolve().parent.parent
LAB_PATIENCE = 240_000
"""In milliseconds. The lab's workers run at the lowest priority, and so wait for everything else."""

Pictures = Iterator[tuple[str, bytes]]

FIGHT = """\
rules sr-roundless
add Kestrel side=party reaction=9 dice=3 roll=12,14
add Moth side=party reaction=4 roll=5
add Brick side=party reaction=5 dice=2 roll=6,9
add Razor reaction=6 dice=2 roll=7,8
add Sniper reaction=2 hidden=yes roll=2,1
add Ganger copies=4 mob=yes reaction=3 roll=3,6
start
damage Razor M
act simple note="Fires from the hip"
damage Kestrel L
act complex note=Slashes
damage "Ganger 2" D
act complex
hold
effect Razor Blinded for 30 counts
damage Brick S
act simple
act complex note="Takes aim"
"""

FRAME = """
<body style="margin: 0; background: #dcd6c8">
<main style="display: flex; gap: 24px; align-items: center; width: max-content; padding: 20px">{}</main>
"""
LAPTOP = "border: 1px solid #b9b19e; border-radius: 12px"
PHONE = "border: 8px solid #05070a; border-radius: 30px"


def framed(browser: Browser, *screens: tuple[bytes, str]) -> bytes:
    """Screenshots side by side, each in its style of frame."""
    images = (
        f'<img src="data:image/png;base64,{b64encode(png).decode()}" style="{s}">' for png, s in screens
    )
    page = browser.new_page(viewport={"width": 1800, "height": 800})
    page.set_content(FRAME.format("".join(images)))
    return page.locator("main").screenshot()


def settled(page: Page) -> Page:
    """Wait, since a press that comes straight after another is taken for the second half of a double tap."""
    page.wait_for_load_state()
    expect(page.locator("body[data-settling]")).to_have_count(0)
    return page


def choose(page: Page, label: str) -> None:
    expect(button := page.get_by_role("button", name=label).first).to_be_visible()
    settled(page)
    button.click()


def answered(gm: Page, where: str, words: str) -> None:
    expect(gm.locator(f"{where}:not([aria-busy=true])")).to_contain_text(words, timeout=LAB_PATIENCE)


def play_until(gm: Page, name: str) -> None:
    expect(up := gm.locator("#turn h2")).to_contain_text("is up")
    while name not in (now := up.text_content() or ""):
        settled(gm).wait_for_timeout(400)  # or the key would count as pressed twice
        gm.keyboard.press("n")
        expect(up).not_to_have_text(now)


def invited_phone(browser: Browser, gm: Page) -> Page:
    settled(gm).keyboard.press("i")
    invitation = gm.get_by_role("link", name="open the invitation").get_attribute("href")
    gm.keyboard.press("Escape")
    phone = browser.new_page(viewport={"width": 340, "height": 666}, has_touch=True, color_scheme="dark")
    phone.goto(urljoin(gm.url, invitation))
    return phone


def of_the_readme(browser: Browser) -> Pictures:
    with served(FIGHT) as link:
        gm = browser.new_page(viewport={"width": 1366, "height": 680})
        gm.goto(link)
        gm.get_by_role("link", name="The docks").click()
        choose(gm, "Show to players")
        expect(gm.get_by_role("button", name="Show to players")).to_be_hidden()
        phone = invited_phone(browser, gm)
        choose(phone, "Kestrel")
        expect(phone.locator("h1")).to_have_text("You're up")
        expect(gm.locator(".seats .seat.on")).to_have_count(1)
        gm.mouse.click(600, 5)  # so that no focus ring is in the picture
        yield "table", framed(browser, (gm.screenshot(), LAPTOP), (phone.screenshot(), PHONE))


def first_fight(gm: Page) -> Pictures:
    yield "guide-start", gm.screenshot()
    gm.get_by_label("Find a rule").fill("5e")
    choose(gm, "New fight under D&D 5e")
    gm.get_by_label("The fight's name").fill("The ford")
    gm.get_by_label("Death saves").check()
    choose(gm, "Set up the fight")
    choose(gm, "Add combatants")
    form = gm.locator("#dialog")
    for name, side, *numbers in (
        ("Mira", "party", "18", "15", "3", ""),
        ("Brokk", "party", "24", "17", "0", ""),
        ("Goblin", "foes", "7", "15", "2", "3"),
    ):
        expect(form.get_by_label("Name", exact=True)).to_have_value("")
        form.get_by_label("Name", exact=True).fill(name)
        form.get_by_role("combobox", name="Side").select_option(side)
        for field, number in zip(("hp", "ac", "bonus", "copies"), numbers, strict=True):
            form.locator(f"[name={field}]").fill(number)
        if side == "party":
            choose(gm, "Add, then another")
    yield "guide-add", form.screenshot()
    settled(gm).locator("#dialog").get_by_role("button", name="Add", exact=True).click()
    expect(gm.locator("#lanes")).to_contain_text("Goblin 3")
    choose(gm, "Start the fight")
    play_until(gm, "Goblin")
    settled(gm).keyboard.press("d")
    form.get_by_label("Brokk").first.check()
    form.get_by_label("Amount", exact=True).fill("5")
    choose(gm, "Damage and end the turn")
    expect(gm.locator("#log")).to_contain_text("Brokk takes 5")
    play_until(gm, "Mira")
    choose(gm, "Condition")
    form.get_by_role("checkbox", name="Goblin 1").check()
    choose(gm, "Prone")
    choose(gm, "Apply it")
    expect(gm.locator("#lanes")).to_contain_text("Prone")
    gm.mouse.click(600, 5)
    yield "guide-fight", gm.screenshot()


def phones(browser: Browser, gm: Page) -> Pictures:
    phone = invited_phone(browser, gm)
    expect(phone.get_by_role("button", name="Mira")).to_be_visible()
    picking = phone.screenshot()
    choose(phone, "Mira")
    expect(phone.locator("h1")).to_have_text("You're up")
    yield "guide-phone", framed(browser, (picking, PHONE), (phone.screenshot(), PHONE))


def library(gm: Page) -> Pictures:
    for label, name in (("Keep the party as", "The Lantern Company"), ("Keep the foes as", "Goblins")):
        choose(gm, "Keep in library")
        gm.get_by_label(label).fill(name)
        settled(gm).keyboard.press("Enter")
        expect(gm.locator("#dialog")).to_be_hidden()
    gm.goto(urljoin(gm.url, "/library"))
    expect(gm.locator(".group")).to_have_count(2)
    yield "guide-library", gm.screenshot(full_page=True)


def workshop(gm: Page) -> Pictures:
    gm.get_by_role("link", name="Fights").click()
    gm.get_by_role("link", name="Tweak Hit points for initiative").click()
    answered(gm, "#odds", "Odds: Hit points")
    gm.get_by_role("slider", name="Bonus at").fill("12")
    answered(gm, "#odds", "bonus_at=12")
    gm.locator("#odds").evaluate("odds => odds.scrollIntoView()")
    yield "guide-workshop", gm.screenshot()

    gm.locator("#rule").select_option("dnd5e")
    answered(gm, "#odds", "D&D 5e")
    choose(gm, "Rule text")
    text = gm.get_by_label("The rule's text")
    text.fill(text.input_value().replace('each = "fight"', 'each = "round"'))
    answered(gm, "#odds", "D&D 5e (edited)")
    gm.get_by_role("button", name="Save", exact=True).click()
    answered(gm, "#odds", "My D&D 5e")

    gm.locator("#rule").select_option("dnd5e")
    answered(gm, "#odds", "Odds: D&D 5e")
    expect(gm.locator("#edited")).to_be_hidden()
    choose(gm, "Party")
    gm.get_by_label("Take them from").select_option("The ford")
    gm.get_by_role("button", name="Use", exact=True).click()
    answered(gm, "#odds", "Goblin 3")
    choose(gm, "What makes it fair?")
    question = gm.locator("#studies form:visible")
    question.get_by_role("combobox", name="Change").select_option("How many")
    question.get_by_role("combobox", name="For").select_option("foes")
    question.get_by_label("Wins, in %").fill("80")
    choose(gm, "Balance the fight")
    answered(gm, "#job", "No attack is given")
    gm.locator("#studies form:visible").evaluate("question => question.scrollIntoView()")
    yield "guide-lab", gm.screenshot()


def of_the_guide(browser: Browser) -> Pictures:
    with served() as link, browser.new_page(viewport={"width": 1366, "height": 720}) as gm:
        gm.goto(link)
        yield from first_fight(gm)
        yield from phones(browser, gm)
        yield from library(gm)
        yield from workshop(gm)


def main(folder: Path) -> None:
    chromium = runpy.run_path(str(ROOT / "run.py"))["chromium"]()
    expect.set_options(timeout=LAB_PATIENCE / 10)
    with sync_playwright() as playwright:
        # Grey text edges scale better than coloured ones, and make a smaller file.
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        for pictures in (of_the_guide, of_the_readme):
            for name, png in pictures(browser):
                (folder / f"{name}.png").write_bytes(png)
                print(f"{name}.png: {len(png) // 1024} KiB")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs" / "images")
