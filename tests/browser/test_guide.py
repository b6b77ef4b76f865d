"""The guide is true of the pages: its steps can be followed, and it calls their buttons by name."""

import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
GUIDE = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")


def test_following_the_guide_gives_its_pictures(browser, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    of_the_guide = runpy.run_path(str(ROOT / "scripts" / "screenshot.py"))["of_the_guide"]
    assert [name for name, _ in of_the_guide(browser)] == re.findall(r"\(images/(.+?)\.png\)", GUIDE)


def test_the_guide_can_be_read_in_one_sitting():
    assert len(GUIDE.split()) <= 3500


@pytest.mark.parametrize("page", ["guide.md", "reference/table.md"])
def test_every_label_in_bold_is_in_the_product(page):
    """Bold type that opens a list item, or is in lower case, is for a topic or a term."""
    files = [path for kind in ("html", "js", "py", "toml") for path in (ROOT / "src").rglob(f"*.{kind}")]
    product = " ".join([*(path.read_text(encoding="utf-8") for path in files), *map(str, ROOT.iterdir())])
    product = product.casefold().replace("_", " ")
    text = re.sub(r"^- \*\*.+?\*\*", "", (ROOT / "docs" / page).read_text(encoding="utf-8"), flags=re.M)
    labels = {label for label in re.findall(r"\*\*(.+?)\*\*", text) if not label.islower()}
    assert {label for label in labels if label.casefold() not in product} == set()
