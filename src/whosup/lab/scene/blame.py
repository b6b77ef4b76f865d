"""Finding whose stats made a formula fail, as when it divides by a stat that is 0."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from whosup.engine.state import Combatant
from whosup.errors import Refused
from whosup.formula.dice import pool
from whosup.formula.link import FormulaFault
from whosup.rules.rule import Rule


def culprit(fault: FormulaFault, rule: Rule, combatants: Sequence[Combatant]) -> Combatant | None:
    """Return the first whom the formula fails for. If it fails for all of several, the rule is to blame."""
    failing = [who for who in combatants if _fails(fault, rule, who)]
    everyone = len(failing) == len(combatants) and (failing[1:] or not fault.formula.reads)
    return None if everyone or not failing else failing[0]


def _fails(fault: FormulaFault, rule: Rule, who: Combatant) -> bool:
    if fault.env is None:
        return False
    try:
        pool(fault.formula.tree, {**fault.env, **rule.env(who.given)})
    except Refused:
        return True
    return False


@contextmanager
def naming_culprit(rule: Rule, combatants: Iterable[Combatant]) -> Iterator[None]:
    try:
        yield
    except FormulaFault as fault:
        if who := culprit(fault, rule, list(combatants)):
            raise Refused(f"for {who.name}, {fault.cause}") from None
        raise
