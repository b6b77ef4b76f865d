"""How a round works under one rule, in words for its players."""

from collections.abc import Iterator

from whosup.engine.clocks.rounds.cards import DeckSection
from whosup.engine.clocks.rounds.orders.bag import BagSection
from whosup.engine.clocks.rounds.orders.picked import PickingSection
from whosup.engine.clocks.rounds.state import RoundsSection
from whosup.formula import tree
from whosup.formula.prose import constant, settled
from whosup.rules.fields import stat_label
from whosup.rules.prose import RuleProse

_DECLARING = {"one": "which action they will take", "several": "which actions they will take"}
_PICKING = {
    "last actor": "Whoever has just acted picks who goes next, from those who have not gone in this round. "
    "The GM picks for the first turn.",
    "side": "A whole side goes before the next one, and its members choose their own order.",
    "sides in turn": "The sides alternate, one turn each, and each picks which of its members goes. "
    "When one side has no turns left, the others finish.",
    "side slots": "Each score is a slot for its side. When a slot comes up, that side picks any member "
    "who has not gone in this round.",
}


def round_in_words(prose: RuleProse) -> Iterator[str]:
    rule = prose.rule
    section = getattr(rule.file, "rounds", None) or RoundsSection()
    deck, bag, picking = (getattr(rule.file, key, None) for key in ("deck", "bag", "picking"))
    if section.declare != "no":
        yield f"Each round begins with everyone saying {_DECLARING[section.declare]}."
    yield from prose.rolling()
    yield from _deck(prose, deck) if deck else ()
    if section.score or deck:
        first = f"The {section.order}est score goes first."
        labels = "".join(f" A score of {number} is called {word}." for word, number in section.labels.items())
        yield f"Your score is {prose.amount(prose.link(section.score or 'card'))}. {first}{labels}"
        if tree.reads(settled(prose.link(section.score or "card"))) & {"hp", *rule.tracks}:
            yield f"A wound changes your score {'at once' if section.live else 'from the next round'}."
    for cost in prose.bidding(f"{'raises' if section.order == 'high' else 'lowers'} your score by 1"):
        once, sealed = rule.bids and rule.bids.once, rule.bids and rule.bids.sealed
        when = "Once, for the whole fight" if once else "Before each round's turns"
        yield f"{when}, you may bid {'in secret' if sealed else 'openly'} to go sooner. {cost}"
    yield from _steps(prose)
    yield from _picking(prose, picking, bool(section.score or deck)) if picking else ()
    yield from _bag(prose, bag) if bag else ()
    if turns := " ".join(_turns(prose, section)):
        yield turns
    elif not bag and not (deck and constant(prose.link(deck.hand)) != 1):
        yield "You have one turn in each round."
    if section.swaps != "any":
        yield "On your turn, you may swap places with someone who has not acted yet."
    if section.hold == "until used":
        yield "You may hold your turn. It keeps until you use it, and until then you get no other."
    yield from _surprise(prose)


def _turns(prose: RuleProse, section: RoundsSection) -> Iterator[str]:
    if section.has_turn is None and section.number == "score":
        return
    number, has_turn = prose.link(section.number), prose.link(section.has_turn or "taken == 0")
    if isinstance(has_turn, tree.Compare) and (has_turn.parts[0], has_turn.sign) == (
        tree.Name((), "taken"),
        "<",
    ):
        yield f"Your number of turns in a round is {prose.amount(has_turn.parts[1])}."
        yield from [f"Each comes on {prose.amount(number)}."] * (section.number != "score")
    elif "taken" in tree.reads(number) | tree.reads(has_turn):
        for taken, nth in enumerate(("first", "second", "third")):
            known = {"taken": taken}
            if (always := constant(settled(has_turn, known))) == 0:
                break
            on = prose.amount(number, known)
            condition = "" if always else f", if {_about_that(prose.condition(has_turn, known), on)}"
            yield f"Your {nth} turn is on {on}{condition}."
        else:
            yield from ["And so on."] * (constant(settled(has_turn, {"taken": 3})) != 0)
    else:
        on = prose.amount(number)
        condition = _about_that(prose.condition(has_turn), on)
        yield f"Your next turn is on {on}, as long as {condition}."
    if section.extra_turns != "by number":
        yield "Everyone takes a first turn before anyone takes a second."


