from concurrent.futures import ThreadPoolExecutor

from web.serving import in_thread

from whosup.engine.commands import VERBS

DUO = "rules dnd5e; add Hua side=party hp=9 roll=20; add Bo side=party hp=9 roll=10; add Orc hp=9 roll=1"


def test_a_player_commands_only_their_own_character(evening):
    evening.play(f"{DUO}; start; damage Orc 1; undo")
    bo, nobody, before = evening.phone("Bo"), evening.phone(), evening.fight()
    theirs = ("damage", "heal", "bid", "react", "declare", "roll", "resume", "free", "deal", "temp", "drop")
    # Any words after these are a counter's title or dice, and never a name.
    nameless = ("spend", "refill", "dice")
    forbidden = [
        f"{verb}{rest}" for verb in VERBS if verb not in theirs + nameless for rest in ("", " Hua", " Hua 1")
    ]
    forbidden.remove("set")
    forbidden += [f"{verb} Hua 1" for verb in theirs]
    forbidden += ["set hp=99", "set Hua real=yes", "set hidden=no", "damage 1 x=1", "UNDO", '"undo"', ""]
    forbidden += ["dice d6 by=Hua", "dice d6 show=no", "damage 1 half=Hua"]
    assert {bo.send_command(f"{verb} Hua 1").status_code for verb in nameless} == {422}
    assert {bo.send_command(line).status_code for line in forbidden} == {403}
    for line in ('damage "Hua 1"', 'heal ",Hua 1"', 'damage "1\nundo"', 'set real="no hp=99"', "roll 20"):
        assert bo.send_command(line).status_code == 422
    assert nobody.send_command("act").status_code == 403
    assert bo.post(f"{evening.path()}/commands", json={"command": "undo"}).status_code == 401
    assert evening.fight() == before
    assert bo.send_command("damage 2").status_code == 200
    assert [evening.hp(name) for name in ("Hua", "Bo", "Orc")] == [9, 7, 9]


def test_a_seat_named_like_a_side_or_a_list_means_one_character(evening):
    names = ["foes", "all", "Orc, Hua", 'a "b" #c=d']
    evening.play(DUO)
    for name in names:
        evening.play(f'add "{name.replace(chr(34), chr(34) * 2)}" side=party hp=9')
        assert evening.phone(name).send_command("damage 1").status_code == 200
    assert [evening.hp(name) for name in (*names, "Hua", "Orc")] == [8, 8, 8, 8, 9, 9]


def test_a_player_takes_their_turn_but_cannot_bend_it(evening):
    evening.play("rules sr-roundless; add Hua reaction=7 dice=2 side=party roll=8; start")
    hua = evening.phone("Hua")
    for line in ("act simple wait=0", "act simple reaction=30", "act simple roll=12"):
        assert hua.send_command(line).status_code == 403
    for line in (
        "free note=Shouts",
        "hold",
        "resume",
        "set real=yes",
        "act simple roll=10",
        "act",
        "roll 12",
    ):
        assert hua.send_command(line).status_code == 200, line
    assert evening.fight()["count"] == 67


def test_four_bids_at_once_all_succeed(evening):
    names = ["Ann", "Bo", "Cy", "Di"]
    evening.play(f"rules hp-bid; {'; '.join(f'add {name} side=party hp=9' for name in names)}; start")
    phones = [evening.phone(name) for name in names]
    [window] = {phone.turn() for phone in phones}
    with ThreadPoolExecutor(4) as pool:
        bids = pool.map(lambda n: phones[n].send_command(f"bid {n + 1}", turn=window, id="1"), range(4))
    assert [bid.status_code for bid in bids] == [200] * 4
    evening.play("go")
    assert [evening.hp(name) for name in names] == [8, 7, 6, 5]
    assert phones[0].send_command("bid 1", turn=window).status_code == 409


def test_a_seat_is_one_phones_until_the_gm_frees_it(evening):
    evening.play(f"{DUO}; add Spy side=party hidden=yes")
    first, second = evening.phone("Hua"), evening.phone()
    assert "someone else" in second.post("/play/seat", json={"name": "Hua"}).text
    refusals = {second.post("/play/seat", json={"name": name}).text for name in ("Orc", "Spy", "Nobody")}
    assert len(refusals) == 1
    screen = first.screen("/play/live")
    assert "not connected" not in evening.gm.page("/seats")
    evening.gm.ok("/seats/free", name="hua")
    screen.until("Who are you?")
    second.ok("/play/seat", name="Hua")
    assert [phone.send_command("damage 1").status_code for phone in (first, second)] == [403, 200]
    assert "not connected" in evening.gm.page("/seats")


