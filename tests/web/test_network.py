import os
import socket
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest
import segno
from typer.testing import CliRunner
from web.proxy import https_proxy
from web.serving import PATIENCE, TOKEN, in_process, in_thread
from websockets.exceptions import InvalidStatus

from whosup import Refused
from whosup.cli import app
from whosup.web import network, serve
from whosup.web.network import lan_addresses

HUA = "rules dnd5e; add Hua side=party hp=9; start"
needs_127_0_0_2 = pytest.mark.skipif(sys.platform == "darwin", reason="macOS has one loopback address")


def joins(evening):
    """The address in the QR code, once a phone has played by it."""
    link = evening.invitation()
    code = segno.make(link, micro=False).svg_inline(omitsize=True)
    assert code.rpartition(" d=")[2] in evening.gm.page("/seats")
    phone = evening.browser(url := link.partition("/join")[0])
    phone.page(link)
    screen = phone.screen("/play/live")
    phone.ok("/play/seat", name="Hua")
    screen.until("You're up")
    phone.ok("/play/seat")
    return url


@pytest.mark.parametrize(
    ("flags", "host"), [([], "127.0.0.1"), (["--lan"], "0.0.0.0"), (["--host", "127.0.0.2"], "127.0.0.2")]
)
def test_it_listens_on_loopback_unless_told_otherwise(monkeypatch, flags, host):
    asked = []
    monkeypatch.setattr(serve, "serve", lambda *given: asked.append(given[:3]))
    assert CliRunner().invoke(app, ["serve", *flags]).exit_code == 0
    assert asked == [(host, None, None)]


def test_a_busy_default_port_gives_way_and_a_chosen_one_does_not(monkeypatch):
    with closing(network.listen("127.0.0.1", 0)) as busy:
        monkeypatch.setattr(network, "DEFAULT_PORT", port := busy.getsockname()[1])
        with in_thread(port=None) as evening:
            assert (evening.port != port, evening.gm.get("/").status_code) == (True, 200)
        with pytest.raises(Refused, match=f"cannot listen on 127.0.0.1 port {port}"):
            network.listen("127.0.0.1", port)


def addresses_of(monkeypatch, *found):
    adapters = [SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip)]) for name, ip in found]
    monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: adapters)
    return lan_addresses()


def test_a_home_networks_address_comes_first(monkeypatch):
    found = [("lo", "127.0.0.1"), ("docker0", "172.17.0.1"), ("VirtualBox Host-Only", "192.168.56.1")]
    found += [("eth0", "10.0.0.5"), ("eth1", "169.254.1.1")]
    found += [("wlan0", ("fe80::1", 0, 2)), ("wlan0", "192.168.1.5")]
    assert addresses_of(monkeypatch, *found) == ["192.168.1.5", "10.0.0.5", "192.168.56.1", "172.17.0.1"]


def test_the_wifi_comes_before_any_virtual_adapter(monkeypatch):
    virtual = [
        ("bridge100", "192.168.64.1"),
        ("utun4", "100.101.102.103"),
        ("feth2417", "192.168.191.7"),
        ("tailscale0", "100.101.102.103"),
        ("zt7nnig26", "192.168.191.7"),
        ("vboxnet0", "192.168.56.1"),
        ("lxdbr0", "10.0.3.1"),
        ("Tailscale Tunnel", "100.101.102.103"),
        ("WireGuard Tunnel", "10.2.0.2"),
        ("Hyper-V Virtual Ethernet Adapter", "192.168.0.1"),
        ("Microsoft Wi-Fi Direct Virtual Adapter #2", "192.168.137.1"),
        ("Famatech Radmin VPN Ethernet Adapter", "26.1.2.3"),
        ("something-new0", "192.168.0.1"),
    ]
    for name in ("en0", "wlp3s0", "Intel(R) Wi-Fi 6 AX201 160MHz", "Realtek PCIe GbE Family Controller"):
        for address in ("192.168.178.20", "10.0.0.23", "172.20.10.2"):
            first = {other: addresses_of(monkeypatch, other, (name, address))[0] for other in virtual}
            assert first == dict.fromkeys(virtual, address)


@needs_127_0_0_2
def test_with_lan_the_code_has_an_address_that_works_and_the_gm_can_pick_another():
    with in_thread(network.EVERYWHERE) as evening:
        evening.play(HUA)
        assert evening.url == f"http://127.0.0.1:{evening.port}"
        assert joins(evening) == f"http://127.0.0.2:{evening.port}"
        evening.gm.ok("/seats/address", name=(other := f"http://127.0.0.3:{evening.port}"))
        assert joins(evening) == other
        evening.gm.ok("/seats/address", name="http://other.test")
        assert evening.invitation().startswith("http://127.0.0.2:")
        assert "firewall" in evening.gm.page("/seats")


