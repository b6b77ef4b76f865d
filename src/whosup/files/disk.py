"""Reading and writing the user's files."""

import os
import shutil
from pathlib import Path
from uuid import uuid4

from whosup.errors import Refused
from whosup.text import FILE_LIMIT, decode


def read_bytes(path: Path, limit: int = FILE_LIMIT) -> bytes:
    """At most one byte past the limit, which is enough to refuse it by."""
    try:
        with path.open("rb") as file:
            return file.read(limit + 1)
    except (OSError, ValueError) as error:
        raise Refused(f"cannot be read: {getattr(error, 'strerror', error)}", str(path)) from None


def read_text(path: Path, limit: int = FILE_LIMIT) -> str:
    return decode(read_bytes(path, limit), str(path), limit)


def beside(folder: Path, word: str) -> Path:
    """A path that a fight file names. One written on Windows should play anywhere."""
    return folder / word.replace("\\", "/")


def write_bytes(path: Path, data: bytes) -> None:
    """Write a whole file or, if that fails, leave the file that was there as it was."""
    try:
        # A device or a pipe, such as /dev/stdout, cannot be replaced.
        if path.exists() and not path.is_file():
            path.write_bytes(data)
        else:
            _replace(path.resolve(), data)
    except (OSError, ValueError) as error:
        raise Refused(f"cannot be written: {getattr(error, 'strerror', error)}", str(path)) from None


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(f".whosup-{uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            # Opening it fails, as it should, for a file that is read-only.
            path.open("ab").close()
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
