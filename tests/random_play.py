"""Commands that a GM might type next, right or wrong, for any rule."""

from whosup.engine.tokenize import quote
from whosup.engine.viewer import GM
from whosup.rules.fields import COMMON_STATS
from whosup.views.offers import offers

WEIGHTS = {
    **dict.fromkeys(["damage", "add", "set", "heal", "hold", "resume", "react", "effect", "undo"], 2),
    **dict.fromkeys(["go", "roll", "bid", "declare"], 0.5),
    **dict.fromkeys(["remove", "pass", "land", "free", "move", "split", "rejoin", "redo", "reroll"], 1),
    **dict.fromkeys(["rename", "learn", "clear", "setting", "end", "seen"], 0.4),
    **dict.fromkeys(["pick", "swap", "deal", "draw", "event"], 1),
    **dict.fromkeys(["temp", "counter", "spend", "drop", "cancel", "dice"], 0.4),
}


def value(rng, field):
    if field.kind == "flag":
        return rng.choice(["yes", "no"])
    if field.options:
        return quote(rng.choice(list(field.options)))
    low, high = field.usual or (field.min or 0, 10)
    return rng.randint(low, high if field.max is None else min(high, field.max))


def own_stats(rng, rule, chance):
    own = [
        stat
        for name, stat in rule.stats.items()
        if name not in COMMON_STATS and not (stat.sets or stat.variable)
    ]
    chosen = [stat for stat in own if (stat.required and chance > 0.4) or rng.random() < chance]
    return " ".join(f"{stat.name}={value(rng, stat)}" for stat in chosen if not stat.track)


def add(rng, rule):
    extras = ["side=party"] * 4 + ["hidden=yes", "alias=Shape", "real=yes", "copies=2"]
    extras += ["copies=3 mob=yes"] * 2 + [""] * 2
    chosen = {extra.partition("=")[0]: extra for extra in rng.sample(extras, 2)}
    name = f"Fighter{rng.randrange(10**6)}x"
    return f"add {name} hp={rng.randint(1, 12)} {own_stats(rng, rule, 0.5)} {' '.join(chosen.values())}"


def opening(rng, rule):
    yield from (add(rng, rule) for _ in range(rng.randint(1, 5)))
    yield f"start {rng.choice(['', '', 'surprised=foes', 'surprised=all', 'surprised=party'])}"
    yield "start"


def likely(board):
    """Weights for what the fight is waiting for, so that most commands are accepted."""
    if board.now.phase in ("bids", "declare"):
        return {"bid" if board.now.phase == "bids" else "declare": 25, "go": 15, "act": 2}
    if (wait := board.clock.wait(board)) and wait.offers(board, GM):
        return {"offered": 20, "go": 2}
    if board.now.stop:
        return {"land": 10}
    return (
        {"act": 25, "offered": 2} if board.now.up else {"roll": 15, "go": 3, "heal": 6, "resume": 6, "act": 2}
    )


def command(rng, board):
    rule = board.rule
    names = [board.name(id) for id in (*board.slots, *board.combatants)] or ["Nobody"]
    who, other = quote(rng.choice(names)), quote(rng.choice(names))
    holders = [quote(board.name(slot.id)) for slot in board.slots.values() if slot.held] or [who]
    action, small = rng.choice(list(rule.actions)), rng.randint(0, 6)
    setting = rng.choice([field for field in rule.settings.values() if field.kind != "formula"])
    weights = WEIGHTS | likely(board)
    [verb] = rng.choices(list(weights), list(weights.values()))
    if verb == "offered":
        return rng.choice([button.line for offer in offers(board, GM) for button in offer.buttons] or ["act"])
    strays = [quote(member.name) for member in board.combatants.values() if member.split_from] or [who]
    track = rng.choice(["hp", *(name for name, stat in rule.stats.items() if stat.track)])
    common = ["", "", "", "hp=9", "hidden=yes", "hidden=no", "real=no", "real=yes", "side=party", "lot=1"]
    lasting = [f"for {small} counts", "for 1 round", f"until start of {other}", f"until end of {other}"]
    lasting += [f"for {small} turns", "until end of round"]
    numbers = [n for n, stat in rule.sheet.items() if stat.kind == "number" and not stat.track and n != "hp"]
    powers = ["", f"hurts={small}", f"by={other}", f"{rng.choice(numbers)}{rng.choice('+-')}={small}"]
    endings = {
        "act": ["", "", action, f"{action} {own_stats(rng, rule, 0.2)}"] * 3 + ["Trick"],
        "add": [add(rng, rule).removeprefix("add ")],
        "set": [f"{who} {own_stats(rng, rule, 0.3)} {rng.choice(common)}"],
        "setting": [f"{setting.name}={value(rng, setting)}"],
        "roll": ["", "", who, f"{who} {small}", f"{who} {small} {small + 1}"],
        "reroll": [who, f"{who} {small}"],
        "resume": holders,
        "rejoin": [*strays, f"{who} {other}"],
        "declare": [f"{who} {action} {own_stats(rng, rule, 0.2)}"],
        "react": [f"{who} {name}" for name in rule.reactions] or [f"{who} dodge"],
        "effect": [f"{who} Dazed {rng.choice(lasting)} {power}" for power in powers],
        "event": [f"Lair at {board.now.time + 3 * small} repeat=yes", "Lair in 1 round", f"Lair at {small}"],
        "cancel": ["Lair"],
        "counter": [f"{who} Ki {small} refill={when}" for when in ("turn", "round")],
        "spend": [f"{who} Ki"],
        "temp": [f"{who} {small}"],
        "dice": [f"d20 by={who} show=yes"],
        "move": [f"{who} to {board.now.time + 3 * small}", f"{who} before {other}", f"{who} after {other}"],
        "swap": [f"{who} {other}"],
        "deal": [who, f"{who} {small}", f"{who} {small}H AS", f"{who} red-joker"],
        "draw": [who, f"{who} foes end", "party", "end"],
        "rename": [f"{who} Fighter{rng.randrange(10**6)}x"],
        "learn": [f"{who} Trick {action}"],
        **{name: [f"{who} {small}", f"{who} {small} track={track}"] for name in ("damage", "heal")},
        "bid": [f"{who} {small}", f"{who} {small}", "party 1"],
        **{name: [who] for name in ("remove", "free", "split", "clear", "pick", "drop")},
    }
    return f"{verb} {rng.choice(endings.get(verb, ['']))}"