def _about_that(condition: str, number: str) -> str:
    """Give "that is above 0" for "your score − 10 is above 0", when that number has just been said."""
    return f"that{condition.removeprefix(number)}" if condition.startswith(f"{number} is") else condition


def _deck(prose: RuleProse, deck: DeckSection) -> Iterator[str]:
    when = "Each round" if deck.each == "round" else "At the start of the fight"
    hand, draws, worst, redraw = map(prose.link, (deck.hand, deck.draws, deck.keep_worst, deck.redraw))
    if isinstance(deck.cards, int):
        cards = f"The cards are numbered 1 to {deck.cards}."
    else:
        named = [
            f"{name} is {value}" for name, value in (deck.cards | deck.jokers).items() if name != str(value)
        ]
        cards = f"As a number, {', '.join(named)}." if named else ""
    dealt = (
        "a card"
        if constant(hand) == 1
        else f"cards, each of which is a turn. Their number is {prose.amount(hand)}"
    )
    yield f"{when}, you are dealt {dealt}. {cards}"
    choosing = [f"You keep the best of this many cards: {prose.amount(draws)}."] * (constant(draws) != 1)
    choosing += [f"Keep the worst instead if {prose.condition(worst)}."] * (constant(worst) != 0)
    choosing += [f"Draw again while {prose.condition(redraw)}."] * (constant(redraw) != 0)
    yield from [" ".join(choosing)] * bool(choosing)
    if len(deck.suits) > 1:
        yield f"Equal cards go by suit, in the order {' '.join(deck.suits.values())}."
    if constant(reshuffle := prose.link(deck.reshuffle)) is None:
        yield f"Used cards are shuffled back only after a draw where {prose.condition(reshuffle)}."


def _bag(prose: RuleProse, bag: BagSection) -> Iterator[str]:
    yield f"Each round, you put this many tokens in the bag: {prose.amount(prose.link(bag.tokens))}."
    ends = constant(prose.link(bag.end_tokens))
    end = (
        "when an End of Round token comes out, even if you have not acted"
        if ends
        else "when the bag is empty"
    )
    yield f"Tokens are drawn one at a time, and each is a turn for its owner. The round ends {end}."
    if constant(pooled := prose.link(bag.pooled)) != 0:
        whose = "Your" if constant(pooled) else f"If {prose.condition(pooled)}, your"
        yield f"{whose} side shares its tokens, and picks who uses each."


def _picking(prose: RuleProse, picking: PickingSection, scored: bool) -> Iterator[str]:
    yield _PICKING[picking.by]
    if picking.by == "last actor":
        may = "may" if prose.holds(picking.may_pick_self) else "may not"
        yield f"Whoever ends a round {may} pick themselves to begin the next."
    elif not scored:
        each = picking.by == "side" or prose.holds(picking.same_side_opens)
        yield f"The side called {picking.first_side} opens {'every round' if each else 'the fight'}."


def _steps(prose: RuleProse) -> Iterator[str]:
    said: list[str] = []
    for name, step in prose.rule.file.steps.items():
        tests = [f"you declared {' or '.join(step.actions)}"] * bool(step.actions)
        tests += [prose.condition(who)] if constant(who := prose.link(step.who)) is None else []
        remarks = [f"if {' and '.join(tests)}"] * bool(tests) + ["which you may let go by"] * step.optional
        lead = "" if not said else ", then " if step.with_previous else "; after everyone's, "
        said.append(lead + name + (f" ({', '.join(remarks)})" if remarks else ""))
    if said:
        yield f"A round has steps, and you act in the first that fits you: {''.join(said)}."


def _surprise(prose: RuleProse) -> Iterator[str]:
    said = "If you are surprised, the others get a surprise round without you."
    for name, acts in prose.rule.surprise.items():
        if constant(acts.tree) != 0:
            about = prose.rule.file.surprise[name].about.rstrip(".")
            kind = f" ({about})" if about else ""
            when = "" if constant(acts.tree) else f" if {prose.condition(acts.tree)}"
            said += f" {stat_label(name)}{kind}: you act in it all the same{when}."
    yield said
