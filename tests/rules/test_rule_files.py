"""Loading rule files: good ones however they are saved, and bad ones with a message."""

import ast
import random
import re
from pathlib import Path

import pytest

from whosup.engine.loading import load, with_settings
from whosup.errors import Refused
from whosup.rules import model
from whosup.rules.fields import COMMON_STATS
from whosup.rules.reading import builtin_names, builtin_text
from whosup.text import decode

SOURCE = Path(__file__).parents[2] / "src"
HEAD = 'format = 1\ntitle = "Mine"\n'
ROUNDS = '[rounds]\nscore = "1"\n'
COUNT = "[count]\nround = 10\n"


def builtin(name):
    return load(builtin_text(name), name)


def mine(body, clock=ROUNDS):
    return load(f"{HEAD}{body}\n{clock}", "mine", "mine.toml")


def refusal(text):
    with pytest.raises(Refused) as caught:
        load(text, "mine", "mine.toml")
    return str(caught.value)


def curled(text):
    return re.sub(r'"([^"\n]*)"', r"“\1”", text).replace("'", "’")


SAVED_AS = {
    "mark and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "utf-16-le": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "utf-16-be": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "cp1252": lambda text: f"# Zoë\n{text}".encode("cp1252"),
    "curly quotes": lambda text: curled(text).encode(),
    "curly quotes in cp1252": lambda text: curled(text).encode("cp1252"),
    "one curly quote": lambda text: text.replace('"\n', "”\n").encode(),
    "hard spaces": lambda text: text.replace(" = ", "\u00a0=\u00a0").encode(),
    "real minus signs": lambda text: text.replace(" = -", " = −").encode(),
}


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_a_rule_is_the_same_however_it_was_saved(saved_as):
    for name in builtin_names():
        # Windows' own encoding has no card suits, so nobody can save one in it.
        text = builtin_text(name).translate(str.maketrans("♠♥♦♣", "SHDC"))
        saved = decode(SAVED_AS[saved_as](text), name)
        assert load(saved, name).file == load(text, name).file


@pytest.mark.parametrize("about", ["He said “go”", "A 6” blade", "„Los“"])
@pytest.mark.parametrize("credit", ['"Me"', "“Me”"])
def test_curly_quotes_inside_straight_ones_are_kept(about, credit):
    assert mine(f'about = "{about}"\ncredit = {credit}').file.about == about


@pytest.mark.parametrize(
    ("old", "new", "key", "cause"),
    [
        ("title =", "titel =", "titel", 'did you mean "title"?'),
        ("[rounds]", "[round]", "round", 'belongs under [count]; did you mean "rounds"?'),
        ("[bids]", "[bid]", "bid", 'did you mean "bids"?'),
        ("default = 3", "defualt = 3", "settings.guile_bonus.defualt", 'did you mean "default"?'),
        ("default = 3", "default = 2.5", "settings.guile_bonus.default", "are whole"),
        ("default = 3", "default = [3]", "settings.guile_bonus.default", "a whole number up to"),
        ("default = 3", 'default = "three"', "settings.guile_bonus.default", "needs a whole number"),
        ("usual = [0, 6]", "usual = [6]", "settings.guile_bonus.usual", "two whole numbers"),
        ('default = "open"', 'default = "opne"', "settings.bids.default", 'did you mean "open"?'),
        ('formula = "damage"', 'formula = "damge"', "settings.surprise_damage.formula", '"damage"?'),
        ('each = "fight"', 'each = "fihgt"', "rolls.initiative.each", 'did you mean "fight"?'),
        ('dice = "d12"', 'dice = "d1200"', "rolls.initiative.dice", "limit of 1,000 sides"),
        ('dice = "d12"', 'dice = ""', "rolls.initiative.dice", "the formula is empty"),
        ('+ modifier"', '+ modifer"', "rounds.score", 'did you mean "modifier"?'),
        ('+ modifier"', '+ d6"', "rounds.score", "dice belong under [rolls]"),
        ('+ modifier"', '+ taken"', "rounds.score", "taken is not known at the moment"),
        ("live = true", "live = 3", "rounds.live", "true or false"),
        ("live = true", 'down = "no"', "rounds.down", "belongs at the top of the file"),
        ("acp - (if", "acpp - (if", "formulas.armour", 'did you mean "acp"?'),
        ('sets = "speed"', 'sets = "sped"', "stats.weapon.sets", 'did you mean "speed"?'),
        ("knife = 2", "knife = -2", "stats.weapon.options.knife", "speed is at least 0"),
        ("== 'sealed'", "== 'seeled'", "bids.sealed", 'did you mean "sealed"?'),
        ("bids == 'sealed'", "guile", "bids.sealed", "the same for everyone"),
        ('ties = ["modifier"]', 'ties = "modifier"', "ties", "[square brackets]"),
        ("format = 1", "format = 2", "format", "a later whosup"),
        ("[stats.guile]", "[stats.Guile]", "stats.Guile", "small letters"),
        ("[stats.guile]", "[stats.d6]", "stats.d6", "already has a meaning"),
        ("[stats.guile]", "[stats.price]", "stats.price", "already one of the settings"),
        ('dice = "d12"', "dice = d12", "this line cannot be read", 'go in "quotes"'),
        ('dice = "d12"', 'dice = "d12', "this line cannot be read", "never closed"),
        ("[stats.fighter]", "[stats.guile]", "this line cannot be read", "given twice"),
        ("[stats.guile]", "[stats.stärke]", "this line cannot be read", 'an accent needs "quotes"'),
    ],
)
@pytest.mark.parametrize("save", [str, lambda text: text.replace("\n", "\r\n")], ids=["LF", "CRLF"])
def test_a_mistake_gets_the_file_line_key_and_cause(old, new, key, cause, save):
    text = builtin_text("hp-bid")
    line = text[: text.index(old)].count("\n") + 1
    message = refusal(save(text.replace(old, new, 1)))
    assert message.startswith(f"mine.toml:{line}: {key}: ")
    assert cause in message


