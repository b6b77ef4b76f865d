"""The lab words some of its advice for the command line. The page points to its own controls instead."""

_ON_THE_PAGE = {
    "use whosup odds": "look at the charts above",
    "whosup simulate": "the question “Who wins?”",
    "; simulate can": "; the question “Who wins?” can",
    "--floats can approximate it": "ask for less",
    "whosup rules show RULE prints a rule": "pick a rule in the workshop",
    ", such as tactic=first": " under “Tortoise or hare?”",
    "--floats needs": "a question this large needs",
    "give someone side=party": "add the other side on the Party tab, with side=party for characters",
}


def for_the_page(text: str) -> str:
    for typed, shown in _ON_THE_PAGE.items():
        text = text.replace(typed, shown)
    return text
