"""What leaves the workshop and what comes into it: forum posts, handouts and rule files."""

import re

from browser.driving import button
from browser.test_workshop import box, worked_out, workshop
from playwright.sync_api import expect

from whosup.engine.loading import load
from whosup.rules.reading import builtin_names, builtin_text
from whosup.web.handout import handout_page


def sheets(page, paper):
    return len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper)))


def upload(page, name, data):
    with page.expect_file_chooser() as chooser:
        button(page, "Upload…").click()
    chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": data})


def test_every_builtin_rules_handout_is_one_sheet(browser):
    page = browser.new_page()
    # The printable part of A4 is narrower than Letter's, and Letter's is shorter.
    page.set_viewport_size({"width": 672, "height": 900})
    heights = {}
    for name in builtin_names():
        page.set_content(handout_page(load(builtin_text(name), name)))
        heights[name] = page.evaluate("document.body.scrollHeight")
    page.set_content(handout_page(load(builtin_text(tallest := max(heights, key=heights.get)), tallest)))
    assert (sheets(page, "A4"), sheets(page, "Letter")) == (1, 1)
    page.close()


def test_a_changed_rule_is_posted_printed_downloaded_and_uploaded(screens, look):
    page = workshop(screens)
    box(page, "Base").fill("22")
    worked_out(page)

    assert page.evaluate("navigator.clipboard") is None
    button(page.locator("#odds"), "Copy for a forum").dblclick()
    expect(page.locator("#odds .share")).to_contain_text("Copied")
    page.evaluate("document.body.append(Object.assign(document.createElement('textarea'), { id: 'forum' }))")
    page.locator("#forum").press("ControlOrMeta+V")
    expect(page.locator("#forum")).to_have_value(re.compile(r"^## .*base=22.*\n\| Who \|", re.S))
    page.locator("#forum").evaluate("area => area.remove()")

    page.evaluate("window.print = () => (window.printed = true); window.printed = false")
    button(page, "Print a handout").click()
    expect(page.locator("#handout")).to_contain_text("22 − your Reaction")
    assert page.evaluate("window.printed")
    assert sheets(page, "Letter") == 1

    with page.expect_download() as download:
        button(page, "Download rule").click()
    assert download.value.suggested_filename == "sr-roundless (edited).toml"
    data = download.value.path().read_bytes()

    failure = page.locator("#upload-error")
    upload(page, "film.toml", b"#" * 3_000_000)
    expect(failure).to_have_text("film.toml was not uploaded: the file is over the limit of 256 KiB.")
    upload(page, "slip.toml", data.replace(b"stun >= 10", b"stnu >= 10"))
    expect(failure).to_contain_text("slip.toml was not uploaded: line 12: ")
    look(page, "workshop-sharing")

    asked = []
    page.once("dialog", lambda question: (asked.append(question.message), question.accept("Brisk")))
    upload(page, "sr-roundless.toml", data)
    expect(page.locator("#toast")).to_have_text("Uploaded as Brisk.")
    assert 'already a different rule called "sr-roundless"' in asked[0]
    expect(box(page, "Base")).to_have_attribute("value", "22")

    worked_out(page)
    page.locator("#rule").select_option("sr-roundless")
    expect(box(page, "Base")).to_have_attribute("value", "36")
    expect(box(page, "Base")).to_have_value("22")