def test_a_taken_seat_moves_only_when_the_gm_says_so(evening):
    def playing():
        return [phone.send_command("temp 1").status_code == 200 for phone in (first, second, rival)]

    def answer(number, granted="yes"):
        return evening.gm.post("/seats/answer", json={"number": number, "granted": granted})

    evening.play(DUO)
    first, second, rival = evening.phone("Hua"), evening.phone(), evening.phone()
    gm = evening.gm.screen(f"{evening.path()}/live")
    for _ in range(2):
        second.ok("/play/seat", name="Hua", ask="yes")
    gm.until("A phone asks to play Hua")
    assert ["you are phone 1." in phone.page("/play") for phone in (second, rival)] == [True, False]
    assert "Your character" not in second.page("/play")

    # The GM was looking at the first request, and must not grant the one that replaced it.
    rival.ok("/play/seat", name="Hua", ask="yes")
    assert "phone 1 is no longer asking" in answer(1).text
    assert answer(2, "no").status_code == 200
    assert (answer(2).status_code, playing()) == (422, [True, False, False])

    second.ok("/play/seat", name="Hua", ask="yes")
    assert "Phone 3 asks to play Hua" in evening.gm.page("/seats")
    assert (answer(3).status_code, playing()) == (200, [False, True, False])


def test_a_request_lapses_when_the_phone_sits_elsewhere_or_is_shut_out_or_the_seat_is_freed(evening):
    evening.play(DUO)
    evening.phone("Hua")
    for lapse in (
        lambda phone: phone.ok("/play/seat", name="Bo"),
        lambda phone: evening.gm.ok("/seats/renew"),
        lambda phone: evening.gm.ok("/seats/free", name="Hua"),
    ):
        (phone := evening.phone()).ok("/play/seat", name="Hua", ask="yes")
        assert "asks to play" in evening.gm.page("/seats")
        lapse(phone)
        assert "asks to play" not in evening.gm.page("/seats")


def test_two_characters_with_one_alias_can_both_be_played(evening):
    evening.play("rules dnd5e; add Hua side=party hp=9 alias=Mask; add Bo side=party hp=9 alias=Mask")
    for harm in (1, 2):
        evening.phone("Mask").send_command(f"damage {harm}")
    assert (evening.hp("Hua"), evening.hp("Bo")) == (8, 7)


def test_renewing_the_invitation_shuts_out_all_but_the_seated(evening):
    evening.play(DUO)
    old, seated, loiterer = evening.invitation(), evening.phone("Hua"), evening.phone()
    screen = loiterer.screen("/display/live")
    evening.gm.ok("/seats/renew")
    screen.until("reload")
    assert [loiterer.get(path).status_code for path in ("/play", "/display", old)] == [401, 401, 403]
    assert "Hua" in seated.page(old)
    assert loiterer.get(f"{evening.invitation()}?display=yes").url.path == "/display"


def test_removing_a_player_shuts_out_them_alone_and_for_good(evening):
    evening.play(DUO)
    old, removed, onlooker = evening.invitation(), evening.phone("Hua"), evening.phone()
    evening.gm.ok("/seats/remove", name="Hua")
    assert [removed.get(path).status_code for path in ("/play", "/display", old)] == [401, 401, 403]
    onlooker.ok("/play/seat", name="Hua")


def test_a_seat_follows_a_rename_and_outlasts_the_server_and_the_fight():
    with in_thread() as evening:
        evening.play(f"{DUO}; start")
        phone = evening.phone("Hua")
        for command in ("rename Hua Mei", "undo", "redo"):
            evening.play(command)
            assert "You're up" in phone.page("/play")
        evening.play("rules dnd5e; add Mei side=party hp=5; rename Mei Lin; rename Lin MEI", "Next")
        invitation = evening.invitation().removeprefix(evening.url)
    with in_thread() as evening:
        phone = evening.returning(phone)
        assert phone.send_command("damage 1").status_code == 200
        evening.play("start", "Next")
        assert phone.send_command("damage 1").status_code == 200
        assert (evening.hp("Mei"), evening.hp("MEI", "Next")) == (8, 4)
        assert evening.browser().get(invitation).url.path == "/play"


def test_how_a_fight_gets_on_the_table(evening):
    def shown():
        return [name for name in ("Ann", "Bo", "Cy") if f">{name}<" in evening.gm.page("/display")]

    assert shown() == []
    evening.play("rules dnd5e; add Ann side=party; start", "First")
    paused = evening.fight("First")
    evening.play("rules hp-bid; add Bo side=party hp=4", "Second")
    assert (shown(), evening.fight("First")) == (["Ann"], paused)
    evening.play("start", "Second")
    evening.play("act", "First")
    assert shown() == ["Bo"]
    evening.gm.ok(f"{evening.path('First')}/show")
    assert shown() == ["Ann"]
    evening.play("end", "First")
    evening.play("rules dnd5e; add Cy side=party", "Third")
    assert shown() == ["Cy"]
    screen = evening.gm.screen(f"{evening.path('Third')}/live")
    evening.gm.ok(f"{evening.path('Third')}/delete")
    screen.until("reload")
    assert shown() == []
