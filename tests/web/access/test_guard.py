import re
import socket

import pytest
from fastapi import APIRouter, Depends, FastAPI, WebSocket
from starlette.routing import WebSocketRoute
from web.serving import PATIENCE, TOKEN, in_thread
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from whosup.web.access import guard, roles
from whosup.web.serve import MESSAGE_LIMIT

HUA = "rules dnd5e; add Hua side=party hp=9; start"


def routes(router):
    """Later FastAPIs keep an included router whole, and earlier ones copy its routes."""
    for route in router.routes:
        yield from routes(route.original_router) if hasattr(route, "original_router") else [route]


def roles_of(route):
    needs = route.dependant.dependencies if hasattr(route, "dependant") else []
    return [need.call for need in needs if need.call in roles.ROLES]


def without_a_role(app):
    return [route.path for route in routes(app) if not roles_of(route)]


def test_every_route_declares_a_role(evening):
    app = evening.server.config.app
    assert without_a_role(app) == ["/static"]
    open_to_all = {route.path for route in routes(app) if roles_of(route) == [roles.anyone]}
    assert open_to_all == {"/gm", "/join/{invitation}"}


def test_a_route_without_a_role_would_be_noticed():
    async def page():
        pass

    async def live(socket: WebSocket):
        pass

    app, router = FastAPI(openapi_url=None), APIRouter()
    router.add_api_route("/guarded", page, dependencies=[Depends(roles.gm)])
    router.add_api_route("/page", page, dependencies=[Depends(roles.site_of)])
    router.add_api_websocket_route("/live", live)
    app.include_router(router)
    app.mount("/mounted", FastAPI())
    assert without_a_role(app) == ["/page", "/live", "/mounted"]


def refusal(browser, path, headers=None):
    with pytest.raises(InvalidStatus) as caught:
        browser.socket(path, headers)
    return caught.value.response.status_code


def test_every_route_turns_away_those_without_its_role(evening):
    evening.play(HUA)
    uid, stranger, phone = evening.path().removeprefix("/fight/"), evening.browser(), evening.phone("Hua")
    outsiders = {
        roles.gm: [stranger, phone],
        roles.player: [stranger, evening.gm],
        roles.onlooker: [stranger],
    }
    tried = {}
    for route in routes(evening.server.config.app):
        path = re.sub(r"{.*?}", "Alley", route.path.replace("{uid}", uid))
        for who in (who for role in roles_of(route)[:1] for who in outsiders.get(role, ())):
            if isinstance(route, WebSocketRoute):
                tried[who, path] = refusal(who, path)
            for method in getattr(route, "methods", ()):
                tried[who, path, method] = who.request(method, path, json={}).status_code
    assert len(tried) > 60
    assert {asked: status for asked, status in tried.items() if status != 401} == {}


