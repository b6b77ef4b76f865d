"""A page that follows its socket's patches has what a fresh page would."""

import asyncio
import json

from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup
from web.serving import PATIENCE, rebuilt, unpacked

from whosup.web.live.broadcast import Screen
from whosup.web.live.patches import patch
from whosup.web.live.render import SHUT_OUT, Watching

HTML = st.lists(st.sampled_from(["<", "<li>", "</li>", "<b>", "Orc", "🐉", "\n", '"'])).map("".join)


@given(HTML, HTML, HTML, HTML)
def test_a_patch_rebuilds_the_new_html(head, old, new, tail):
    before, after = Markup(head + old + tail), Markup(head + new + tail)
    assert rebuilt(str(before), json.loads(json.dumps(patch(before, after)))) == after


def test_a_row_that_moves_or_changes_costs_little_however_long_the_list():
    rows = [f'<li id="{n}"><b>Orc {n}</b><i>unhurt</i></li>' for n in range(1000)]
    changed = [*rows[1:500], rows[500].replace("unhurt", "hurt"), *rows[501:], rows[0]]
    assert len(json.dumps(patch("".join(rows), "".join(changed)))) < 100


def test_a_screen_that_fell_behind_still_ends_on_the_present():
    async def follow():
        screen, page, count = Screen(Watching("display", "gm")), {}, 0
        for turn in range(100):
            screen.offer({"name": Markup(f"<b>{turn // 50}</b>"), "log": Markup("<li>Hit" * turn)})
        screen.offer(SHUT_OUT)
        async for message in screen.messages():
            page |= {id: rebuilt(page.get(id), change) for id, change in json.loads(message).items()}
            count += 1
        return page, count

    page, count = asyncio.run(follow())
    assert page == {"name": "<b>1</b>", "log": "<li>Hit" * 99, "reload": "reload"}
    assert count < 50


def test_a_followed_screen_matches_a_fresh_one_and_was_sent_far_less(evening):
    evening.play("rules dnd5e; add Hua🐉 side=party hp=9; add Orc copies=30 hp=9; start")
    phone = evening.phone("Hua🐉")
    pages = [(evening.gm, f"{evening.path()}/live"), (phone, "/play/live"), (phone, "/display/live")]
    screens = [browser.screen(path) for browser, path in pages]
    evening.play("act; act; damage Hua🐉 2; undo; remove Orc 3; act; rename Hua🐉 𠮷田")
    for screen, (browser, path) in zip(screens, pages, strict=True):
        screen.until("𠮷田")
        assert screen.regions == browser.screen(path).regions
        assert len("".join(screen.sent[1:])) < len("".join(screen.messages[1:])) / 2


def test_the_turn_that_opens_bids_for_fifty_sends_eight_screens_at_most_25_kb(evening):
    players = [f"Player{number}" for number in range(6)]
    evening.play("rules hp-bid;" + ";".join(f"add {name} side=party hp=20 roll=6" for name in players))
    evening.play("add Orc copies=44 hp=20 roll=5; start; go" + "; act" * 49)
    phones = [evening.phone(name) for name in players]
    pages = [(evening.gm, f"{evening.path()}/live"), (phones[0], "/display/live")]
    pages += [(phone, "/play/live") for phone in phones]
    # The GM's goes last, since it is told of each phone that connects.
    sockets = [browser.screen(path).socket for browser, path in reversed(pages)]
    assert evening.play("act")["up"] is None
    assert sum(len(socket.recv(PATIENCE)) for socket in sockets) <= 25_000


def test_only_a_page_that_asks_is_sent_long_messages_compressed(evening):
    evening.play("rules dnd5e; add Hua🐉 side=party; add Orc copies=30; start")
    plain, packed = (
        evening.gm.socket(f"{evening.path()}/live{query}").recv(PATIENCE) for query in ("", "?compressed=yes")
    )
    assert unpacked(packed) == plain
    assert len(packed) < len(plain) / 4
