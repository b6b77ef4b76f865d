"""The numbers in the sentences of a fifth edition stat block."""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from whosup.files.creatures import (
    ATTACK_LIMIT,
    Routine,
    StatedAttack,
    against_ac,
    plain_dice,
    strongest,
    title_of,
    usual,
)
from whosup.files.json_values import as_text

_READ = 600
"""Characters of a description. The numbers come first, and the rest is the attack's other effects."""
_BONUS = re.compile(r"([-+]) ?(\d{1,2}),? ?to hit|attack(?: roll)? ?: ?([-+]) ?(\d{1,2})\b")
_DICE = r"\d{1,3} ?d ?\d{1,3}(?: ?[-+] ?\d{1,3}(?:d\d{1,3})?){0,3}"
# "7 (2d6)", plain dice, or a fixed amount such as "1 piercing damage".
_AMOUNT = rf"(?:\d+ ?\( ?)?({_DICE})|\b(\d{{1,3}})(?: \(\d+\))?(?= (?:(?!ft|feet)[a-z]+ )?damage)"
_DAMAGE = re.compile(_AMOUNT)
_MORE_DAMAGE = re.compile(
    rf"(?:plus|damage,? and|[a-z] \+) (?:{_AMOUNT})(?![^,+]{{0,40}}?damage (?:if|when) )"
)
_OTHER_GRIP = re.compile(r",? or \d.*?(?=, plus|$)")
_SAVE = re.compile(r"\bdc ?\d|saving throw")
_LIMITED = re.compile(r"recharge|/ ?day", re.I)

_NUMBERS = "one two three four five six seven eight nine ten"
_COUNTS = {word: count for count, word in enumerate(_NUMBERS.split(), 1)}
_COUNTS |= {str(count): count for count in _COUNTS.values()} | {"once": 1, "twice": 2, "thrice": 3}
_ASIDE = re.compile(
    r"\b(if|when|while|only|no more than|one of which|replac\w+|in place|instead|substitut\w+|forgo\w*|but)"
    r"\b.*|\(.*?\)"
)
_LEGENDARY = re.compile(rf"(?:takes?|has) ({'|'.join(_COUNTS)}) legendary action|legendary action uses: (\d)")
_USUAL_LEGENDARY = 3
_SUBJECT = re.compile(r"^the (?:(?!once|twice|and\b)[^,: ]+ ){1,8}?(?=(?:can|may|makes?|attacks|uses) )")
_IF_READY = re.compile(r",? \(?(?:if|when) (?:it is |it['’]?s )?(?:available|able|it can)\b\)?,?")
_VARYING = re.compile(r"as many|number of|\dd\d|once with each")
_OR_ELSE = re.compile(
    rf"\bor,? (?=(?:it |he |she |they |the \w+ )?(?:can )?"
    rf"(?:makes?|uses?|casts?|throws?|{'|'.join(_COUNTS)})\b)"
)
_NEXT_IN_LIST = re.compile(rf"(?<=attacks),? (?=(?:{'|'.join(_COUNTS)}) (?!with\b))")
_ANY_MIX = re.compile(r"using .*in any combination|any combination of .*")


def _plain(text: object) -> str:
    """Return a description in lower case, without HTML or Markdown."""
    bare = re.sub(r"<[^<>]*>|[*_]", " ", html.unescape(as_text(text)[: 5 * _READ]))
    words = unicodedata.normalize("NFKC", bare).casefold().split()
    return re.sub("[−–]", "-", " ".join(words))[:_READ].replace(" :", ":")


def is_multiattack(name: object) -> bool:
    return re.match(r"\W*multi-? ?attack", as_text(name)[:40], re.I) is not None


def legendary_in(texts: Iterable[object]) -> int:
    """Return how many legendary actions a monster has, from the words about them. Most files do not say."""
    found = next(filter(None, map(_LEGENDARY.search, map(_plain, texts))), None)
    return _COUNTS.get(found[1] or found[2], 0) if found else _USUAL_LEGENDARY


def attack_in(name: object, description: object, limited: bool = False) -> StatedAttack | None:
    """Read an action that has an attack roll. Damage that hangs on a saving throw is left out."""
    text = _plain(description)
    if not (roll := _BONUS.search(text)):
        return None
    bonus = int((roll[1] or roll[3]) + (roll[2] or roll[4]))
    effect = text[roll.end() :]
    if "hit:" in effect:
        effect = effect.partition("hit:")[2].partition(". ")[0]
    effect, parts = _SAVE.split(effect)[0], []
    if first := _DAMAGE.search(effect):
        rest = _OTHER_GRIP.sub("", effect[first.end() :].partition(". ")[0])
        parts = [found[1] or found[2] for found in (first, *_MORE_DAMAGE.finditer(rest))]
    kind = text[: roll.end()]
    return StatedAttack(
        title_of(name),
        against_ac(bonus),
        plain_dice(parts),
        ranged="ranged" in kind and "melee" not in kind,
        limited=limited or _LIMITED.search(as_text(name)) is not None,
    )


