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

    if browser is None:
        # Without a console, the browser is the only way to the table.
        browser = sys.__stdout__ is None or sys.stdout.isatty()
    # A script, or someone who asks for a certain address, wants a server of their own.
    any_will_do = browser and not (lan or host or port is not None or public_url or allow_host)

    def already_running(link: str) -> None:
        print(f"whosup is already running, so its start page is being opened:\n\n    {link}\n", flush=True)
        webbrowser.open(link)

    def ready(link: str, site: "Site") -> None:
        reach = ", ".join(site.network.urls()) or "this computer alone; Players, on the page, lets phones in"
        print(
            f"The GM's link, to keep to yourself:\n\n    {link}\n\nOpen to {reach}.\n"
            "Keep this window open while you play.\n"
            "To stop, press Ctrl-C or choose Stop whosup on the start page.",
            flush=True,
        )
        if browser:
            Thread(target=webbrowser.open, args=[link], daemon=True).start()

    host = host or (network.EVERYWHERE if lan else network.LOOPBACK)
    serve.serve(host, port, public_url, allow_host or (), ready, already_running if any_will_do else None)