@needs_127_0_0_2
def test_the_gm_can_let_phones_in_while_it_runs(evening, lan):
    evening.play(HUA)
    assert "Let phones on this network join" in evening.gm.page("/seats")
    with closing(network.listen("127.0.0.2", evening.port)):
        lan[:] = ["127.0.0.2"]
        assert "no network address" in evening.gm.post("/seats/lan").text
    for _ in range(2):
        evening.gm.ok("/seats/lan")
    assert joins(evening) == f"http://127.0.0.2:{evening.port}"
    lan[:] = ["127.0.0.4"]
    assert joins(evening) == f"http://127.0.0.4:{evening.port}"


@needs_127_0_0_2
def test_after_a_restart_the_gm_is_offered_to_let_the_phones_in_again():
    def offered(evening):
        return ["Let phones join again" in evening.gm.page(path) for path in ("/", evening.path())]

    with in_thread() as evening:
        evening.play(f"{HUA}; add Bo side=party")
        evening.phone("Bo")
        assert offered(evening) == [False, False]
    with in_thread(network.EVERYWHERE) as evening:
        evening.phone("Hua")
        assert offered(evening) == [False, False]
    with in_thread() as evening:
        assert offered(evening) == [True, True]
        screen = evening.gm.screen(f"{evening.path()}/live")
        evening.gm.ok("/seats/lan")
        assert "join again" not in screen.until("Players")
        assert offered(evening) == [False, False]


@pytest.mark.parametrize(("rewrites_host", "says_https"), [(False, True), (True, True), (False, False)])
def test_everything_works_behind_an_https_proxy(rewrites_host, says_https):
    with https_proxy(rewrites_host, says_https) as proxy, in_thread(public_url=f"{proxy.url}/") as evening:
        proxy.behind = evening.port
        evening.play(HUA)
        phone, gm = evening.browser(proxy.url, proxy.trust), evening.browser(proxy.url, proxy.trust)
        assert evening.invitation().startswith(f"{proxy.url}/join/")
        for browser, link in ((phone, evening.invitation()), (gm, evening.link.removeprefix(evening.url))):
            assert str(browser.get(link).url).startswith(proxy.url)
            assert [cookie.secure for cookie in browser.cookies.jar] == [True]
        phone.ok("/play/seat", name="Hua")
        screens = [phone.screen("/play/live"), gm.screen(f"{evening.path()}/live")]
        phone.ok("/play/commands", command="act note=Tunnelled")
        for screen in screens:
            screen.until("Tunnelled")
        assert phone.post("/play/seat", json={}, headers={"origin": "https://other.test"}).status_code == 403
        assert phone.get("/play/").status_code == 404
        for _ in range(31 * says_https):
            last = phone.get("/gm?token=wrong")
        assert not says_https or (last.status_code, evening.fight()["up"]) == (429, "Hua")


def test_a_public_url_is_read_as_a_browser_would():
    given = ["HTTPS://Table.Example.org:443/", "http://[::1]:81", "https://würfel.example"]
    assert list(map(network.checked_url, given)) == [
        *("https://table.example.org", "http://[::1]:81", "https://xn--wrfel-kva.example")
    ]
    for url in (
        "table.example.org",
        "ftp://a.test",
        "https://a.test/b",
        "https://a.test:x",
        "https://u@a.test",
    ):
        with pytest.raises(Refused, match="--public-url is like"):
            network.checked_url(url)


def stalled(evening, phone):
    """A phone that stops reading, with enough sent to it to fill every buffer on the way."""
    line = socket.socket()
    line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    line.connect(("127.0.0.1", evening.port))
    key = "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13"
    line.sendall(
        f"GET /play/live HTTP/1.1\r\nHost: 127.0.0.1:{evening.port}\r\nOrigin: {evening.url}\r\n{key}\r\n"
        f"Upgrade: websocket\r\nConnection: Upgrade\r\nCookie: whosup_phone={phone.cookies['whosup_phone']}"
        "\r\n\r\n".encode()
    )
    assert line.recv(12) == b"HTTP/1.1 101"
    return closing(line)


@needs_127_0_0_2
@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process")
def test_a_stalled_phone_holds_up_nobody_and_ctrl_c_stops_it_all_with_an_empty_log():
    with in_process() as evening:
        evening.play(HUA)
        evening.gm.ok("/seats/lan")
        assert joins(evening).startswith("http://127.0.0.2:")
        phone = evening.phone("Hua")
        for browser, path, headers in (
            (evening.browser(), "/play/live", {}),
            (phone, f"{evening.path()}/live", {}),
            (phone, "/play/live", {"origin": "http://other.test"}),
            (phone, "/nowhere", {}),
        ):
            with pytest.raises(InvalidStatus):
                browser.socket(path, headers)
        with socket.create_connection(("127.0.0.1", evening.port), PATIENCE) as gone:
            head = f"Host: localhost\r\nAuthorization: Bearer {TOKEN}\r\nContent-Length: 99"
            gone.sendall(f"POST /api/fights/Alley/commands HTTP/1.1\r\n{head}\r\n\r\n{{".encode())
        with stalled(evening, evening.phone()):
            reading = phone.socket("/play/live")
            for number in range(25):
                evening.play(f"act note=Turn{number}{'&' * 60_000}")
                while f"Turn{number}&" not in reading.recv(PATIENCE):
                    pass
            assert evening.stop() == (0, "")
