"""Means with their uncertainty, from Student's t distribution."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

RISK = 0.05
POWER = 0.8
ROUNDING = 1e-12  # a smaller figure is an artefact of floating point


@dataclass(frozen=True, slots=True)
class Interval:
    """A mean and its 95% interval. A mean takes one observation, and an interval two."""

    mean: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True)
class Sample:
    """Independent observations."""

    count: int
    mean: float
    deviation: float

    @classmethod
    def of(cls, values: Sequence[float]) -> "Sample":
        mean = math.fsum(values) / max(len(values), 1)
        return cls._from_scatter(len(values), mean, math.fsum((v - mean) ** 2 for v in values))

    @classmethod
    def of_sums(cls, count: int, total: float, squares: float) -> "Sample":
        mean = total / max(count, 1)
        return cls._from_scatter(count, mean, max(squares - total * mean, 0))

    @classmethod
    def _from_scatter(cls, count: int, mean: float, scatter: float) -> "Sample":
        return cls(count, tidied(mean), tidied(math.sqrt(scatter / max(count - 1, 1))))

    def interval(self) -> Interval:
        if self.count < 2:
            return Interval(self.mean if self.count else None, None, None)
        margin = self._margin(self.count, 1 - RISK / 2)
        return Interval(self.mean, self.mean - margin, self.mean + margin)

    def differs_from_zero(self, risk: float) -> bool:
        if self.count < 2 or not self.mean:
            return False
        if not self.deviation:
            return self.count >= _unanimous_count(risk)
        return abs(self.mean) > self._margin(self.count, 1 - risk / 2)

    def count_to_differ(self, risk: float) -> int | None:
        """How many observations would probably tell this mean from zero, if it is the true one."""
        if self.count < 2 or not self.mean:
            return None
        if not self.deviation:
            return _unanimous_count(risk)
        count = self.count + 1
        while self._margin(count, 1 - risk / 2) + self._margin(count, POWER) > abs(self.mean):
            count += 1 + count // 20
        return count

    def _margin(self, count: int, quantile: float) -> float:
        from scipy.special import stdtrit  # slow to import

        return float(stdtrit(count - 1.0, quantile)) * self.deviation / math.sqrt(count)


def tidied(value: float) -> float:
    return 0.0 if abs(value) < ROUNDING else value


def _unanimous_count(risk: float) -> int:
    """With no spread, t says nothing. The sign test needs this many observations to agree."""
    return math.ceil(1 - math.log2(risk))
