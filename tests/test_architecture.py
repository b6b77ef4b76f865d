"""The rules of docs/development/architecture.md that import-linter cannot check."""

import ast
import json
import re
import subprocess
import sys
from collections import Counter
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

import whosup

SOURCE = Path(whosup.__file__).parent
FILES = {
    path.relative_to(SOURCE).as_posix(): path.read_text("utf-8")
    for path in SOURCE.rglob("*")
    if path.suffix in (".py", ".html", ".js")
}
# A clock's own modules, and its counterparts in the lab. A migration reads a format that had two clocks.
OF_A_CLOCK = re.compile(
    r"engine/clocks/|store/migrations/|lab/duel/|lab/[\w/]+/(count|round|clocks|fairness)"
)
ASKS_FOR_THE_CLOCK = re.compile(
    r"""clocks\.(count|rounds)\b | \b(Count|Round)(Clock|Queries)\b | isinstance\([\w.]*clock\b
    | type\([\w.]*clock\) | \bon_count\b | \b(rule|file)\.(count|rounds)\b
    | \b(clock(\.key|\.unit)?|(view|outline)\.unit)\s*(==|!=|\sin\s|\snot\sin\s)\s*\(?["'](count|round)
    | ["'](count|round)s?["']\s*(==|!=|\sin\s)\s*[\w.]*(clock|view|rule)""",
    re.VERBOSE,
)


def matching(pattern, apart_from):
    found = {path: re.search(pattern, text) for path, text in FILES.items() if not re.match(apart_from, path)}
    return {path: match[0] for path, match in found.items() if match}


@pytest.mark.parametrize(
    "code",
    [
        "if rule.count:",
        "{% if view.on_count %}",
        'if board.clock.key == "rounds":',
        '{% if view.unit != "count" %}',
        "isinstance(draft.clock, Other)",
        "from whosup.engine.clocks.rounds.state import PLACES",
    ],
)
def test_the_search_knows_the_ways_of_asking_for_the_clock(code):
    assert ASKS_FOR_THE_CLOCK.search(code)


def test_only_a_clock_knows_which_clock_a_rule_has():
    assert matching(ASKS_FOR_THE_CLOCK, OF_A_CLOCK) == {}


def test_all_sql_is_in_the_store():
    sql = r"import sqlite3|\b(SELECT|INSERT|DELETE FROM|PRAGMA|UPDATE \w+ SET)\b"
    assert len(matching(sql, "web/")) > 5
    assert matching(sql, "store/") == {}


def test_no_two_classes_share_a_name():
    # The HTTP API publishes its schemas under the names that users know.
    python = (text for path, text in FILES.items() if path.endswith(".py") and path != "web/routes/api.py")
    names = Counter(
        node.name for text in python for node in ast.parse(text).body if isinstance(node, ast.ClassDef)
    )
    assert [name for name, times in names.items() if times > 1] == []


def test_what_runs_in_a_browser_imports_only_what_a_browser_has():
    modules = [
        f"whosup.{path.removesuffix('.py').removesuffix('/__init__').replace('/', '.')}"
        for path in FILES
        if re.fullmatch(r"(formula|rules|engine|views|lab/odds)/.*\.py", path)
    ]
    program = (
        f"import sys, json; before = set(sys.modules); import {', '.join(modules)}; "
        "print(json.dumps(list(sys.modules.keys() - before)))"
    )
    loaded = json.loads(
        subprocess.run([sys.executable, "-c", program], capture_output=True, check=True).stdout
    )
    libraries = {name.partition(".")[0] for name in loaded} & packages_distributions().keys()
    of_pydantic = {"pydantic", "pydantic_core", "annotated_types", "typing_extensions", "typing_inspection"}
    assert "lark" in libraries
    assert libraries - {"whosup", "lark", "charset_normalizer", "chardet"} - of_pydantic == set()
    assert "sqlite3" not in loaded
