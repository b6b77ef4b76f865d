from browser.driving import button, connected
from playwright.sync_api import expect

# A worker has to start, at the lowest priority, before the first chart.
LAB = 60_000


def worked_out(page):
    expect(page.locator("#odds")).to_have_attribute("aria-busy", "false", timeout=LAB)


def workshop(screens, title="Roundless Shadowrun"):
    page = screens.gm(None)
    page.get_by_role("link", name=f"Tweak {title} in the workshop").click()
    worked_out(page)
    return page


def rates(page):
    return page.get_by_role("img", name="How often each acts")


def box(page, name):
    return page.get_by_role("spinbutton", name=name)


def ask(page, question):
    """Opens one of the questions, and gives its form."""
    page.get_by_role("group", name="Questions").get_by_role("button", name=question).click()
    return page.locator("#studies form:visible")


def test_a_slider_moves_the_chart_and_the_rule_is_saved_and_played(screens):
    page = workshop(screens)
    before = rates(page).text_content()
    slider = page.get_by_role("slider", name="Base")
    slider.fill("23")
    slider.press("ArrowLeft")
    expect(box(page, "Base")).to_have_value("22")
    worked_out(page)
    expect(page.locator("#odds h2")).to_have_text("Odds: Roundless Shadowrun (base=22)")
    assert rates(page).text_content() != before
    expect(slider).to_be_focused()

    with page.expect_download(timeout=LAB) as download:
        button(page.locator("#odds"), "HTML").click()
    assert "(base=22)" in download.value.path().read_text(encoding="utf-8")

    # Alone, Kestrel has the first turn whatever the dice say.
    button(page, "Party").click()
    page.get_by_label("The party, as add lines").fill("add Kestrel side=party reaction=9 dice=1")
    button(page, "Settings").click()
    page.get_by_label("Keep it as").fill("Brisk")
    button(page, "Save and play").click()
    connected(page)
    button(page, "Start").first.click()
    expect(page.locator("#now")).to_contain_text("22 − Reaction 9")

    page.goto(page.url.partition("/fight")[0] + "/workshop")
    expect(page.locator("#odds h2")).to_have_text("Odds: Brisk", timeout=LAB)
    expect(box(page, "Base")).to_have_value("22")
    box(page, "Base").fill("30")
    asked = []
    page.once("dialog", lambda question: (asked.append(question.message), question.accept()))
    page.get_by_role("button", name="Save", exact=True).click()
    expect(box(page, "Base")).to_have_attribute("value", "30")
    assert asked == ['You already have a rule called "Brisk". Replace it?']


def test_mistakes_show_in_place_and_a_reload_loses_nothing(screens, look):
    page = workshop(screens)
    box(page, "Base").fill("22")
    worked_out(page)
    good = rates(page).text_content()

    button(page, "Rule text").click()
    text = page.get_by_label("The rule's text")
    mended = text.input_value() + "\n[settings.luck]\ndefault = 2\n"
    text.fill(broken := mended.replace('"stun >= 10"', '"stnu >= 10"'))
    worked_out(page)
    expect(page.locator("#error-text")).to_contain_text("Line 12: down:")
    expect(page.locator(".editor mark")).to_have_text("12")
    assert rates(page).text_content() == good
    look(page, "workshop-mistake")

    page.reload()
    worked_out(page)
    expect(text).to_have_value(broken)
    button(page, "Show me").click()
    assert "stnu" in text.evaluate("area => area.value.slice(area.selectionStart, area.selectionEnd)")
    text.fill(mended)
    worked_out(page)
    expect(page.locator("#error-text")).to_be_hidden()

    button(page, "Party").click()
    party = page.get_by_label("The party, as add lines")
    party.fill("add Ann reaction=4\nadd <b>Bo</b> reactoin=9")
    worked_out(page)
    expect(page.locator("#error-party")).to_contain_text('Line 2: there is no stat "reactoin"')
    look(page, "workshop-party")
    party.fill("add <b>Bo</b> reaction=9")
    button(page, "Add").click()
    expect(rates(page)).to_contain_text("<b>Bo</b>Kestrel", timeout=LAB)

    button(page, "Settings").click()
    expect(page.get_by_role("slider", name="Luck")).to_have_value("2")
    expect(box(page, "Base")).to_have_value("22")
    button(page, "Put base back").click()
    expect(page.get_by_role("slider", name="Base")).to_have_value("36")


def test_the_best_value_is_found_and_taken_up(screens, look):
    page = workshop(screens)
    look(page, "workshop")
    page.get_by_label("Compare with").select_option("sr2")
    page.get_by_label("Action on each turn").fill("complex")
    worked_out(page)
    expect(rates(page)).to_contain_text("sr2")
    ask(page, "Which setting")
    look(page, "workshop-compared")

    # A real search is over too soon to be cancelled, so the page is told that this one is going on.
    page.route(
        "**/workshop/jobs/*", lambda route: route.fulfill(json={"state": "running", "done": 17, "total": 51})
    )
    button(page, "Find the best value").click()
    expect(page.locator("#running")).to_contain_text("17 of 51")
    look(page, "workshop-running")
    with page.expect_response("**/cancel"):
        button(page, "Cancel").click()
    page.unroute("**/workshop/jobs/*")
    expect(page.locator("#running")).to_be_hidden()

    button(page, "Find the best value").click()
    adopt = button(page, "Use base")
    expect(adopt).to_be_visible(timeout=LAB)
    look(page, "workshop-tuned")
    best = adopt.text_content().split()[-1]
    page.reload()
    adopt.click()
    expect(page.locator("#odds h2")).to_contain_text(f"(base={best}) against", timeout=LAB)


def test_tabs_share_a_draft_and_edited_text_is_marked(screens, look):
    first = workshop(screens)
    second = first.context.new_page()
    second.goto(first.url)
    worked_out(second)
    button(first, "Rule text").click()
    text = first.get_by_label("The rule's text")
    text.fill(edited := text.input_value() + "\n# An hour's work\n")
    box(second, "Base").fill("22")
    for page in (first, second):
        expect(page.locator("#odds h2")).to_contain_text("(edited, base=22)", timeout=LAB)
        expect(page.locator("#edited")).to_be_visible()
    look(second, "workshop-edited")
    first.reload()
    expect(text).to_have_value(edited)


def test_a_result_says_when_it_is_out_of_date_or_lost(screens, server, look):
    page = workshop(screens)
    page.get_by_label("Compare with").select_option("sr2")
    ask(page, "Which setting")
    button(page, "Find the best value").click()
    expect(page.locator("#job")).to_be_visible(timeout=LAB)
    outdated = page.locator("#outdated")
    expect(outdated).to_be_hidden()
    button(page, "Party").click()
    party = page.get_by_label("The party, as add lines")
    before = party.input_value()
    party.fill(f"{before}\nadd Dog reaction=3")
    expect(outdated).to_contain_text("before you changed the party")
    page.reload()
    expect(outdated).to_be_visible()
    look(page, "workshop-outdated")
    party.fill(before)
    expect(outdated).to_be_hidden()

    worked_out(page)
    screens.allow("404")
    server.stop()
    server.start()
    page.reload()
    expect(page.locator("#job-error")).to_contain_text("That run was lost")