def test_a_mistake_is_found_past_curly_quotes():
    assert refusal(curled(f"{HEAD}{ROUNDS}order = low\n")).startswith("mine.toml:5: ")


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("", "needs one clock"),
        (ROUNDS + COUNT, "needs one clock"),
        ("[rounds]", "mine.toml:3: rounds.score: this key is needed"),
        ("[count]\nround = 0", "count.round: this must be at least 1"),
        ('[count]\nround = "1 / 0"', "divides by zero"),
        (COUNT + "[bag]", "only works in a rule with a [rounds] section"),
        (ROUNDS + "[actions.hit]\nlasts = 3", "only works in a rule with a [count] section"),
        (ROUNDS + "[actions.hit]\nadds = 3", "need declare"),
        (ROUNDS + "[actions.hit]\ncost = 3", "does nothing until rounds.number"),
        (ROUNDS + "[reactions.duck]\ncost = 3", "does nothing until rounds.number"),
        (ROUNDS + 'declare = "one"\n[actions.hit]\nadds = 3', "does nothing until rounds.score"),
        (ROUNDS + 'declare = "one"\n[actions.hit]\ndice = "d6"', "need a roll to join"),
        (ROUNDS + '[actions.hit]\n[actions.swing]\nalso = ["HIT"]', 'another one is called "HIT"'),
        ('default_action = "atack"\n' + ROUNDS, 'did you mean "attack"?'),
        (ROUNDS + '[rolls.luck]\ndice = "d6"\neach = "round"', "no formula uses this roll"),
        (ROUNDS + '[formulas]\na = "b"\nb = "oops"', "mine.toml:7: formulas.b: "),
        (ROUNDS + '[formulas]\na = "b"\nb = "a"', "worked out from itself"),
        (ROUNDS + "[stats.luck]", "give it a default"),
        (ROUNDS + "[stats.luck]\ndefault = 1\nmin = 3\nmax = 2", "is above its highest"),
        (ROUNDS + "[stats.luck]\ndefault = true\nmax = 2", "for numbers only"),
        (ROUNDS + "[stats.luck]\ndefault = true\ntrack = true", "only a number"),
        (ROUNDS + '[stats.grip]\noptions = ["a", "A"]', "options must differ"),
        (ROUNDS + '[stats.grip]\noptions = [""]', "not be empty"),
        (ROUNDS + '[stats.grip]\noptions = { a = "b" }', "words with whole numbers"),
        (ROUNDS + '[stats.grip]\noptions = { a = 1 }\nsets = "ac"\ndefault = "a"', "takes no default"),
        (ROUNDS + '[stats.grip]\noptions = { a = 1 }\nplus = "ac"', "plus needs sets"),
        (ROUNDS + '[stats.side]\noptions = ["us"]', "its options cannot change"),
        (ROUNDS + "[settings.step]", "needs a default"),
        (ROUNDS + '[settings.step]\nformula = "1"\nmin = 1', "cannot have min too"),
        (ROUNDS + '[settings.ties]\nformula = "1"', "cannot be a formula"),
        (ROUNDS + "[tables.t]", "at least one row"),
        (ROUNDS + "[tables.t]\nlow = 1", "should look like"),
        (ROUNDS + "[tables.t]\n5-1 = 1", "runs backwards"),
        (ROUNDS + "[tables.t]\n1-5 = 1\n5-9 = 2", "two rows hold 5"),
        (ROUNDS + "[tables.t]\n1-5 = 1\n7-9 = 2", "no row holds 6"),
        (ROUNDS + '[tables.t]\n"1+" = 1\n2 = 2', 'only the highest row can end in "+"'),
    ],
)
def test_a_rule_that_would_not_do_what_it_says_is_refused(body, cause):
    assert cause in refusal(HEAD + body)


