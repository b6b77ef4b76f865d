"""Everything that a GM keeps, as one file. These records are a saved format.

The file is two lines of JSON, packed with gzip: a short heading, and then a `Backup`.
"""

import gzip
import json
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import sha256
from io import BytesIO
from typing import Annotated

from pydantic import Field

from whosup.errors import OverLimit, Refused
from whosup.store import codec
from whosup.store.checksums import StoreFailed
from whosup.store.database import FORMAT
from whosup.store.fights import Heading
from whosup.store.library import Carried, Group, Link
from whosup.text import size

SIZE_LIMIT = 100 * 1024 * 1024
UNPACKED_LIMIT = 500 * 1024 * 1024
SUFFIX = ".whosup"
"""Not .gz, which some browsers unpack as they download it."""

_KIND = "whosup backup"
_HEADING_LIMIT = 4096
_GZIP = b"\x1f\x8b"
_NOT_A_BACKUP = f"this is not a whosup backup; a backup's name usually ends in {SUFFIX}"
_DAMAGED = "this backup is cut short or damaged; copy the file again, or use an earlier backup"
_MISTAKEN_FOR_ONE = {
    b'{"kind":"whosup fight"': "this is one exported fight, not a backup; import it as a fight instead",
    b"SQLite format 3": "this is a database, not a backup; give its folder to the command whosup restore",
    b'{"kind": "whosup backup"': "this backup has been unpacked; use the file as whosup wrote it",
}


@dataclass(frozen=True)
class BackedUpFight:
    uid: str
    name: str
    seed: Annotated[str, Field(pattern=r"^-?[0-9]+$")]
    rule_name: str
    rule_text: str
    played: float
    """When it last changed, in seconds since 1970."""
    events: list[str]
    """Each is JSON, just as the store has it."""
    links: list[Link] = field(default_factory=list)
    carried: list[Carried] = field(default_factory=list)

    @property
    def heading(self) -> Heading:
        return Heading(self.uid, self.name, int(self.seed), self.rule_name, self.rule_text)


@dataclass(frozen=True)
class BackedUpSettings:
    of_rule: dict[str, str]
    screens: dict[str, str]


@dataclass(frozen=True)
class Backup:
    rules: dict[str, str] = field(default_factory=dict)
    """The text of each of the GM's own rules, by its name."""
    settings: dict[str, BackedUpSettings] = field(default_factory=dict)
    """The last settings for each rule, by the key of its name."""
    groups: list[Group] = field(default_factory=list)
    fights: list[BackedUpFight] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """What could not be read when the backup was made, in words for the GM."""


def pack(backup: Backup) -> bytes:
    body = codec.record_json(backup).encode() + b"\n"
    heading = json.dumps({"kind": _KIND, "format": FORMAT, "sha256": sha256(body).hexdigest()})
    packed = gzip.compress(heading.encode() + b"\n" + body, compresslevel=6)
    if len(body) > UNPACKED_LIMIT or len(packed) > SIZE_LIMIT:
        raise OverLimit("there is more here than one backup can hold; stop whosup and copy its data folder")
    return packed


def unpack(data: bytes) -> Backup:
    if len(data) > SIZE_LIMIT:
        raise OverLimit(f"that is over the limit of {size(SIZE_LIMIT)} for a backup")
    if not data.startswith(_GZIP):
        causes = (cause for start, cause in _MISTAKEN_FOR_ONE.items() if data.startswith(start))
        raise Refused(next(causes, _NOT_A_BACKUP) if data else "this file is empty")
    try:
        with gzip.open(BytesIO(data)) as file:
            checksum = _checksum_in(file.readline(_HEADING_LIMIT))
            # Seeking unpacks without keeping anything, so a small file cannot fill the memory.
            start = file.tell()
            if file.seek(start + UNPACKED_LIMIT + 1) - start > UNPACKED_LIMIT:
                raise OverLimit(f"unpacked, that is over the limit of {size(UNPACKED_LIMIT)} for a backup")
            file.seek(start)
            # Events are outcomes that nothing checks again, so an edited one could break its fight later.
            if sha256(body := file.read()).hexdigest() != checksum:
                raise Refused("this backup has been edited or damaged since it was made")
        return codec.read_record(Backup, body.decode()) or Backup()
    except (OSError, EOFError, zlib.error, UnicodeDecodeError):
        raise Refused(_DAMAGED) from None
    except StoreFailed as error:
        raise Refused(error.cause) from None


def refuse_a_backup(data: bytes, source: str | None = None) -> None:
    """For where another kind of file is wanted."""
    with suppress(OSError, EOFError, zlib.error), gzip.open(BytesIO(data)) as file:
        if _KIND.encode() in file.readline(_HEADING_LIMIT):
            raise Refused(
                "this is a whole backup; use Restore a backup on the start page, or whosup restore", source
            )


def _checksum_in(line: bytes) -> object:
    """Every later format must begin with such a heading too, so that this release can say what it is."""
    try:
        heading = json.loads(line)
        if heading["kind"] != _KIND:
            raise Refused(_NOT_A_BACKUP)
        if heading["format"] > FORMAT:
            raise Refused("this backup was made by a later whosup; update this one")
        return heading["sha256"]
    except (ValueError, LookupError, TypeError, RecursionError):
        raise Refused(_DAMAGED if _KIND.encode() in line else _NOT_A_BACKUP) from None
