from playing import actors, logged, order, play, refusal, row

GANG = (
    "rules sr-roundless; add Ganger reaction=3 copies=12 mob=yes roll=6,1,1; add Hua reaction=1 roll=1; start"
)


def hp(fight):
    return [stats["hp"] for stats in fight.summary()["combatants"].values()]


def test_twelve_take_one_input():
    fight = play(f"{GANG}; act")
    assert actors(fight) == ["Ganger"]
    assert order(fight) == [("Hua", 34), ("Ganger", 64)]


def test_damage_to_several():
    fight = play(f'{GANG}; damage "Ganger 1-3" 2; damage Ganger 12,Hua M; damage Ganger 1')
    assert hp(fight) == [7, 7, 7, 9, 9, 9, 9, 9, 9, 9, 9, 6, 7]


def test_a_slowed_member_splits_off_and_can_rejoin():
    fight = play(f"{GANG}; damage Ganger 2 3; act")
    assert order(fight) == [("Hua", 34), ("Ganger", 64), ("Ganger 2", 66)]
    assert row(fight, "Ganger 2").may_rejoin
    assert order(play("rejoin Ganger 2", fight)) == [("Hua", 34), ("Ganger", 64)]
    assert len(row(fight, "Ganger").members) == 12


def test_a_member_split_during_the_mobs_turn_still_has_theirs():
    fight = play(f"{GANG}; split Ganger 5; act simple; act complex")
    assert [(turn["who"], turn["end"]) for turn in fight.summary()["turns"]] == [
        ("Ganger", 32),
        ("Ganger 5", 37),
    ]


def test_the_mob_is_up_until_its_last_member_falls():
    fight = play(f'{GANG}; damage "Ganger 1-11" D')
    assert fight.up == "Ganger"
    assert play("damage Ganger 12 D", fight).up == "Hua"


def test_copies_number_on_and_roll_their_own_hp():
    fight = play("rules hp-bid; add Orc hp=20d20 copies=2; add Orc hp=20d20 copies=2 mob=yes")
    assert list(fight.summary()["combatants"]) == ["Orc 1", "Orc 2", "Orc 3", "Orc 4"]
    assert len(set(hp(fight))) == 4
    assert "already in the fight" in refusal(fight, 'add "orc 1" hp=3')


def test_a_member_healed_from_down_gets_no_turn_already_begun():
    fight = play(f"{GANG}; damage Ganger 3 D; act; heal Ganger 3 10")
    assert fight.up == "Hua"


def test_a_mobs_joining_lists_only_what_its_members_share():
    fight = play("rules hp-bid; add Goblin hp=1d100 acp=1 copies=6 mob=yes")
    assert fight.log()[-1] == "Goblin joins (Armour penalty 1)"


def test_changing_a_mob_says_who_has_left_it():
    fight = play("rules dnd5e; add Rat copies=3 mob=yes hp=4; start; split Rat 2; set Rat hp=2")
    assert [each["hp"] for each in fight.summary()["combatants"].values()] == [2, 4, 2]
    assert logged(fight, "Rat 2 has left the mob, so is not changed") == 1
