from browser.driving import PHONE, button, connected
from browser.test_workshop import ask, worked_out, workshop
from playwright.sync_api import expect

# The duel's solver may have to be compiled, at the lowest priority.
COMPILED = 240_000


def run(page, label, heading):
    button(page, label).click()
    expect(page.locator("#job h2")).to_contain_text(heading, timeout=COMPILED)
    expect(page.locator("#job")).to_be_visible()
    expect(page.locator("#job h2")).to_be_in_viewport()
    expect(page.locator("#job svg").first).to_be_visible()


def test_every_study_of_bids_runs_in_the_workshop(screens, look):
    page = workshop(screens, "Hit points for initiative")
    run(page, "Simulate", "Simulated fights")
    expect(page.locator("#job")).to_contain_text("The party wins")
    expect(page.locator("#job")).to_contain_text("Nobody bids")
    ask(page, "Tortoise or hare?")
    page.get_by_label("Tactic for Chief").select_option("A formula…")
    page.get_by_label("Formula for Chief").fill("if round == 1 then 2 else 0")
    expect(page.locator("#outdated")).to_contain_text("the question's choices")
    run(page, "Try each tactic", "Changing Tactic for the party")
    expect(page.locator("#job .recipe")).to_contain_text('tactic="if round == 1 then 2 else 0"')
    look(page, "workshop-tactics")
    for question, label, heading in (
        ("When is a bid worth it?", "Solve the duel", "Dagna against Chief"),
        ("What do HP buy?", "Chart what HP buy", "What Dagna's HP buy"),
        ("Which tactic is safest?", "Play the tactics", "Which way of bidding is best?"),
    ):
        ask(page, question)
        run(page, label, heading)


def test_pickers_follow_the_party_and_keep_what_was_chosen(screens, look):
    page = workshop(screens)
    form = ask(page, "What makes it fair?")
    what, who = form.get_by_role("combobox", name="Change"), form.get_by_role("combobox", name="For")
    high = form.get_by_role("spinbutton", name="To")
    button(page, "Party").click()
    party = page.get_by_label("The party, as add lines")
    party.fill(both := "add Ann side=party reaction=4 hp=8\nadd Ogre reaction=2 hp=20")
    who.select_option("Ogre")
    expect(high).to_have_attribute("placeholder", "60")
    high.fill("12")
    for text in (f"{both} reac", both.replace("Ogre", "Ogr"), f"add Rat reaction=1\n{both}"):
        party.fill(text)
        worked_out(page)
    page.reload()
    expect(who).to_have_value("Ogre")
    expect(high).to_have_value("12")
    button(page, "Balance the fight").dblclick()
    expect(page.locator("#job .finding").first).to_contain_text("for Ogre", timeout=COMPILED)
    expect(page.locator("#job")).to_contain_text("No attack is given for Rat, Ann and Ogre")
    expect(page.locator("#adopt")).to_be_hidden()
    look(page, "workshop-fair")

    what.select_option("Base")
    expect(who).to_be_hidden()
    expect(high).to_have_value("")
    what.select_option("Lands")
    expect(high).to_be_hidden()
    button(page, "Balance the fight").click()
    expect(button(page, "Use lands")).to_be_visible(timeout=COMPILED)


def test_one_click_says_how_deadly_a_prepared_fight_is(screens, look):
    page = screens.gm(None)
    page.get_by_role("button", name="Try the example of Hit points for initiative").click()
    connected(page)
    page.locator("#command").fill("add Rat hp=2")
    page.keyboard.press("Enter")
    expect(page.locator("#lanes")).to_contain_text("Rat")
    button(page, "How deadly is this?").click()
    expect(page.locator("#dialog")).to_contain_text("The party wins", timeout=COMPILED)
    expect(page.locator("#dialog .warning").last).to_contain_text("No attack is given for Rat,")
    look(page, "deadly")
    page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
    shrunk_to = "charts => charts.map(svg => svg.getBoundingClientRect().width / svg.viewBox.baseVal.width)"
    assert min(page.locator("#dialog svg").evaluate_all(shrunk_to)) > 0.95


def test_a_run_left_in_another_tab_does_not_block_a_new_one(screens):
    first = workshop(screens)
    first.get_by_text("How many fights?").click()
    first.get_by_label("Fights", exact=True).fill("1,000,000,000")
    button(first, "Simulate").click()
    expect(first.locator("#running")).to_contain_text("of 1,000,000,000", timeout=COMPILED)
    second = first.context.new_page()
    second.goto(first.url)
    second.get_by_text("How many fights?").click()
    second.get_by_label("Fights", exact=True).fill("100")
    button(second, "Simulate").click()
    expect(button(second, "Stop the earlier run")).to_be_visible()
    first.close()
    expect(second.locator("#job")).to_contain_text("The party wins", timeout=COMPILED)
