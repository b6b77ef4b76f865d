"""whosup serve"""

import sys
import webbrowser
from threading import Thread
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from whosup.web.access.roles import Site


def serve(
    lan: Annotated[bool, typer.Option("--lan", help="Let phones on this network join.")] = False,
    host: Annotated[str | None, typer.Option(metavar="H", help="The address to listen on.")] = None,
    port: Annotated[
        int | None, typer.Option(metavar="N", min=0, max=65535, help="By default, a free one.")
    ] = None,
    public_url: Annotated[str | None, typer.Option(metavar="URL", help="A tunnel's address.")] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name to answer to.")
    ] = None,
    browser: Annotated[bool | None, typer.Option("--open/--no-open", help="Open the start page.")] = None,
) -> None:
    """Run the live table: the GM's screen, the players' phones and a shared display."""
    from whosup.web import network, serve

    def ready(link: str, site: "Site") -> None:
        reach = ", ".join(site.network.urls()) or "this computer alone; Players, on the page, lets phones in"
        print(
            f"The GM's link, to keep to yourself:\n\n    {link}\n\nOpen to {reach}.\nCtrl-C stops.",
            flush=True,
        )
        if sys.stdout.isatty() if browser is None else browser:
            Thread(target=webbrowser.open, args=[link], daemon=True).start()

    serve.serve(
        host or (network.EVERYWHERE if lan else network.LOOPBACK), port, public_url, allow_host or (), ready
    )
