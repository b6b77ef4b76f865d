"""Who duels, under what rule, and every way that their dice can fall before the first bid."""

from collections.abc import Iterator
from dataclasses import dataclass

from whosup.engine.board import Env
from whosup.engine.clocks.rounds.queries import RoundQueries
from whosup.errors import Refused
from whosup.formula.chances import Budget, Weights, distribution, summed
from whosup.formula.link import Vocabulary
from whosup.lab.odds.clocks import outcomes_of
from whosup.lab.odds.outcomes import beyond_hp_and_dice, combine, order_reads
from whosup.lab.scene.lineup import Lineup
from whosup.lab.simulate.fighters import Fighter
from whosup.rules.rule import Rule


def unsolvable(why: str) -> Refused:
    return Refused(f"this duel cannot be solved exactly, because {why}; whosup simulate can play it out")


@dataclass(frozen=True, eq=False)
class Build:
    """A duellist whose rolled stats are settled. HP is left open, since one solution serves every HP."""

    fighter: Fighter
    chance: float
    env: Env
    rolled: dict[str, int]
    healths: dict[int, float]
    """Each HP that they can start with, and its chance."""
    rolls: list[tuple[dict[str, int], float]]


def _chances(weights: Weights[int]) -> dict[int, float]:
    total = sum(weights.values())
    return {outcome: ways / total for outcome, ways in weights.items()}


def _check(rule: Rule) -> None:
    if not isinstance(rule.clock, RoundQueries):
        raise unsolvable(f"{rule.name} runs on a count, with no rounds to bid in")
    if any(roll.each != "fight" for roll in rule.rolls.values()):
        raise unsolvable(f"{rule.name} rolls initiative anew each round")
    if rule.clock.declare != "no":
        raise unsolvable(f"{rule.name} has actions declared in advance")
    if rule.clock.deck or rule.clock.order.key or rule.clock.earning.steps.all or rule.simultaneous:
        raise unsolvable(f"{rule.name} has cards, tokens, picks, steps or simultaneous turns")
    if reason := beyond_hp_and_dice(rule):
        raise unsolvable(f"under {rule.name}, {reason}")
    if "hp" in order_reads(rule):
        raise unsolvable(f"wounds change the order of turns under {rule.name}")


def _reads(rule: Rule, own: Fighter, foe: Fighter) -> set[str]:
    """The stats of one duellist that bear on the fight."""
    bids = rule.bids.formulas if rule.bids else []
    reads = {
        name for formula in (*bids, rule.down, rule.surprise_attack) if formula for name in formula.reads
    }
    reads |= {name for attack in own.attacks for name in attack.reads}
    aimed = (name for attack in foe.attacks for name in attack.reads if "." in name)
    return reads | order_reads(rule) | {name.removeprefix("target.") for name in aimed}


def _builds(fighter: Fighter, reads: set[str], budget: Budget) -> Iterator[Build]:
    rule, entrant = fighter.falls.rule, fighter.entrant
    healths = fighter.healths()
    dice = {
        name: distribution(Vocabulary().link(text), {}, budget)
        for name, text in entrant.members[0].rolled_from.items()
        if name in reads and name != "hp"
    }
    if apart := len(healths) > 1 and "max_hp" in reads:
        dice["max_hp"] = summed((most, ways) for (_, most), ways in healths)
    fixed = dict(zip(rule.rolls, entrant.rolls, strict=False))
    mixes = list(combine(dice, budget))
    total = sum(ways for _, ways in mixes)
    for rolled, ways in mixes:
        env = rule.env(entrant.stats | rolled)
        falls = list(fighter.falls.rolled(env | fixed, "fight"))
        every = sum(weight for _, weight in falls)
        rolls = [({name: int(fall[name]) for name in rule.rolls}, weight / every) for fall, weight in falls]
        starts = summed((hp, n) for (hp, most), n in healths if not apart or most == rolled["max_hp"])
        yield Build(fighter, ways / total, env, rolled, _chances(starts), rolls)


def duellists(lineup: Lineup, budget: Budget) -> tuple[list[Build], list[Build]]:
    if (standing := sum(len(entrant.members) for entrant in lineup.entrants)) != 2:
        more = "; whosup simulate plays larger fights" if standing > 2 else ""
        raise Refused(f"a duel needs two combatants, not {standing}{more}")
    if len(lineup.entrants) != 2:
        raise Refused("a duel needs two combatants, not one mob; leave out mob=yes")
    _check(lineup.rule)
    one, other = (Fighter(outcomes_of(lineup.rule, entrant, budget)) for entrant in lineup.entrants)
    if not any(attack.deals for attack in (*one.attacks, *other.attacks)):
        raise Refused("nobody can hurt anyone; give them attacks, such as hit=50% deals=1d6")
    return (
        list(_builds(one, _reads(lineup.rule, one, other), budget)),
        list(_builds(other, _reads(lineup.rule, other, one), budget)),
    )


def lots(lineup: Lineup) -> list[int]:
    """The sides that may win a tie that the rule leaves, each as likely."""
    one, other = (entrant.lot for entrant in lineup.entrants)
    if lineup.rule.chosen["ties"] != "lot":
        return [0]
    if one is None and other is None:
        return [0, 1]
    # As in the tracker, a lot that is given comes before one that is drawn.
    return [int(one is None or (other is not None and other < one))]
