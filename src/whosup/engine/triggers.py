"""Running a rule's triggers. They hear of each happening in turn, once the command that caused it is done."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from whosup.engine import health, mobs, turns, upkeep
from whosup.engine.board import Env
from whosup.engine.draft import Draft, Happening
from whosup.engine.state import MEMORY, Combatant, Slot
from whosup.engine.supplied import fight_variables, supplied
from whosup.errors import Refused
from whosup.formula import dice
from whosup.formula.link import OTHER, Formula
from whosup.formula.tree import BIGGEST, SUPPLIED, has_dice
from whosup.rules.fields import Value, written
from whosup.rules.rule import Trigger
from whosup.rules.triggers import OF_A_ROUND

CHAIN_LIMIT = 20
"""How many triggers may set each other off in a row."""
RUN_LIMIT = 20_000
"""How often triggers may run in one command."""
_REMINDERS_OF_BLOWS = 12
"""How many unseen reminders of damage or healing one trigger keeps for one combatant."""


def run(draft: Draft) -> None:
    """Run every trigger that is due, and bring the order up to date."""
    upkeep.catch_up(draft)
    turns.refresh(draft)
    while draft.happenings:
        happening = draft.happenings.popleft()
        if happening.when == "turn starts":
            upkeep.turn_starts(draft, happening.to)
        for trigger in draft.rule.triggers.get(happening.when, ()):
            _hear(draft, trigger, happening)
        upkeep.catch_up(draft)
        if not draft.happenings:
            turns.refresh(draft)
    draft.causes = ()


def _hear(draft: Draft, trigger: Trigger, happening: Happening) -> None:
    section, action = trigger.section, happening.action
    if (section.actions and action and action.action not in section.actions) or (
        happening.amount and happening.track != (section.track or "hp")
    ):
        return
    draft.causes = (*happening.causes, trigger.name)
    firings = []
    for who in _subjects(draft, trigger, happening):
        _count_run(draft)
        firing = _Firing(draft, trigger, happening, who, happening.other)
        if firing.number(trigger.only_if) and _is_first_time(draft, trigger, who):
            firings += firing.affected()
    if firings and len(draft.causes) > CHAIN_LIMIT:
        names = " and ".join(dict.fromkeys(draft.causes))
        raise Refused(
            f"the rule's triggers ({names}) set each other off without end; "
            f"the limit is {CHAIN_LIMIT} in a row"
        )
    for firing in firings:
        _count_run(draft)
        firing.change_numbers()
    for firing in _one_for_each_slot(draft, firings):
        firing.tell()
        firing.move()


def _count_run(draft: Draft) -> None:
    draft.trigger_runs += 1
    if draft.trigger_runs > RUN_LIMIT:
        raise Refused(
            f"the rule's triggers ran more than {RUN_LIMIT:,} times in one command, which is the limit"
        )


def _subjects(draft: Draft, trigger: Trigger, happening: Happening) -> Sequence[int | None]:
    if happening.when not in OF_A_ROUND:
        return [id for id in happening.to if id in draft.combatants]
    return [who.id for who in draft.combatants.values() if not who.down] if trigger.personal else [None]


def _is_first_time(draft: Draft, trigger: Trigger, who: int | None) -> bool:
    """True unless the trigger runs only once and has done so. Notes that it now has."""
    if (once := trigger.section.once) is None:
        return True
    owner: Value = None if once == "in the fight" else who
    if who and once == "for each side":
        owner = draft.stat(draft.combatants[who], "side")
    key = f"{trigger.name}|{owner}"
    if key in (fired := draft.read(MEMORY).fired):
        return False
    draft.edit(MEMORY).fired = fired | {key: True}
    return True


def _one_for_each_slot(draft: Draft, firings: list["_Firing"]) -> Iterator["_Firing"]:
    """A mob is told and moved as one, if all of it is affected."""
    each = {firing.who: firing for firing in firings}
    for id, firing in each.items():
        slot = draft.slots[draft.slot_of(id)] if id else None
        standing = [member.id for member in draft.standing(slot)] if slot else []
        if slot is None or id not in standing or not each.keys() >= set(standing):
            yield firing
        elif id == standing[0]:
            yield replace(firing, whole_slot=slot.id)


@dataclass(frozen=True)
class _Firing:
    """A trigger at work on one combatant or, without one, on the fight."""

    draft: Draft
    trigger: Trigger
    happening: Happening
    who: int | None
    other: int | None
    whole_slot: int | None = None

    @property
    def _combatant(self) -> Combatant | None:
        return self.draft.combatants.get(self.who or 0)

    def affected(self) -> list["_Firing"]:
        draft, affects, subject = self.draft, self.trigger.section.affects, self._combatant
        if affects == "them" or subject is None:
            return [self]
        ids = [self.other] if self.other in draft.combatants else []
        if affects != "the other":
            side, own = draft.stat(subject, "side"), affects == "their side"
            ids = [
                c.id
                for c in draft.combatants.values()
                if not c.down and (draft.stat(c, "side") == side) == own
            ]
        return [replace(self, who=id, other=self.who) for id in ids]

    def _env(self, formula: Formula) -> Env:
        draft, happening, who, action = self.draft, self.happening, self._combatant, self.happening.action
        env = draft.full_env(who, action.stats if action else None) if who else supplied(draft, None)
        moment: Env = {
            "amount": happening.amount,
            "before": happening.before,
            "excess": happening.excess,
            "card": happening.card,
            "action": action.action if action else "",
        }
        if who and "sustaining" in formula.supplied:
            moment["sustaining"] = sum(effect.by in (who.id, who.slot) for effect in draft.effects.values())
        if other := draft.combatants.get(self.other or 0):
            theirs = draft.full_env(other) | {"state": other.state or "none"}
            for name in (word.removeprefix(OTHER) for word in formula.supplied if word.startswith(OTHER)):
                worked_out = draft.rule.worked_out.get(name)
                moment[OTHER + name] = worked_out(theirs) if worked_out else theirs.get(name, 0)
        return {SUPPLIED + name: value for name, value in moment.items()} | env

    def number(self, formula: Formula) -> int:
        env, who = self._env(formula), self._combatant
        if has_dice(formula.tree):
            die = self.draft.die(who.name if who else "", formula.key)
            formula = replace(formula, tree=dice.throw(formula.tree, env, die))
        return max(-BIGGEST, min(BIGGEST, formula(env)))

    def change_numbers(self) -> None:
        draft, trigger, who, why = self.draft, self.trigger, self._combatant, self.trigger.name
        # All are worked out before any is set, so that their order in the file does not matter.
        for name, number in {name: self.number(formula) for name, formula in trigger.sets.items()}.items():
            if variable := draft.rule.fight_variables.get(name):
                set_fight_variable(draft, name, variable.nearest(number), why)
            elif who:
                self._set_stat(draft.combatants[who.id], name, number)
        other = draft.combatants.get(self.other or 0)
        for formula, change in ((trigger.damage, health.damage), (trigger.heal, health.heal)):
            if who and formula and (amount := self.number(formula)) > 0:
                change(draft, [draft.combatants[who.id]], draft.rule.stats["hp"], amount, why, other)

    def _set_stat(self, who: Combatant, name: str, number: int) -> None:
        draft, stat = self.draft, self.draft.rule.stats[name]
        value, variable = stat.from_formula(stat.nearest(number)), draft.rule.file.variables.get(name)
        if value != draft.worked_out(who, name) and (variable is None or variable.show):
            draft.say(
                who.id,
                f"'s {name.replace('_', ' ')} is now {written(value)}",
                detail=self.trigger.name,
                to="party",
            )
        health.set_as_played(draft, who, name, stat.nearest(number))

    def tell(self) -> None:
        draft, trigger, about = self.draft, self.trigger, self.whole_slot or self.who
        lead: tuple[int | str, ...] = (about, ": ") if about else ()
        if trigger.say:
            draft.say(*lead, self._worded(trigger.say), notice=True)
        if trigger.remind:
            # Each blow calls for a roll of its own, while a reminder of every turn only repeats itself.
            most = _REMINDERS_OF_BLOWS if self.happening.amount else 1
            upkeep.remind(draft, trigger.name, about, self._worded(trigger.remind), most)

    def _worded(self, pieces: tuple[str | Formula, ...]) -> str:
        return "".join(piece if isinstance(piece, str) else str(self.number(piece)) for piece in pieces)

    def move(self) -> None:
        draft, trigger, who = self.draft, self.trigger, self._combatant
        if who is None or who.down or not (trigger.later or trigger.section.move):
            return
        if trigger.later and (by := self.number(trigger.later)):
            slot = self._own_slot(who)
            draft.clock.shift(draft, slot, by, trigger.name)
            draft.say(slot.id, f" goes {abs(by)} {'later' if by > 0 else 'sooner'}", detail=trigger.name)
        in_play = (turn for turn in (draft.now.up, *reversed(draft.now.paused)) if turn)
        if trigger.section.move and (turn := next((t for t in in_play if t.slot != who.slot), None)):
            slot, how = self._own_slot(who), trigger.section.move.split()[0]
            turns.refresh(draft)
            if draft.clock.move_beside(draft, draft.slots[slot.id], turn, how == "before"):
                draft.say(slot.id, f" moves to just {how} ", turn.slot, detail=trigger.name, notice=True)

    def _own_slot(self, who: Combatant) -> Slot:
        draft = self.draft
        return draft.slots[self.whole_slot] if self.whole_slot else mobs.split(draft, who, self.trigger.name)


def set_fight_variable(draft: Draft, name: str, value: int, why: str = "") -> None:
    if value != fight_variables(draft)[name]:
        draft.edit(MEMORY).variables = draft.read(MEMORY).variables | {name: value}
        if draft.rule.file.variables[name].show:
            draft.say(f"{name.replace('_', ' ').capitalize()} is now {value}", detail=why)
