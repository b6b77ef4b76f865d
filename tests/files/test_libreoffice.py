"""One roster, entered in LibreOffice Calc 7.4 and saved by it in four ways.

Under a merged title and an empty row, the cells were entered as below. Two of them have comments.

    Name         Side   Initiative  HP      AC           Hidden  Qty  Notes
    Zoë D’Or     PC     +3          21/24   16           FALSE        Owes 5 gp, still
    Michał       PC     -1          =8+3*6  18 (shield)               Says "hold" (and a second line)

    Goblin       Enemy  2           2d6     15           TRUE    3
    Wolf,  grey  Enemy  =C7         11      13           FALSE   1
"""

from pathlib import Path

import pytest
from files.reading import lines, read


@pytest.mark.parametrize("kind", ["xlsx", "ods", "xls", "csv"])
def test_a_roster_that_libreoffice_saved_reads_as_it_was_entered(kind):
    roster = read((Path(__file__).parent / "libreoffice" / f"ford.{kind}").read_bytes())
    assert lines(roster) == [
        '"Zoë D\'Or" bonus=3 side=party hp=21 max_hp=24 hidden=no ac=16',
        "Michał bonus=-1 side=party hp=26 ac=18",
        "Goblin bonus=2 side=foes hp=2d6 hidden=yes ac=15 copies=3",
        '"Wolf, grey" bonus=2 side=foes hp=11 hidden=no ac=13',
    ]
    assert roster.unused == ["Notes"]
