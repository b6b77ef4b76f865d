from browser.driving import PHONE, button, connected
from browser.test_workshop import workshop
from playwright.sync_api import expect

# The duel's solver may have to be compiled, at the lowest priority.
COMPILED = 240_000


def run(page, label, heading):
    button(page, label).click()
    expect(page.locator("#job h2")).to_contain_text(heading, timeout=COMPILED)
    expect(page.locator("#job")).to_be_visible()
    expect(page.locator("#job svg").first).to_be_visible()


def test_every_study_of_bids_runs_in_the_workshop(screens, look):
    page = workshop(screens, "Hit points for initiative")
    run(page, "Simulate", "Simulated fights")
    expect(page.locator("#job")).to_contain_text("The party wins")
    page.get_by_label("Sweeping").fill("party.hp=5,10")
    run(page, "Simulate", "Trying each value of party.hp")
    page.get_by_text("When are HP worth spending?").click()
    run(page, "Solve the duel", "Dagna against Chief")
    run(page, "Chart what HP buy", "What Dagna's HP buy")
    run(page, "Play the tactics", "Which way of bidding is best?")
    look(page, "workshop-studies")


def test_one_click_says_how_deadly_a_prepared_fight_is(screens, look):
    page = screens.gm(None)
    page.get_by_role("button", name="Try the example of Hit points for initiative").click()
    connected(page)
    page.locator("#command").fill("add Rat hp=2")
    page.keyboard.press("Enter")
    expect(page.locator("#lanes")).to_contain_text("Rat")
    button(page, "How deadly is this?").click()
    expect(page.locator("#dialog")).to_contain_text("The party wins", timeout=COMPILED)
    expect(page.locator("#dialog .warning").last).to_contain_text("hit=50% deals=1d6: Rat.")
    look(page, "deadly")
    page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
    shrunk_to = "charts => charts.map(svg => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width)"
    assert min(page.locator("#dialog svg").evaluate_all(shrunk_to)) > 0.95


def test_a_run_left_in_another_tab_does_not_block_a_new_one(screens):
    first = workshop(screens)
    first.get_by_label("Fights").fill("1,000,000,000,000")
    button(first, "Simulate").click()
    expect(first.locator("#running")).to_be_visible()
    second = first.context.new_page()
    second.goto(first.url)
    second.get_by_label("Fights").fill("100")
    button(second, "Simulate").click()
    expect(button(second, "Stop the earlier run")).to_be_visible()
    first.close()
    expect(second.locator("#job")).to_contain_text("The party wins", timeout=COMPILED)
