"""A rule's handout as HTML."""

from importlib.resources import files

from whosup.rules.rule import Rule
from whosup.text import all_printable
from whosup.views.handout import handout
from whosup.web.templating import macros


def handout_sheet(rule: Rule) -> str:
    """To put in a page that has handout.css."""
    return str(macros("handout.html").sheet(all_printable(handout(rule))))


def handout_page(rule: Rule) -> str:
    """A file that needs no other."""
    style = (files("whosup.web") / "static" / "handout.css").read_text(encoding="utf-8")
    return str(macros("handout.html").whole_page(all_printable(handout(rule)), style))
