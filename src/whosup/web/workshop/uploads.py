"""Taking in a rule file as a rule of the GM's own. Nothing that is already kept is ever replaced."""

from typing import Any

from whosup.campaign.rulebook import Rulebook
from whosup.errors import quoted
from whosup.rules.rule import Rule
from whosup.text import free_name, lines, name_key
from whosup.web.workshop.keeping import other_titles, with_defaults


def keep_upload(book: Rulebook, rule: Rule, notes: list[str]) -> dict[str, Any]:
    """Save the rule under its name or, if that is taken, ask for another."""
    taken = set(map(name_key, book.names()))
    # The pages list rules by title, so one with none, or with another's, is titled by its name.
    needs_title = rule.file.title.strip() in {"", *other_titles(book, rule.name)}
    text = with_defaults(rule, rule.name) if needs_title else rule.text
    if name_key(rule.name) not in taken:
        name = book.save(rule.name, text).name
        return {"saved": name, "isNew": True, "say": " ".join([f"Uploaded as {name}.", *notes])}
    old = book.find(rule.name)
    if lines(old.text.strip()) in (lines(text.strip()), lines(rule.text.strip())):
        return {"saved": old.name, "say": f"You already have this very rule, as {old.name}."}
    return {
        "ask": f"There is already a different rule called {quoted(old.name)}, which stays as it is. "
        "What should the uploaded one be called?",
        "suggested": free_name(rule.name, lambda name: name_key(name) in taken),
    }
