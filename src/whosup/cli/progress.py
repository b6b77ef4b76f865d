"""A progress bar on standard error, where there is a terminal to draw it on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

from whosup.cli.output import text


@contextmanager
def progress_bar() -> Iterator[tuple[Callable[[int, int], None], Callable[[str], None]]]:
    """Gives a function to tell how many are done of how many, and one that says a thing once."""
    console, said = Console(stderr=True), set()
    columns = BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=None)

        def say(words: str) -> None:
            if words not in said:
                said.add(words)
                console.print(text(words), soft_wrap=True)

        yield lambda done, total: bar.update(task, completed=done, total=total), say
