"""Damage, healing and other changes of stats in lanes, as `engine/health.py` has them."""

from whosup.formula.link import Formula, Vocabulary
from whosup.formula.tree import BIGGEST
from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.lanes.melee import NOBODY, Melee
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
from whosup.lab.simulate.machine.values import Lanes
from whosup.rules.model import When


def roll_hp(melee: Melee) -> None:
    """Give everyone the HP and the life state that they start a fight with."""
    program, fighters = melee.program, melee.cast.fighters
    texts = [fighter.entrant.members[0].rolled_from.get("hp") for fighter in fighters]
    formulas = {text: Formula("hp", Vocabulary().link(text)) for text in texts if text}
    stream = Stream("hp", 0, program.index)
    total = Viewpoint(melee, None).chosen([formulas.get(text or "") for text in texts], stream=stream)
    total, rolled = total.at_least(1).at_most(BIGGEST), program.table([bool(text) for text in texts])
    lost, fixed_most = map(program.table, zip(*(fighter.hp_terms for fighter in fighters), strict=True))
    hp = rolled.choose((total - lost).at_least(1), fixed_most - lost)
    most = (rolled & ~fixed_most).choose(total, fixed_most)
    for register, value in ((melee.stats["hp"], hp), (melee.start_hp, hp), (melee.stats["max_hp"], most)):
        register.set(value)
    state, down, fights = _life(Viewpoint(melee, None, known={"hp": hp, "max_hp": most}))
    melee.state.set(state)
    for who in program.each(~fights):
        melee.team.set(NOBODY, who)
        melee.standing.add(-1, melee.side.at(who))
    if any(fighter.entrant.surprised for fighter in fighters):
        program.require(~down, "someone can be down before the surprise is settled")


def _life(view: Viewpoint) -> tuple[Lanes, Lanes, Lanes]:
    """Their life state, whether they are down, and whether they can fight."""
    program, states = view.melee.program, list(view.melee.rule.states.values())
    state = program.of(0)
    for place, each in enumerate(states, 1):
        with program.where(~state):
            state = (~state & view.value(each.when).truth).choose(place, state)
    down = view.number("hp") <= 0
    with program.where(~state & ~down):
        down |= view.value(view.melee.rule.down).truth
    down = state.truth.choose(program.table([0, *(not each.turns for each in states)], state), down)
    return state, down, ~down & ~program.table([0, *(each.helpless for each in states)], state)


def set_stat(melee: Melee, who: Lanes, name: str, number: Lanes) -> None:
    store(melee, who, name, number)
    of_life = [melee.rule.down, *(state.when for state in melee.rule.states.values())]
    if name in ("hp", "max_hp") or any(name in formula.reads for formula in of_life):
        _update_life(Viewpoint(melee, who), melee.fights(who))


def store(melee: Melee, who: Lanes | None, name: str, number: Lanes) -> None:
    stat = melee.rule.stats[name]
    number = number.at_least(stat.nearest(number.low)).at_most(stat.nearest(number.high))
    melee.store(name, number.truth if stat.kind == "flag" else number, who)
    hp, most = melee.stats["hp"], melee.stats["max_hp"]
    if name == "max_hp":
        hp.set(hp[who].at_most(most[who]), who)
    elif name == "hp" and "max_hp" in melee.changing:
        most.set(most[who].at_least(hp[who]), who)


def update_lives(melee: Melee) -> None:
    """Follow up a change that was stored for everyone at once."""
    state, down, _ = _life(Viewpoint(melee, None))
    changed = ~state.equals(melee.state.now) | (down ^ melee.is_down(None))
    with melee.happenings.queueing():
        for who in melee.program.each(changed):
            _update_life(Viewpoint(melee, who), melee.fights(who))


def _update_life(view: Viewpoint, fought: Lanes) -> None:
    melee, program, who = view.melee, view.melee.program, view.who
    assert who is not None
    by, side = program.of(NOBODY) if view.other is None else view.other, melee.side.at(who)
    (state, down, fights), old_state = _life(view), melee.state[who]
    was_down = ~fought & ~melee.is_helpless(who)
    melee.state.set(state, who)
    melee.team.set(fights.choose(side, NOBODY), who)
    melee.standing.add(fights - fought, side)
    with program.where(~state.equals(old_state)):
        melee.happenings.add("changes state", who=who, other=by)
    with program.where(fought & ~fights):
        _tell_both(melee, ("goes down", "drops someone"), who, by)
    with program.where(down & ~was_down):
        melee.clock.fall(who)
    if (gets_up := was_down & ~down).possible:
        with program.when(gets_up):
            with program.where(~melee.lingers[who]):
                melee.clock.revive(who)
            melee.lingers.set(0, who)


def _tell_both(melee: Melee, events: tuple[When, When], who: Lanes, by: Lanes, **facts: Lanes) -> None:
    melee.happenings.add(events[0], who=who, other=by, **facts)
    with melee.program.where((by >= 0) & ~by.equals(who)):
        melee.happenings.add(events[1], who=by, other=who, **facts)


def _change_hp(melee: Melee, who: Lanes, by: Lanes, amount: Lanes, hurts: bool, fought: Lanes) -> None:
    hp, absorbed = melee.stats["hp"], melee.temp_hp[who].at_most(amount) * hurts
    melee.temp_hp.add(-absorbed, who)
    before, rest = hp[who], amount - absorbed
    if hurts:
        left = (before - rest).at_least(melee.rule.stats["hp"].nearest(-BIGGEST)).checked(hp.low, hp.high)
    else:
        left = (before + rest).at_most(melee.stats["max_hp"][who])
    with melee.program.where(amount > 0):
        excess = rest - (before - left if hurts else left - before)
        events: tuple[When, When] = ("takes damage", "deals damage") if hurts else ("is healed", "heals")
        _tell_both(melee, events, who, by, amount=amount, before=before, excess=excess)
    hp.set(left, who)
    _update_life(Viewpoint(melee, who, known={"hp": left}, other=by), fought)


def damage(melee: Melee, who: Lanes, by: Lanes, dealt: Lanes, is_attack: bool = False) -> None:
    """The target of an attack is known to be a foe who can fight, which saves asking."""
    program, harm = melee.program, dealt
    if formula := melee.rule.surprise_attack:
        unaware = (by >= 0) & melee.up.now.equals(by) & ~melee.aware[who] & (dealt > 0)
        if not is_attack:
            unaware &= ~melee.side.at(by).equals(melee.side.at(who)) & ~melee.is_down(who)
        with program.where(unaware):
            boosted = Viewpoint(melee, by, known={"damage": dealt}).value(formula).at_least(0)
        harm = unaware.choose(boosted, dealt)
    _change_hp(melee, who, by, harm, True, program.of(1) if is_attack else melee.fights(who))
    with program.where((harm > 0) & ~melee.is_down(who)):
        melee.tallies["spoiled"].add(melee.clock.spoil(who), who)


def heal(melee: Melee, who: Lanes, by: Lanes, healed: Lanes) -> None:
    _change_hp(melee, who, by, healed, False, melee.fights(who))