def test_every_answer_carries_the_policy(evening):
    evening.play(HUA)
    answers = [evening.gm.get(path) for path in ("/", "/static/base.css", "/nowhere", "/play", "/api/fights")]
    for answer in [*answers, evening.gm.get("/", headers={"host": "other.test"})]:
        policy = answer.headers["content-security-policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        assert answer.headers["x-content-type-options"] == "nosniff"


def test_a_link_is_traded_for_a_cookie_that_scripts_cannot_read(evening, home):
    for link in (evening.link, evening.invitation()):
        answer = evening.browser().get(link, follow_redirects=False)
        cookie = answer.headers["set-cookie"]
        assert answer.headers["location"].partition("#")[0] in ("/", "/play")
        assert (
            "HttpOnly" in cookie
            and "SameSite=lax" in cookie
            and "Secure" not in cookie
            and TOKEN not in cookie
        )
        assert re.search("=(.*?);", cookie)[1].encode() not in (home / "whosup.sqlite").read_bytes()
    assert "not the GM" in evening.browser().get("/gm", headers={"accept": "text/html"}).text


def test_the_table_answers_only_to_its_own_names():
    with in_thread(names=["Table.test"]) as evening:
        ours = ("localhost", "LOCALHOST.:80", "127.0.0.9:1", "[::1]:8036", "table.test", socket.gethostname())
        others = (
            "other.test",
            "localhost.other.test",
            "127.0.0.1.other.test",
            "table.test.other.test",
            "[",
            "",
        )
        for hosts, status in ((ours, 200), (others, 403)):
            statuses = [evening.api.get("/api/fights", headers={"host": host}).status_code for host in hosts]
            assert statuses == [status] * len(hosts)
        misnamed = evening.browser("http://other.test")
        misnamed.cookies = evening.gm.cookies
        with (
            socket.create_connection(("127.0.0.1", evening.port)) as line,
            pytest.raises(InvalidStatus, match="403"),
        ):
            misnamed.socket("/display/live", sock=line)


def test_writes_and_sockets_come_only_from_the_tables_own_pages(evening):
    evening.play(HUA)
    phone, path = evening.phone("Hua"), evening.path()
    for origin in (
        "http://other.test",
        f"http://127.0.0.1:{evening.port + 1}",
        f"{evening.url}.x",
        "null",
        "",
    ):
        for browser, base, line in ((phone, "/play", "damage 1"), (evening.gm, path, "damage Hua 1")):
            request = browser.build_request("POST", f"{base}/commands", json={"command": line})
            request.headers.update({"origin": origin, "authorization": "Basic eDp5"})
            if not origin:
                del request.headers["origin"]
            assert browser.send(request).status_code == 403
            assert refusal(browser, f"{base}/live", {"origin": origin}) == 403
    assert evening.hp("Hua") == 9


def test_a_tunnels_own_password_does_not_shut_the_gm_out(evening):
    assert evening.gm.get("/", headers={"authorization": "Basic eDp5"}).status_code == 200


def test_bodies_and_messages_are_capped(evening):
    evening.play(HUA)
    over, phone = b" " * (guard.BODY_LIMIT + 1), evening.phone()
    for client, path in ((evening.api, "/api/fights/Alley/commands"), (phone, "/play/seat")):
        for body in (over, iter([over[:1000], over[1000:]])):
            answer = client.post(path, content=body)
            assert (answer.status_code, "1 MiB" in answer.text) == (413, True)
    assert evening.gm.post("/uploads/fight", content=over).status_code == 422
    assert "20 MiB" in evening.gm.post("/uploads/fight", content=over * 20).text
    screen = phone.screen("/play/live")
    screen.socket.send("x" * MESSAGE_LIMIT)
    screen.until("{}")
    screen.socket.send("x" * (MESSAGE_LIMIT + 1))
    with pytest.raises(ConnectionClosedError, match="1009"):
        screen.socket.recv(PATIENCE)


def test_one_phone_cannot_take_every_socket(evening):
    phone = evening.phone()
    for _ in range(10):
        phone.screen("/play/live")
    assert refusal(phone, "/play/live") == 429
    assert evening.phone().screen("/play/live").messages


def test_guesses_are_capped_but_nobody_at_the_table_is_locked_out(evening, monkeypatch):
    invitation, phone, guesser = evening.invitation(), evening.phone(), evening.browser()
    monkeypatch.setattr(guard, "_GUESS_SECONDS", 10**6)
    for _ in range(guard.GUESS_LIMIT // 3):
        wrong = [guesser.get("/gm?token=x"), guesser.get("/join/x")]
        wrong += [guesser.get("/api/fights", headers={"authorization": "Bearer x"})]
        assert [answer.status_code for answer in wrong] == [403, 403, 401]
    right = [guesser.get(evening.link), guesser.get(invitation), evening.api.get("/api/fights")]
    assert [answer.status_code for answer in right] == [429] * 3
    assert evening.gm.get("/").status_code == phone.get(invitation).status_code == 200
    assert evening.server.site.guesses.judge("127.0.0.2", True)
    monkeypatch.setattr(guard, "_GUESS_SECONDS", 0)
    assert guesser.get(evening.link).status_code == 200
