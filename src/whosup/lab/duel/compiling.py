"""Numba, with a cache that a change to any kernel's source leaves behind."""

import os
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar, cast

from platformdirs import user_cache_path

_F = TypeVar("_F", bound=Callable[..., Any])

# Numba's own cache misses an edit to a helper in another file, and fails in a read-only install.
_FILES = {Path(__file__), *Path(__file__).parent.glob("*_kernel.py")}
_SOURCES = sha256(b"".join(path.read_bytes() for path in sorted(_FILES)))
_HOME = Path(os.environ.get("WHOSUP_CACHE") or user_cache_path("whosup", appauthor=False))
CACHE = _HOME / f"kernels-{_SOURCES.hexdigest()[:16]}"
os.environ["NUMBA_CACHE_DIR"] = str(CACHE)


def _is_writable(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True


# Left to itself, Numba would fall back on a folder that is not named by the hash.
KEPT = _is_writable(CACHE)

import numba  # noqa: E402

numba.config.reload_config()  # type: ignore[no-untyped-call]


def compiled(function: _F) -> _F:
    """Kernels allocate nothing, so they can do without reference counts, which would halve their speed."""
    private: dict[str, Any] = {"_nrt": False}
    return cast(
        _F, numba.njit(nogil=True, cache=KEPT, forceinline=True, error_model="numpy", **private)(function)
    )


def is_cached(kernel: Callable[..., Any]) -> bool:
    loaded = bool(getattr(kernel, "signatures", ()))
    return loaded or (KEPT and any(CACHE.rglob(f"*.{kernel.__name__}-*.nbc")))
