"""On the count: when a plan's action lands and the next turn comes. Nothing here changes the fight."""

from dataclasses import replace

from whosup.fight import rolls
from whosup.fight.board import Board, Env
from whosup.fight.state import Plan, Slot
from whosup.formula.explain import explain
from whosup.formula.link import Formula
from whosup.formula.tree import number
from whosup.rules.rule import Action, Rule, Timing


def action_of(rule: Rule, plan: Plan) -> Action | None:
    if plan.action is None:
        return None
    action = rule.actions[plan.action] if plan.action else rule.count.idle
    if not plan.fixed:
        return action
    lasts, lands, wait = (
        Formula(key, number(plan.fixed[key])) if key in plan.fixed else getattr(action, key)
        for key in ("lasts", "lands", "wait")
    )
    return replace(action, lasts=lasts, lands=lands, wait=wait)


def needs(rule: Rule, plan: Plan) -> list[str]:
    """The rolls that a plan hangs on."""
    action = action_of(rule, plan)
    reads = action.reads if action else rule.count.first.reads
    return [name for name, roll in rule.rolls.items() if name in reads or roll.each == "fight"]


def timing(rule: Rule, plan: Plan, env: Env) -> Timing:
    """As counts on the clock."""
    if action := action_of(rule, plan):
        lands, end, following = action.timing(env)
        following = following if plan.action else max(1, following)
    else:
        lands, end, following = 0, 0, rule.count.first(env)
        following = following if plan.opening else max(0, following)
    return Timing(plan.since + lands, plan.since + end, plan.since + following + plan.late)


def possible(board: Board, slot: Slot, plan: Plan) -> list[Timing] | None:
    """Each way that a plan could turn out, given the rolls that the slot owes; None if too many."""
    falls = rolls.outcomes(board, slot, plan.stats)
    env = board.env(slot, plan.stats)
    return None if falls is None else [timing(board.rule, plan, env | fall) for fall in falls]


def working(board: Board, slot: Slot, plan: Plan, when: Timing) -> str:
    """The sums behind the next turn's count."""
    env, faces = board.env(slot, plan.stats), rolls.shown(slot)
    if (action := action_of(board.rule, plan)) is None:
        sums = [f"waits {explain(board.rule.count.first.tree, env, faces)}"]
        sums += [f"from {plan.since}"] if plan.since else []
    else:
        env["lasts"] = when.end - plan.since
        sums = [f"{plan.label or 'pass'} on {plan.since}"]
        sums += [f"lasts {explain(action.lasts.tree, env, faces)}"] if env["lasts"] else []
        sums += [f"waits {explain(action.wait.tree, env, faces)}"] if action.wait(env) else []
    return "; ".join(sums + ([f"{plan.late} late"] if plan.late else []))
