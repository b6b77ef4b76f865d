"""Files and names as people save and type them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from whosup import text
from whosup.errors import Refused, quoted, unknown
from whosup.files import disk

SAVED_AS = {
    "utf-8": lambda content: content.encode(),
    "utf-8 with a mark": lambda content: content.encode("utf-8-sig"),
    "utf-16-le": lambda content: f"\ufeff{content}".encode("utf-16-le"),
    "utf-16-be": lambda content: f"\ufeff{content}".encode("utf-16-be"),
    "cp1252": lambda content: content.encode("cp1252"),
}
NAMES = ["Zoë", "Éowyn", "Björn", "ZoÊ", "É", "Ægir", "BjŒrn", "D’Artagnan", "“Hua”", "¢", "Weiß", "Bob"]


@pytest.mark.parametrize("saved_as", SAVED_AS)
@pytest.mark.parametrize(
    "shape", ["{}", "add {}\n", "add Orc\r\nadd {} hp=3\r\n", "act\n" * 999 + "add {}"], ids=len
)
def test_one_accented_name_survives_every_way_of_saving(saved_as, shape):
    contents = [shape.format(name) for name in NAMES]
    assert [text.decode(SAVED_AS[saved_as](content), "f") for content in contents] == contents


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_utf8_is_never_taken_for_anything_else(content):
    assert text.decode(content.encode(), "f") == content


def test_a_comment_does_not_choose_the_encoding():
    assert text.decode("# coding: cp1252\nadd Zoë".encode(), "f") == "# coding: cp1252\nadd Zoë"


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_an_empty_file_is_empty(saved_as):
    assert text.decode(SAVED_AS[saved_as](""), "f") == ""


@pytest.mark.parametrize("data", [b"PK\x03\x04\x14\0\0\0", b"\x81\x8d\x90", "add Orc".encode("utf-16-le")])
def test_what_is_not_plain_text_is_refused_with_the_fix(data):
    with pytest.raises(Refused, match=r"^night\.fight: this is not a plain text file; save it as .*UTF-8"):
        text.decode(data, "night.fight")


def test_a_file_over_the_limit_is_refused(tmp_path):
    path = tmp_path / "big.txt"
    path.write_bytes(b"a" * 2048)
    assert len(disk.read_text(path, 2048)) == 2048
    with pytest.raises(Refused, match="limit of 1 KiB"):
        disk.read_text(path, 1024)
    with pytest.raises(Refused, match="limit of 20 MiB"):
        text.decode(b"a" * (20 * 1024 * 1024 + 1), "f")


@pytest.mark.parametrize("name", ["missing/file", "", "a\0b"])
def test_a_path_that_cannot_be_used_is_refused(tmp_path, name):
    with pytest.raises(Refused, match="cannot be read"):
        disk.read_text(tmp_path / name)
    with pytest.raises(Refused, match="cannot be written"):
        disk.write_bytes(tmp_path / name, b"act")


def test_what_is_written_reads_back(tmp_path):
    disk.write_bytes(tmp_path / "f", "add 李".encode())
    assert disk.read_text(tmp_path / "f") == "add 李"


def test_lines_break_only_where_an_editor_breaks_them():
    assert text.lines("a\r\nb\rc\nd\x0ce\u2028f") == ["a", "b", "c", "d\x0ce\u2028f"]


def test_plain_undoes_a_phone():
    assert text.plain("\ufeff“D’Art” „Zoe\u0308“\u200b") == '"D\'Art" "Zoë"'


def test_spellings_of_one_name_share_a_key():
    assert text.name_key(" ZOE\u0308\u00a0 d’Arc") == text.name_key("zoë D'arc") != text.name_key("Zoe D'arc")
    assert {text.word_key(word) for word in ("long sword", "Longsword", "long-sword", "LONG_SWORD")} == {
        "longsword"
    }


def test_a_name_is_tidied_and_limited():
    assert text.checked_name("  Old \t Tom ") == "Old Tom"
    assert text.checked_name("x" * 200) == "x" * 200
    with pytest.raises(Refused, match="limit of 200 characters"):
        text.checked_name("x" * 201)
    with pytest.raises(Refused, match="the alias is empty"):
        text.checked_name(" \u200b", "alias")


def test_characters_that_steer_a_terminal_are_spelt_out():
    assert text.printable("Zoë\x1b[31m\x9b\u202e\n") == r"Zoë\x1b[31m\x9b\u202e\n"


def test_a_refusal_says_as_much_of_its_place_as_it_knows():
    assert [str(Refused("no", *place)) for place in ((), ("f",), ("f", 3))] == ["no", "f: no", "f:3: no"]


def test_an_unknown_word_gets_the_nearest_or_the_list():
    assert unknown("side", "PRATY", ["Party", "foes"]).cause.endswith('did you mean "Party"?')
    assert unknown("side", "xyz", ["Party", "foes"]).cause.endswith("choose from Party, foes")
    assert unknown("side", "xyz", map(str, range(99))).cause == 'there is no side "xyz"'
    assert len(quoted("x" * 9999)) == 62