def multiattack_in(description: object, attacks: Sequence[StatedAttack]) -> Routine:
    """Read a sentence such as "It attacks once with its horns and twice with its hooves".

    Of several choices the strongest is taken. A number that varies gives nothing.
    """
    routines = []
    for sentence in islice(re.split(r"[.;] ", _plain(description)), 4):
        # The "vine" of a Vine Troll is not its Vine attack, and "if available" is an aside with an end.
        main = _ASIDE.sub("", _IF_READY.sub("", _SUBJECT.sub("", sentence)))
        if _VARYING.search(main):
            return ()
        once = [
            each for group in _groups(sentence.partition("only one")[2], attacks) for each in group.choices
        ]
        routines += [_sparing(_routine(choice, attacks), once, attacks) for choice in _alternatives(main)]
    return strongest(routine for routine in routines if routine[1:]) or strongest(routines)


def _alternatives(sentence: str) -> list[str]:
    """Split a sentence into the turns that it offers."""
    # The "and" of "using Hoof and Sling in any combination" is a choice, and adds no attack.
    choices = _OR_ELSE.split(_ANY_MIX.sub(lambda mix: mix[0].replace(" and ", " or "), sentence))
    # So is the comma of "two hoof attacks, two sling attacks, or two glaive attacks".
    if choices[1:] and not re.search(r"\b(and|then)\b", sentence):
        return [part for choice in choices for part in _NEXT_IN_LIST.split(choice)]
    return choices


def _sparing(routine: Iterator[StatedAttack], once: Routine, attacks: Sequence[StatedAttack]) -> Routine:
    """Put another attack in place of each repeat of one that may be made only `once`."""
    other, spared = usual([attack for attack in attacks if attack not in once]), list[StatedAttack]()
    for attack in islice(routine, ATTACK_LIMIT):
        spared += other if attack in once and attack in spared else [attack]
    return spared


def _singular(word: str) -> str:
    """Undo a plural, well enough for "hooves" to find Hoof."""
    stem = word.rstrip("es") or word
    return f"{stem[:-1]}f" if stem.endswith("v") else stem


def _stems(text: str) -> list[str]:
    return [word if word in _COUNTS else _singular(word) for word in re.findall(r"\w+|,", text.casefold())]


_TIMES = _stems("times")
_USES = _singular("uses")


def named_by(text: str, attacks: Sequence[StatedAttack]) -> Routine:
    """Return the attack that a name such as "Claws" means, if there is one."""
    found = _mention(_stems(title_of(text)), [(_stems(attack.title), attack) for attack in attacks])
    return found[1][:1]


def _mention(words: list[str], titles: list[tuple[list[str], StatedAttack]]) -> tuple[int, Routine]:
    """Return how many of the first words name an attack, and that attack."""
    whole = [(len(title), [attack]) for title, attack in titles if title and words[: len(title)] == title]
    # A stat block may say "claws" for its Rending Claw.
    partly = [(1, [attack]) for title, attack in titles if words[:1] == title[-1:] != ["attack"]]
    return max(whole or partly, key=lambda found: found[0], default=(0, []))


@dataclass
class _Group:
    """So many attacks, of whichever is the strongest among some choices."""

    count: int
    choices: list[StatedAttack]
    any_attack: bool = False


def _routine(text: str, attacks: Sequence[StatedAttack]) -> Iterator[StatedAttack]:
    # In "three attacks: one bite and two claws", the first number is only the total.
    total, *details = re.split(r":|—| - ", text, maxsplit=1)
    groups = _groups("".join(details), attacks) or _groups(total, attacks)
    pool = [attack for attack in attacks if attack.ranged == ("ranged" in text and "melee" not in text)]
    for group in groups:
        yield from list(usual(group.choices or pool or attacks)) * min(group.count, ATTACK_LIMIT)


def _groups(text: str, attacks: Sequence[StatedAttack]) -> list[_Group]:
    words, titles = _stems(text), [(_stems(attack.title), attack) for attack in attacks]
    # `joins` says that an attack named now belongs to the latest group.
    groups, place, joins = list[_Group](), 0, False
    while place < len(words):
        word, (length, named) = words[place], _mention(words[place : place + 8], titles)
        is_times = word in ("twice", "thrice") or (word in _COUNTS and words[place + 1 : place + 2] == _TIMES)
        if named and joins:
            groups[-1].choices += named
        elif named:
            # Named again with no number, it is only being talked about.
            groups.append(_Group(int(not any(named[0] in group.choices for group in groups)), [*named]))
        elif is_times and joins and groups[-1].choices:
            groups[-1].count = _COUNTS[word]
        elif word in _COUNTS:
            # What it "uses twice" is no attack, or it would have been named.
            verb = next((each for each in reversed(words[:place]) if each in (_USES, "attack")), "")
            groups.append(_Group(_COUNTS[word], [], any_attack=is_times and verb != _USES))
        elif word == "attack" and joins and words[place - 1] in (*_COUNTS, *_stems("melee ranged weapon")):
            groups[-1].any_attack = True
        joins = bool(named) or word in _COUNTS or (joins and word not in ("and", "then"))
        place += length or 1
    # In "two attacks, one with its bite and one with its claws", the first number is the total too.
    if groups[1:] and not groups[0].choices and groups[0].count == sum(group.count for group in groups[1:]):
        del groups[0]
    return [group for group in groups if group.choices or group.any_attack]
