from browser.driving import PHONE, click, connected, dialog, submit
from playwright.sync_api import expect

from whosup.campaign.rulebook import Rulebook
from whosup.rules.reading import builtin_text
from whosup.store.database import Database

# What is typed, some rules that it must find, and some that it must not.
SEARCHES = [
    ("dnd", {"dnd5e", "adnd2e", "adnd-roundless"}, {"sr2", "hp-bid"}),
    ("D&D", {"dnd5e", "adnd2e", "adnd-roundless"}, {"sr2", "mine"}),
    ("dungeons and dragons", {"dnd5e", "adnd2e"}, {"sr2"}),
    ("SHADOWRUN", {"sr1", "sr2", "sr-roundless"}, {"dnd5e"}),
    ("5e shadow", {"sr5"}, {"sr2", "dnd5e"}),
    ("sr-minus7", {"sr-minus7"}, {"sr2"}),
    ("ticks", {"splittermond"}, {"hackmaster"}),
    ("kenzer", {"hackmaster"}, {"splittermond"}),
    ("hansen\u2019s", {"sr-minus7"}, {"dnd5e"}),
    ("pay to go first", {"luck-bid", "hp-bid"}, {"sr2"}),
    ("cards", {"mine"}, {"dnd5e"}),
    ("epee", {"mine"}, {"dnd5e"}),
    ("fêng", {"feng-shui"}, {"mine"}),
    ("tweak", set(), {"mine", "dnd5e"}),
]


def shown(page):
    return set(page.locator("[data-id]:visible").evaluate_all("rows => rows.map((row) => row.dataset.id)"))


def test_the_search(server, screens):
    text = builtin_text("labyrinth-lord").replace('"Labyrinth Lord"', '"Sudden Épée"')
    with Database() as database:
        Rulebook(database).save("mine", text.replace('"shifting"', '"cards"'))
    server.play("rules feng-shui")
    gm = screens.gm(None, PHONE)
    box, status = (
        gm.get_by_role("searchbox", name="Find a rule"),
        gm.get_by_role("search").get_by_role("status"),
    )
    everything = shown(gm)
    for words, wanted, unwanted in SEARCHES:
        box.fill(words)
        assert shown(gm) & (wanted | unwanted) == wanted, words

    box.fill("zzyzx")
    expect(status).to_have_text("No rule matches “zzyzx”.")
    expect(gm.locator(".rules:visible")).to_have_count(0)
    box.clear()
    expect(status).to_be_empty()
    assert shown(gm) == everything

    box.press_sequentially("kenzer")
    box.press("Enter")
    expect(status).to_have_text("1 rule matches.")
    expect(gm.locator(".rules h2:visible")).to_have_text(["No rounds"])
    expect(gm.locator('[data-id="hackmaster"]')).to_be_in_viewport()
    expect(box).to_be_focused()
    click(gm.get_by_role("button", name="Try the example of HackMaster"))
    connected(gm)
    gm.go_back()
    expect(box).to_have_value("kenzer")
    assert shown(gm) == {"hackmaster"}

    # The search leaves the rules last used alone.
    click(gm.get_by_role("button", name="Feng Shui New fight"))
    expect(dialog(gm).get_by_role("heading", name="Feng Shui")).to_be_visible()
    submit(gm, "Set up the fight")
    connected(gm)
    click(gm.get_by_role("link", name="whosup"))
    expect(box).to_have_value("")
    assert shown(gm) == everything
