"""Templates. Everything that they print is escaped."""

from collections.abc import Callable, Hashable
from datetime import datetime
from functools import cache, lru_cache
from typing import Any
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from whosup.engine.notes import lines_of
from whosup.engine.tokenize import quote
from whosup.rules.fields import COMMON_STATS, written
from whosup.text import plural, seconds, word_key
from whosup.views import mobs, wording


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("whosup.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "word": quote,
        "lines_of": lines_of,
        "word_key": word_key,
        "written": written,
        "plural": plural,
        "label": lambda name: name[:1].upper() + name[1:].replace("_", " "),
        "day": lambda moment: f"{datetime.fromtimestamp(moment):%d %b %Y, %H:%M}",
    }
    environment.globals |= {
        "mobs": mobs,
        "wording": wording,
        "common_stats": COMMON_STATS,
        "query": _query,
        "reused": _reused,
        "seconds": seconds,
    }
    return environment


@lru_cache(maxsize=4096)
def _reused(macro: Callable[..., str], *arguments: Hashable) -> str:
    """Draw a macro only once for the same arguments. A turn leaves most lines of a long list as they were."""
    return macro(*arguments)


def _query(path: str, **values: str) -> str:
    return f"{path}?{urlencode(values)}"


@cache
def macros(template: str) -> Any:
    return _environment().get_template(template).module


def page(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(_environment().get_template(template).render(values), status)
