import pytest

from engine.comparison.plan import Plan, Position
from engine.errors import BadInput
from engine.registry import GAMES

CONFIG = GAMES["babel"].configure(7)


def tables(candidates, field, position=None):
    return ["".join(table) for table in Plan("babel", CONFIG, candidates, field, position).tables]


def test_each_candidate_takes_every_seat_and_the_field_keeps_its_order():
    assert tables("AB", "xyz")[:5] == ["Axyz", "xAyz", "xyAz", "xyzA", "Bxyz"]


def test_a_short_field_comes_round_again():
    assert tables("AB", "xy")[0] == "Axyx"


def test_an_identical_table_is_played_once():
    assert tables("Ax", "x") == ["Axxx", "xAxx", "xxAx", "xxxA", "xxxx"]
    assert len(tables("AA", "x")) == 4


def test_in_self_play_each_candidate_fills_the_table():
    assert tables("AB", "") == ["AAAA", "BBBB"]


def test_a_position_has_one_seat_and_one_seed_but_varying_luck():
    assert tables("AB", "xyz", Position(3, 2)) == ["xyAz", "xyBz"]
    assert Plan("babel", CONFIG, "AB", "x", Position(3, 2)).luck(5) == (CONFIG, 5)


@pytest.mark.parametrize(
    ("candidates", "field", "problem"),
    [("A", "x", "from 2 to 8"), ("ABCDEFGHI", "x", "from 2 to 8"), ("AB", "wxyz", "3 other seats")],
)
def test_a_plan_that_cannot_be_seated_is_refused(candidates, field, problem):
    with pytest.raises(BadInput, match=problem):
        tables(candidates, field)
