"""Finding triggers that can set themselves off, directly or through others."""

from collections.abc import Iterator

from whosup.formula.prose import constant
from whosup.rules.rule import Rule, Trigger


def loops(rule: Rule) -> Iterator[str]:
    """One that runs only once cannot keep a loop going."""
    repeating = [t for triggers in rule.triggers.values() for t in triggers if not t.section.once]
    sets_off = {t.name: [other.name for other in repeating if _sets_off(rule, t, other)] for t in repeating}
    told: set[str] = set()
    for name in sets_off:
        if name not in told and (loop := _way_back(sets_off, name)):
            told.update(loop)
            through = f", by way of {' and '.join(loop[1:])}" if loop[1:] else ""
            yield (
                f"The trigger {name} can set itself off{through}. "
                "Unless only_if or once stops that, the command that began it is refused."
            )


def _sets_off(rule: Rule, cause: Trigger, effect: Trigger) -> bool:
    changed = {*cause.sets, *["hp"] * bool(cause.damage or cause.heal)}
    if effect.section.when == "changes state":
        # Setting the same numbers a second time changes nothing.
        settles = cause is effect and not (cause.damage or cause.heal) and _sets_constants(cause)
        return not settles and any(state.when.reads & changed for state in rule.states.values())
    events = ["takes damage", "deals damage", "goes down", "drops someone"] * bool(cause.damage)
    events += ["is healed", "heals"] * bool(cause.heal)
    # Someone who is down cannot go down again, so damage to themselves ends there.
    is_same_fall = cause is effect and effect.section.when == "goes down" and cause.section.affects == "them"
    return effect.section.when in events and (effect.section.track or "hp") == "hp" and not is_same_fall


def _sets_constants(trigger: Trigger) -> bool:
    return all(constant(formula.tree) is not None for formula in trigger.sets.values())


def _way_back(sets_off: dict[str, list[str]], start: str) -> list[str]:
    """The shortest chain of triggers that leads from `start` to itself, or an empty list."""
    chains, reached = [[start]], {start}
    for chain in chains:
        if start in (following := sets_off[chain[-1]]):
            return chain
        chains += [[*chain, name] for name in following if name not in reached]
        reached.update(following)
    return []
