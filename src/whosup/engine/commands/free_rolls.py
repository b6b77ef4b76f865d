"""Rolls that go into the log and move nobody: any dice, and a named attack's."""

from dataclasses import dataclass

from whosup.engine.draft import Draft
from whosup.engine.names import Names
from whosup.engine.records import Records
from whosup.engine.state import Combatant
from whosup.engine.tokenize import Command
from whosup.engine.verbs import ForPlayers, verb
from whosup.errors import Refused, concerning, quoted, unknown
from whosup.formula import dice
from whosup.formula.explain import Wording, explain, notation, signed, verdict
from whosup.formula.link import Vocabulary
from whosup.formula.tree import Compare, Dice, Env, Node, Thrown, added_terms, has_dice, number, reads
from whosup.rules.fields import advising_dice, flag
from whosup.text import word_key

_FORMULA_LIMIT = 200
_TARGET = "target."


@dataclass
class RolledAttack:
    """The latest attack that was rolled, from which the GM's screen offers its damage."""

    by: int = 0
    title: str = ""
    hit: str = ""
    hit_dice: str = ""
    damage: int | None = None
    damage_dice: str = ""
    natural: int | None = None
    """What the d20 showed, if the roll to hit had one."""
    critical_dice: str = ""
    """The dice of the damage, which a critical hit rolls a second time."""


ATTACK = Records("attack", RolledAttack)


def _throw(draft: Draft, node: Node, env: Env, owner: str) -> Node:
    # No stat can have this name, so these rolls have a stream of dice to themselves.
    return dice.throw(node, env, draft.die(owner, "free roll"))


def _in_words(draft: Draft, thrown: Node, env: Env) -> tuple[str, str]:
    """A roll's result, and the sum behind it."""
    if isinstance(thrown, Compare):
        return "yes" if thrown.value(env) else "no", verdict(thrown, env, Wording(draft.rule.labels))
    return signed(thrown.value(env)), explain(thrown, env, Wording(draft.rule.labels))


@verb(
    "dice FORMULA [by=NAME] [note=TEXT] [show=yes]",
    (1, None),
    ("by", "note", "show"),
    players=ForPlayers((1, 20), ("note",), name_as="by", adds={"show": "yes"}),
)
def roll_any(draft: Draft, command: Command) -> None:
    """Roll any dice. The players see the roll only if you show it."""
    text, name, note = " ".join(command.words), command.take("by"), command.take("note")
    if len(text) > _FORMULA_LIMIT:
        raise Refused(f"that is over the limit of {_FORMULA_LIMIT} characters for a roll")
    who, shown = None if name is None else Names(draft).one(name), flag(command.take("show") or "no", "show")
    with concerning("dice"), advising_dice(text):
        node = draft.rule.attack_formula("dice", text).tree if who else _plain_dice(draft, text)
        if not has_dice(node):
            raise Refused(f"{quoted(text)} has no dice in it; write them like 2d6+3 or d20")
    if any(read.startswith(_TARGET) for read in reads(node)):
        raise Refused("this roll has no target, so it cannot read a target's stats")
    env = draft.env_of(who.members[0]) if who else {}
    result, working = _in_words(draft, _throw(draft, node, env, draft.name(who.id) if who else ""), env)
    said = f" rolls {text}{f' for {note}' if note else ''}: {result}"
    # The sum can have a foe's stats in it, which stay the GM's even when the roll is shown.
    draft.say(who.id if who else "The GM", said, detail=working, to="all" if shown else "gm")


def _plain_dice(draft: Draft, text: str) -> Node:
    return Vocabulary(dice=draft.rule.names.dice).link(text)


@verb("attack NAME [TITLE]", (1, None))
def attack(draft: Draft, command: Command) -> None:
    """Roll someone's attack and its damage. Nobody is hurt until you enter the damage."""
    who, rest = Names(draft).leading(command.words)
    member, title = who.members[0] if who.is_member else draft.lead(who.slot), " ".join(rest)
    named = next((own for own in member.learned if word_key(own.name) == word_key(title)), None)
    if title and named is None:
        raise unknown("named attack", title, (own.name for own in member.learned))
    extra = named.stats if named else {}
    # A spell that has no dice of its own is not rolled with those of their sword.
    stats = extra if named else draft.stats(member)
    if not (stats.get("hit") or stats.get("deals")):
        raise Refused(
            f"{named.name if named else draft.name(who.id)} has no roll to hit and no damage to roll"
        )
    env, rolled = draft.env_of(member, extra), RolledAttack(who.id, named.name if named else "an attack")
    if stats.get("hit"):
        rolled.hit, rolled.hit_dice, rolled.natural = _to_hit(draft, member, str(stats["hit"]), env)
    if stats.get("deals"):
        node = draft.rule.attack_formula("deals", str(stats["deals"])).tree
        if _needs_a_target(node):
            rolled.damage_dice = f"{stats['deals']} depends on the target"
        else:
            thrown = _throw(draft, node, env, member.name)
            rolled.damage, rolled.damage_dice = (
                max(0, thrown.value(env)),
                explain(thrown, env, Wording(draft.rule.labels)),
            )
            pools = (dice.pool(term, env) for term in added_terms(node) if isinstance(term, Dice))
            rolled.critical_dice = " + ".join(map(notation, pools))
    draft.put(ATTACK, 0, rolled)
    results = ", ".join(
        filter(None, (rolled.hit, "" if rolled.damage is None else f"{rolled.damage} damage"))
    )
    detail = "; ".join(filter(None, (rolled.hit_dice, rolled.damage_dice)))
    draft.say(who.id, f" rolls {rolled.title}: {results}", detail=detail, to="gm")


def _needs_a_target(node: Node) -> bool:
    return any(name.startswith(_TARGET) for name in reads(node))


def _to_hit(draft: Draft, member: Combatant, text: str, env: Env) -> tuple[str, str, int | None]:
    """With no target yet, only the attacker's side of a test such as d20 + 4 >= target.ac is rolled."""
    node = draft.rule.attack_formula("hit", text).tree
    if not _needs_a_target(node):
        thrown = _throw(draft, node, env, member.name)
        return "a hit" if thrown.value(env) else "a miss", _in_words(draft, thrown, env)[1], None
    own = [part for part in node.parts if not _needs_a_target(part)] if isinstance(node, Compare) else []
    if not (own and has_dice(own[0])):
        return f"{text} depends on the target", "", None
    thrown = _throw(draft, own[0], env, member.name)
    (total, working), natural = _in_words(draft, thrown, env), _natural(own[0], thrown)
    return f"{total} to hit" + f" (natural {natural})" * (natural in (1, 20)), working, natural


def _natural(roll: Node, thrown: Node) -> int | None:
    """The face of the d20 that counts: with advantage, the one that is kept."""
    for pool, fallen in zip(added_terms(roll), added_terms(thrown), strict=False):
        is_d20 = isinstance(pool, Dice) and pool.parts[1] == number(20)
        if is_d20 and isinstance(fallen, Thrown) and len(fallen.kept) == 1:
            return fallen.kept[0].value
    return None
