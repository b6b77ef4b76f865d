"""Play a short evening in Firefox and in WebKit: the GM's screen, a phone, the display and the workshop.

scripts/browsers.sh sets up what this needs, and runs it.
"""

import argparse
import shutil
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from served import served

LAPTOP, PHONE, TV = (1366, 768), (390, 750), (1600, 900)
# The windows stand side by side, since Firefox stops drawing one that is covered.
LEFT_EDGES = {"gm": 0, "phone": 1400, "display": 2000, "second-browser": 3650}
# In seconds. The workshop's worker starts at a low priority, and compiles the simulator.
PATIENCE = 240

FIGHT = """\
add Ann side=party hp=20 ac=15 roll=20
add Bo side=party hp=12 ac=13 roll=5
add Orc hp=15 ac=13 roll=10
counter Ann "Level 1" 2
screens health=yes timer=600
"""
# WebDriver has no way to read the console that both browsers support.
KEEP_ERRORS = """
if (!window.errors) {
  window.errors = [];
  addEventListener("error", (event) => errors.push(event.message));
  addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
  addEventListener("securitypolicyviolation", (event) => errors.push(event.violatedDirective));
}
"""
SETTLED = 'return document.readyState === "complete" && !("settling" in document.body.dataset);'
PAINTED = "requestAnimationFrame(() => requestAnimationFrame(arguments[0]));"
FIND = """
const [selector, words] = arguments;
const saysIt = (each) => `${each.getAttribute("aria-label")} ${each.textContent}`.includes(words);
return [...document.querySelectorAll(selector)].find((each) => each.getClientRects().length && saysIt(each));
"""
SIDEWAYS = """
return [...document.querySelectorAll("html, dialog[open], .reading, #controls, #lanes, .card")]
  .filter((box) => box.scrollWidth > box.clientWidth + 1)
  .map((box) => `${box.id || box.className} scrolls sideways`);
"""


def firefox() -> Any:
    options = webdriver.FirefoxOptions()
    options.binary_location = shutil.which("firefox-esr")
    return webdriver.Firefox(options, webdriver.FirefoxService(shutil.which("geckodriver")))


def webkit() -> Any:
    service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"))
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service)


BROWSERS = {"firefox": firefox, "webkit": webkit}


class Device:
    """A browser of its own, with no cookies."""

    def __init__(self, driver: Any, pictures: Path, left: int) -> None:
        self.driver, self._pictures, self._left = driver, pictures, left

    def _wait(self, script: str, *arguments: str) -> Any:
        wait = WebDriverWait(self.driver, PATIENCE, 0.1)
        return wait.until(lambda driver: driver.execute_script(script, *arguments), f"never saw {arguments}")

    def open(self, link: str, size: tuple[int, int]) -> None:
        self.driver.set_window_rect(self._left, 0, *size)
        self.driver.get(link)

    def see(self, selector: str, words: str = "") -> Any:
        return self._wait(KEEP_ERRORS + FIND, selector, words)

    def _ready(self, selector: str, words: str = "") -> Any:
        """The page ignores a press on what has only just appeared, so wait as a person would."""
        self.see(selector, words)
        self._wait(SETTLED)
        return self.see(selector, words)

    def press(self, words: str, selector: str = "button") -> None:
        self._ready(selector, words).click()

    def type(self, selector: str, *keys: str) -> None:
        self._ready(selector).send_keys(*keys)

    def look(self, name: str) -> None:
        self.driver.execute_async_script(PAINTED)
        self.driver.save_screenshot(str(self._pictures / f"{name}.png"))
        if faults := self.driver.execute_script("return errors") + self.driver.execute_script(SIDEWAYS):
            raise AssertionError(f"{name}: {faults}")
        print(f"  {name}", flush=True)


def prepare(gm: Device) -> str:
    """Gives the invitation."""
    gm.type("#search", "5e")
    gm.see("#found", "match")
    gm.look("start-page")
    gm.press("New fight", '[data-id="dnd5e"] button')
    gm.press("", "dialog button.primary")
    gm.see('body[data-connected="yes"]')
    for line in FIGHT.splitlines():
        gm.type("#command", line, Keys.ENTER)
    gm.see("#lanes", "Level 1")
    gm.press("Players")
    invitation: str = gm.see("dialog a", "open the invitation").get_attribute("href")
    gm.look("players")
    gm.press("Close")
    return invitation


