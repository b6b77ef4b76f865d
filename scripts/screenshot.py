"""Make the README's picture: the GM's screen in mid-fight, with a player's phone beside it.

python scripts/screenshot.py, in an environment with the test dependencies.
"""

import os
import runpy
import subprocess
import sys
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urljoin

from playwright.sync_api import Browser, expect, sync_playwright

ROOT = Path(__file__).resolve().parent.parent
PICTURE = ROOT / "docs" / "images" / "table.png"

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
<main style="display: flex; gap: 24px; align-items: center; width: max-content; padding: 20px">
  <img src="{gm}" style="border: 1px solid #b9b19e; border-radius: 12px">
  <img src="{phone}" style="border: 8px solid #05070a; border-radius: 30px">
</main>
"""


@contextmanager
def served() -> Iterator[str]:
    """The GM's link to a table that has only this fight."""
    whosup = [sys.executable, "-m", "whosup"]
    with TemporaryDirectory() as home:
        env = os.environ | {"WHOSUP_HOME": home}
        play = [*whosup, "play", "-", "--fight", "The docks", "--seed", "1"]
        subprocess.run(play, input=FIGHT, env=env, text=True, stdout=subprocess.DEVNULL, check=True)
        serve = [*whosup, "serve", "--port", "0", "--no-open"]
        with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE, text=True) as server:
            try:
                yield next(line.strip() for line in server.stdout or () if "token=" in line)
            finally:
                server.terminate()


def screens(browser: Browser, link: str) -> dict[str, bytes]:
    gm = browser.new_page(viewport={"width": 1280, "height": 680})
    gm.goto(link)
    gm.get_by_role("link", name="The docks").click()
    gm.get_by_role("button", name="Show to players").click()
    expect(gm.get_by_role("button", name="Show to players")).to_be_hidden()
    # A key pressed straight after a click may be taken for the second half of a double tap.
    expect(gm.locator("body[data-settling]")).to_have_count(0)
    gm.keyboard.press("i")
    invitation = gm.get_by_role("link", name="open the invitation").get_attribute("href")
    gm.keyboard.press("Escape")

    phone = browser.new_page(viewport={"width": 340, "height": 666}, has_touch=True, color_scheme="dark")
    phone.goto(urljoin(link, invitation))
    phone.get_by_role("button", name="Kestrel").tap()
    expect(phone.locator("h1")).to_have_text("You're up")
    expect(gm.locator(".seats .seat.on")).to_have_count(1)
    gm.mouse.click(600, 5)  # so that no focus ring is in the picture
    return {"gm": gm.screenshot(), "phone": phone.screenshot()}


def main() -> None:
    chromium = runpy.run_path(str(ROOT / "run.py"))["chromium"]()
    with served() as link, sync_playwright() as playwright:
        # Grey text edges scale better than coloured ones, and make a smaller file.
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        shots = screens(browser, link)
        page = browser.new_page(viewport={"width": 1800, "height": 800})
        sources = {name: f"data:image/png;base64,{b64encode(png).decode()}" for name, png in shots.items()}
        page.set_content(FRAME.format(**sources))
        page.locator("main").screenshot(path=PICTURE)
    print(f"{PICTURE.relative_to(ROOT)}: {PICTURE.stat().st_size // 1024} KiB")


if __name__ == "__main__":
    main()
