"""Parts of a rule that a setting turns on, such as death saves."""

from collections.abc import Iterator, Mapping

from whosup.errors import unknown
from whosup.rules.declared import Mistake, settings_of
from whosup.rules.fields import Value
from whosup.rules.model import RuleFile

_MAY_BE_OPTIONAL = ("variables", "states", "triggers", "reactions", "counters")


def switches(file: RuleFile) -> Iterator[tuple[tuple[str, str], str]]:
    """The key of each optional part, and the setting that turns it on."""
    for section in _MAY_BE_OPTIONAL:
        for name, part in getattr(file, section).items():
            if part.only_with:
                yield (section, name), part.only_with


def in_play(file: RuleFile, chosen: Mapping[str, Value]) -> RuleFile:
    """The file without the parts that are turned off, which therefore cost a fight and the lab nothing."""
    if not (optional := dict(switches(file))):
        return file
    flags = {name: setting.default for name, setting in settings_of(file).items() if setting.kind == "flag"}
    for key, setting in optional.items():
        if setting not in flags:
            raise Mistake((*key, "only_with"), unknown("yes-or-no setting", setting, flags).cause)
    off = {key for key, setting in optional.items() if not chosen.get(setting, flags[setting])}
    kept = {
        section: {name: part for name, part in getattr(file, section).items() if (section, name) not in off}
        for section in _MAY_BE_OPTIONAL
    }
    return file.model_copy(update=kept)