@pytest.mark.parametrize("text", ["", "\ufeff\r\n", "# to do\n"])
def test_an_empty_file_says_where_to_start(text):
    assert refusal(text).startswith("mine.toml: the file is empty; whosup rules show")


DOUBLING = '[formulas]\nf0 = "1"\n' + "".join(f'f{n + 1} = "f{n} + f{n}"\n' for n in range(8))
TOO_MUCH = {
    "limit of 256 KiB": "# é\n" * 53_000,
    "mine.toml:3: the line is over the limit of 2,000 characters": "a." * 10_000 + "a = 1",
    "mine.toml:3: the key is over the limit of 8": "".join(f"k{n}{'.a' * 990} = 1\n" for n in range(120)),
    "the key is over the limit of 8 parts": "[k" + ' . "\\"" . \'é\'' * 100 + "]",
    "nested too deeply": "ties = " + "[\n" * 50_000,
    "its brackets are nested": "ties = " + "{a=" * 600,
    "stats: this is over the limit of 200": "".join(f"[stats.s{n}]\ndefault = 1\n" for n in range(201)),
    "ties: this is over the limit of 200": "ties = [" + "1,\n" * 201 + "]",
    "limit of 20,000 parts": DOUBLING + "".join(f'g{n} = "f8"\n' for n in range(190)),
    "limit of 1,000 characters": f'down = "{"1+" * 500}1"',
    "limit of 200 characters": f"[actions.{'a' * 201}]",
    "limit of 1,000,000,000": f"seconds = 0x{'f' * 700}",
}


@pytest.mark.parametrize("cause", TOO_MUCH)
def test_limits_are_named(cause):
    assert cause in refusal(f"{HEAD}{TOO_MUCH[cause]}\n{ROUNDS}")


def test_table_rows_as_people_write_them():
    rule = mine('[tables.t]\n"−5 to −1" = 1\n0 = 2\n"1–3" = 3\n" 4 + " = 4', '[rounds]\nscore = "t(ac)"')
    assert [rule.clock.scoring.formula({"ac": ac}) for ac in (-9, -1, 0, 3, 4, 99)] == [1, 1, 2, 3, 4, 4]


@pytest.mark.parametrize(
    ("options", "score"),
    [('["none", "mail"]', "5 * (armour == 'none')"), ("{ none = 5, mail = 1 }", "armour")],
)
def test_an_option_may_be_called_none(options, score):
    rule = mine(f'[stats.armour]\noptions = {options}\ndefault = "none"', f'[rounds]\nscore = "{score}"')
    assert rule.clock.scoring.formula(rule.env({})) == 5


def test_settings_change_a_copy_of_the_rule():
    rule = builtin("sr-roundless")
    changed = with_settings(rule, rule.read_settings({"BASE": "40", "Min-Wait": "2", "wounds": "No"}))
    env = rule.env({"reaction": 7, "hp": 9, "max_hp": 10}) | {"initiative": 8}
    assert (rule.clock.first(env), changed.clock.first(env)) == (22, 25)


def test_yes_and_1_are_not_the_same_setting():
    rule = builtin("sr2")
    assert with_settings(rule, {"step": 1, "wounds": True}).chosen["step"] == 1
    with pytest.raises(Refused, match="step needs a whole number"):
        with_settings(rule, {"step": True, "wounds": True})
    with pytest.raises(Refused, match="wounds is yes or no"):
        with_settings(rule, {"step": 1, "wounds": 1})


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"prise": 2}, 'did you mean "price"'),
        ({"price": 0}, "price is at least 1"),
        ({"price": None}, "price needs a whole number"),
        ({"surprise_damage": "damage + d6"}, "dice belong under"),
        ({"surprise_damage": "surprise_damage"}, "worked out from itself"),
    ],
)
def test_a_bad_setting_is_refused(settings, cause):
    with pytest.raises(Refused, match=cause):
        with_settings(builtin("hp-bid"), settings)


