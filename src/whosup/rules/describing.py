"""A rule's title and description can name its settings, so that they stay true when one is changed."""

import re
from collections.abc import Mapping

from whosup.rules.fields import Value, written
from whosup.rules.model import RuleFile

_MENTION = re.compile(r"\{(\w+)(?:\|([^{}|]*)\|([^{}|]*))?\}")


def described_with(file: RuleFile, settings: Mapping[str, Value]) -> RuleFile:
    """Put each setting's value in place of {base}, and pick one of the wordings in {reroll|if yes|if no}.

    Braces round anything but the name of a setting are left as they are.
    """

    def filled(mention: re.Match[str]) -> str:
        name, if_yes, if_no = mention.groups()
        if name not in settings:
            return mention[0]
        return written(settings[name]) if if_yes is None else if_yes if settings[name] else if_no

    texts = {"title": file.title, "about": file.about}
    return file.model_copy(update={key: _MENTION.sub(filled, text) for key, text in texts.items()})
