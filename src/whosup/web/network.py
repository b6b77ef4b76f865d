"""Where the table listens, and the addresses that others can reach it by."""

import re
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.parse import urlsplit

import ifaddr

from whosup.errors import Refused, quoted

DEFAULT_PORT = 8036
LOOPBACK, EVERYWHERE = "127.0.0.1", "0.0.0.0"
_PORTS_TRIED = 20

# Linux and macOS give an adapter's short name, such as wlan0. Windows gives its maker's description.
_VIRTUAL = re.compile(
    r"^(br-|bridge\d{3}|cni|feth|incus|ipsec|lx[cd]|podman|ppp|tap|u?tun|vbox|veth|virbr|vme?net|vnic|wg|zt)"
    r"|bluetooth|docker|hamachi|loopback|tailscale|tunnel|virtual|vmware|vpn|wsl|zerotier",
    re.IGNORECASE,
)
_WIFI = re.compile(r"^wl|wi-?fi|wireless|wlan|802\.11", re.IGNORECASE)
# On a Mac, Wi-Fi is one of these too.
_ETHERNET = re.compile(r"^(en|eth)|ethernet|gbe", re.IGNORECASE)
_HOME_NETWORKS = [ip_network(each) for each in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")]


def _remoteness(adapter: str, address: str) -> tuple[bool, ...]:
    """Less for an address that a phone in the same room is more likely to reach."""
    at_home = [ip_address(address) in network for network in _HOME_NETWORKS]
    signs = (
        not _VIRTUAL.search(adapter),
        any(at_home),
        _WIFI.search(adapter),
        _ETHERNET.search(adapter),
        *at_home,
    )
    return tuple(not sign for sign in signs)


def lan_addresses() -> list[str]:
    """This machine's addresses, with the Wi-Fi's first."""
    found = [
        (_remoteness(adapter.nice_name, ip.ip), ip.ip)
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if isinstance(ip.ip, str) and not ip.ip.startswith(("127.", "169.254."))
    ]
    return [address for _, address in sorted(found)]


def _bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # Phones are given IPv4 addresses, so "::" must take those too.
    both = host == "::" and socket.has_dualstack_ipv6()
    listener = socket.create_server((host, port), family=family, dualstack_ipv6=both)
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
        bare = parts.path in ("", "/") and not (parts.query or parts.fragment or "@" in parts.netloc)
        if parts.scheme in ("http", "https") and parts.hostname and bare:
            host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.encode("idna").decode()
            usual = parts.port in (None, {"http": 80, "https": 443}[parts.scheme])
            return f"{parts.scheme}://{host}{'' if usual else f':{parts.port}'}"
    raise Refused(f"--public-url is like https://table.example.org, with no path, not {quoted(url)}")


class Network:
    def __init__(
        self, host: str, port: int, public_url: str | None = None, names: Sequence[str] = ()
    ) -> None:
        self.host, self.port, self.public_url = host, port, public_url
        machine = socket.gethostname().casefold()
        given = [host, *names, *filter(None, [urlsplit(public_url or "").hostname])]
        self.names = {"localhost", machine, f"{machine.partition('.')[0]}.local", *map(str.casefold, given)}
        self.serve_on: Callable[[socket.socket], None] | None = None
        self._opened: set[str] = set()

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

    @property
    def reachable(self) -> bool:
        """By anything but this computer."""
        return self.on_lan or bool(self.public_url)

    def urls(self) -> list[str]:
        """Where a phone can reach the table, the likeliest first."""
        if self._everywhere:
            hosts = lan_addresses()
        elif self._opened:
            # The computer may have moved to another network since the GM asked.
            hosts = self._listen_on_lan()
        else:
            hosts = [self.host] if self.on_lan else []
        return [*filter(None, [self.public_url]), *map(self._url, hosts)]

    def open_lan(self) -> None:
        if not self.on_lan and not self._listen_on_lan():
            raise Refused("this computer has no network address to listen on; is it on the Wi-Fi?")

    def _listen_on_lan(self) -> list[str]:
        """On every address that the computer has now. Gives those that answer."""
        addresses = lan_addresses()
        for address in addresses:
            if address not in self._opened and self.serve_on:
                with suppress(OSError):
                    self.serve_on(_bind(address, self.port))
                    self._opened.add(address)
        return [address for address in addresses if address in self._opened]