SECTIONS = [
    kind for kind in vars(model).values() if isinstance(kind, type) and issubclass(kind, model.Section)
]
KEYS = sorted({key for section in SECTIONS for key in section.model_fields})
VALUES = [
    *("0", "-1", "1.5", "nan", "true", "1979-05-27", "9" * 30),
    *("[]", "[1, 2]", '["a"]', "[[]]", "{}", "{ a = 1 }"),
    *('""', '"none"', '"yes"', '"1/0"', '"d6"', '"hp"', '"score"', '"side"', '"\\u0000"', '"\ud800"'),
]


def mutated(text, generator):
    rows = [row for row in text.splitlines() if row and row[0] != "#"]
    for _ in range(generator.randint(1, 2)):
        place = generator.randrange(len(rows))
        row, cut = rows[place], generator.randrange(len(rows[place]) + 1)
        rows[place] = generator.choice(
            [
                "",
                generator.choice(rows),
                f"{row.partition('=')[0]}= {generator.choice(VALUES)}",
                f"{row}\n{generator.choice(KEYS)} = {generator.choice(VALUES)}",
                f"[{generator.choice(KEYS)}.{generator.choice([*KEYS, *COMMON_STATS])}]",
                row[:cut] + generator.choice(["", *"[]\"'.=(“\\\0é\ud800"]) + row[cut + 1 :],
            ]
        )
    return "\n".join(rows)


@pytest.mark.parametrize("name", builtin_names())
def test_a_mangled_rule_loads_or_is_refused_by_name(name):
    generator, sources = random.Random(name), []
    for _ in range(120):
        try:
            load(mutated(builtin_text(name), generator), name, "mine.toml")
        except Refused as error:
            sources.append(error.source)
    assert set(sources) == {"mine.toml"}


def rule_words_in(code):
    """The built-in rules, and the stats of theirs, that some Python names."""
    stats = {stat for name in builtin_names() for stat in builtin(name).stats} - COMMON_STATS.keys()
    # Words of the format and of the engine count only where they pick out a stat.
    ordinary = {*KEYS, "reaction", "bonus", "time", "tokens"}
    found = {
        name for name in builtin_names() if re.search(rf"(?<![\w-]){name}(?![\w-])", code, re.IGNORECASE)
    }
    tree = ast.parse(code)
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            found |= ({node.value} - ordinary | set(re.findall(r"(\w+)=", node.value))) & stats
    look_up = (
        r"""(?:(?:stats|env)(?:\[|\.get\()|\.stat\([^"\n]*)"(\w+)"|"(\w+)" (?:not )?in \S*(?:stats|env)\b"""
    )
    return (
        found
        | {"".join(groups) for groups in re.findall(look_up, ast.unparse(tree).replace("'", '"'))} & stats
    )


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("x = 1  # as in SR2", {"sr2"}),
        ('help = "such as hp-bid"', {"hp-bid"}),
        ('if name == "guile": pass', {"guile"}),
        ('help = f"add {who} reaction=7"', {"reaction"}),
        (
            'stats["dice"], env.get("cost"), board.stat(who, "bonus"), "time" in who.stats',
            {"dice", "cost", "bonus", "time"},
        ),
        ('section["dice"], stats["hp"], "the speed of it"', set()),
    ],
)
def test_the_search_for_rule_words_finds_them(code, words):
    assert rule_words_in(code) == words


def test_no_python_names_a_rule_or_one_of_its_stats():
    found = {
        path.relative_to(SOURCE): rule_words_in(path.read_text("utf-8")) for path in SOURCE.rglob("*.py")
    }
    # Other tools' own field names, and their names for their games, are facts about their files.
    found[Path("whosup/files/other_tools.py")] -= {"dex", "advantage", "speed", "dnd5e"}
    found[Path("whosup/files/foundry.py")] -= {"ability", "perception"}
    found[Path("whosup/files/foundry_attacks.py")] -= {"ability", "weapon"}
    found[Path("whosup/files/stat_block_text.py")] -= {"proficiency"}
    found[Path("whosup/files/obsidian.py")] -= {"modifier"}
    found[Path("whosup/files/chummer.py")] -= {"sr5"}
    # A chart's label is moved sideways by its "dx".
    found[Path("whosup/lab/reports/charts.py")] -= {"dx"}
    # Format 1 called the start or the end of a turn its "edge".
    found[Path("whosup/store/migrations/from_1_events.py")] -= {"edge"}
    assert {path: words for path, words in found.items() if words} == {}