def fight(gm: Device, phone: Device, display: Device) -> None:
    phone.press("Ann")
    phone.press("Chime on my turn", "label")
    gm.type("#command", "start", Keys.ENTER)
    phone.see("h1", "You're up")
    display.see("h1", "Ann")
    phone.press("Spend Level 1")
    phone.see("button", "1 of 2 left")
    phone.press("Roll d20")
    phone.see("#rolled b")
    phone.look("phone-up")

    gm.press("Damage or heal Orc")
    gm.press("8", "#damage .pad button")
    gm.look("damage")
    gm.press("Damage", "#damage footer button")
    display.see("#stage", "bloodied")
    phone.press("Attack")
    gm.see("#now h2", "Orc")

    gm.type("#command", "effect Ann Prone for 2 rounds", Keys.ENTER, Keys.ESCAPE)
    phone.see(".conditions", "Prone")
    phone.press("Ann", ".self summary")
    phone.type(".self input", "6", Keys.ENTER)
    gm.see("#lanes", "14/20")
    phone.look("phone-hurt")
    gm.type("body", "n")
    display.see("h1", "Bo")
    display.look("display")
    gm.press("Undo")
    gm.see("#now h2", "Orc")
    gm.look("fight")


def change_browsers(gm: Device, phone: Device, other: Device) -> None:
    """As when a QR app's own browser hands the page to Safari."""
    phone.driver.refresh()
    phone.see("button", "Turn the chime back on")
    phone.look("phone-reloaded")
    other.open(phone.driver.current_url, PHONE)
    other.press("Ann")
    other.see("button", "you are phone 1")
    gm.press("A phone asks to play Ann")
    gm.press("Give it the seat")
    other.see(".own-hp", "14/20")
    phone.see("h1", "Who are you?")
    phone.look("phone-unseated")


def ask_the_workshop(gm: Device) -> None:
    gm.press("whosup", "a.brand")
    gm.press("Tweak Roundless Shadowrun", "a")
    gm.see('#odds[aria-busy="false"] svg')
    gm.look("workshop")
    gm.press("Simulate", "#studies form button")
    gm.see("#job", "The party wins")
    gm.see("#job svg")
    gm.look("workshop-answer")
    gm.press("Save and play")
    gm.press("Start the fight")
    gm.see("#now h2", "is up")
    gm.look("timeline")


def play(launch: Callable[[], Any], pictures: Path) -> None:
    with served() as link, ExitStack() as closing:
        devices = {
            name: Device(closing.enter_context(launch()), pictures, left) for name, left in LEFT_EDGES.items()
        }
        gm, phone, display, second_browser = devices.values()
        print("{browserName} {browserVersion}".format(**gm.driver.capabilities), flush=True)
        try:
            gm.open(link, LAPTOP)
            invitation = prepare(gm)
            phone.open(invitation, PHONE)
            display.open(f"{invitation}?display=yes", TV)
            fight(gm, phone, display)
            change_browsers(gm, phone, second_browser)
            ask_the_workshop(gm)
        except Exception:
            for name, device in devices.items():
                device.driver.save_screenshot(str(pictures / f"failed-{name}.png"))
            raise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("screenshots", type=Path, help="a folder for them")
    parser.add_argument("browsers", nargs="*", default=list(BROWSERS), help="firefox, webkit or both")
    given = parser.parse_args()
    if unknown := set(given.browsers) - set(BROWSERS):
        parser.error(f"choose firefox or webkit, not {', '.join(unknown)}")
    for name in given.browsers:
        pictures = given.screenshots / name
        pictures.mkdir(parents=True, exist_ok=True)
        for old in pictures.glob("failed-*.png"):
            old.unlink()
        play(BROWSERS[name], pictures)
        print(f"The evening was played in {name}. Its screenshots are in {pictures}.")


if __name__ == "__main__":
    main()
