from dataclasses import astuple
from random import Random

import pytest

from engine.statistics import RISK, Interval, Sample


def test_an_interval_matches_the_t_table():
    # Mean 3, standard error 0.7071, and t with 4 degrees of freedom is 2.776.
    interval = Sample.of([1, 2, 3, 4, 5]).interval()
    assert astuple(interval) == pytest.approx((3, 3 - 1.963, 3 + 1.963), abs=1e-3)


def test_sums_give_the_same_interval_as_the_values():
    values = [0.7, 1.9, 1.25, 0.8]
    summed = Sample.of_sums(4, sum(values), sum(value**2 for value in values))
    assert astuple(summed.interval()) == pytest.approx(astuple(Sample.of(values).interval()))


def test_too_few_observations_give_no_interval():
    assert Sample.of([]).interval() == Interval(None, None, None)
    assert Sample.of([0.5]).interval() == Interval(0.5, None, None)


def test_identical_differences_take_six_to_settle():
    assert [Sample.of([0.1] * n).differs_from_zero(RISK) for n in (2, 5, 6)] == [False, False, True]
    assert Sample.of([0.1] * 2).count_to_differ(RISK) == 6


def test_the_suggested_count_settles_a_real_gap_four_times_in_five():
    count, luck = Sample(10, 0.3, 1).count_to_differ(RISK), Random(1)
    samples = (Sample.of([luck.gauss(0.3, 1) for _ in range(count)]) for _ in range(1000))
    assert 760 < sum(sample.differs_from_zero(RISK) for sample in samples) < 860
