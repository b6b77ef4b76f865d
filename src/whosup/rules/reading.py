"""Reading a rule file's text, and finding the built-in ones."""

import re
from importlib.resources import files

from pydantic import ValidationError

from whosup.rules import mistakes, toml
from whosup.rules.declared import Mistake
from whosup.rules.model import FORMAT, RuleFile
from whosup.text import size

SIZE_LIMIT = 256 * 1024


def builtin_names() -> list[str]:
    folder = files(__package__) / "builtin"
    return sorted(file.name.removesuffix(".toml") for file in folder.iterdir() if file.name.endswith(".toml"))


def builtin_text(name: str) -> str:
    return (files(__package__) / "builtin" / f"{name}.toml").read_text(encoding="utf-8")


def file_name(rule_name: str) -> str:
    """What to call a rule's file, without the characters that some systems forbid."""
    return re.sub(r'[\\/:*?"<>|=\x00-\x1f]', "_", rule_name) + ".toml"


def read_rule_file(text: str, model: type[RuleFile]) -> RuleFile:
    """Check a file's keys against `model`. A `Mistake` says what is wrong, in words that a GM can act on."""
    if len(text.encode(errors="replace")) > SIZE_LIMIT:
        raise Mistake((), f"the file is over the limit of {size(SIZE_LIMIT)}")
    data = toml.read(text)
    if not data:
        raise Mistake((), "the file is empty; whosup rules show RULE prints a rule to start from")
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        raise Mistake(("format",), f"this whosup reads format {FORMAT}; a later format needs a later whosup")
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise mistakes.first_of(error, model) from None
