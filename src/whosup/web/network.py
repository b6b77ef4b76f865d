"""Where the table listens, and the addresses that others can reach it by."""

import re
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

import ifaddr

from whosup.errors import Refused, quoted

DEFAULT_PORT = 8036
LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
_PORTS_TRIED = 20
_VIRTUAL = re.compile(r"docker|veth|^br-|virbr|virtual|vmware|vmnet|wsl|vpn|^u?tun|^tap|^wg", re.IGNORECASE)


def lan_addresses() -> list[str]:
    """This machine's addresses, with those that a home network would give it first."""
    found = [
        (bool(_VIRTUAL.search(adapter.nice_name)), not ip.ip.startswith("192.168."), ip.ip)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str) and not ip.ip.startswith(("127.", "169.254."))
    ]
    return [address for *_, address in sorted(found)]


def _bind(host: str, port: int) -> socket.socket:
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    # Accepted sockets inherit this. Without it a small reply can wait 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def listen(host: str, port: int | None) -> socket.socket:
    """On the port asked for or, by default, the first free one."""
    for attempt in [port] if port is not None else [*range(DEFAULT_PORT, DEFAULT_PORT + _PORTS_TRIED), 0]:
        try:
            return _bind(host, attempt)
        except (OSError, UnicodeError) as error:
            cause = error
    raise Refused(f"cannot listen on {host}{f' port {port}' if port else ''}: {cause}")


def checked_url(url: str) -> str:
    """As a browser would give it in Origin."""
    with suppress(ValueError):
        parts = urlsplit(url.strip().lower())
        if parts.scheme in ("http", "https") and parts.hostname and parts.path in ("", "/"):
            usual = parts.port == {"http": 80, "https": 443}[parts.scheme]
            return f"{parts.scheme}://{parts.netloc.rpartition(':')[0] if usual else parts.netloc}"
    raise Refused(f"--public-url is like https://table.example.org, with no path, not {quoted(url)}")


class Network:
    def __init__(
        self, host: str, port: int, public_url: str | None = None, names: Sequence[str] = ()
    ) -> None:
        self.host, self.port, self.public_url = host, port, public_url
        machine = socket.gethostname().casefold()
        given = [host, *names, *filter(None, [urlsplit(public_url or "").hostname])]
        self.names = {"localhost", machine, f"{machine.partition('.')[0]}.local", *map(str.casefold, given)}
        self.serve_on: Callable[[list[socket.socket]], None] | None = None
        self._opened: list[str] = []

    def _url(self, host: str) -> str:
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}"

    @property
    def _everywhere(self) -> bool:
        return self.host in (EVERYWHERE, "::")

    @property
    def own_url(self) -> str:
        return self._url({EVERYWHERE: LOOPBACK, "::": "::1"}.get(self.host, self.host))

    @property
    def on_lan(self) -> bool:
        return self._everywhere or bool(self._opened) or not ip_address(self.host).is_loopback

    def urls(self) -> list[str]:
        """Where a phone can reach the table, the likeliest first."""
        hosts = lan_addresses() if self._everywhere else self._opened or [self.host] * self.on_lan
        return [*filter(None, [self.public_url]), *map(self._url, hosts)]

    def open_lan(self) -> None:
        if self.on_lan or self.serve_on is None:
            return
        listeners = {}
        for address in lan_addresses():
            with suppress(OSError):
                listeners[address] = _bind(address, self.port)
        if not listeners:
            raise Refused("this computer has no network address to listen on; is it on the Wi-Fi?")
        self._opened = list(listeners)
        self.serve_on(list(listeners.values()))
