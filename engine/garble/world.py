"""Everything that the seed decides: prices, contracts, and the noise on every delivery."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul

from engine.garble.events import SEATS, Say
from engine.garble.noise import PRIVATE_NOISE, Delivery, Weather, deliver
from engine.garble.words import COMMODITIES, words_of
from engine.rng import Rng

OPENING_CASH = 120
OPENING_UNITS = 20
MAX_SCORE = 10.0
BURST_CHANCE = 0.12
BURST_NOISE = 0.35


@dataclass(frozen=True, slots=True)
class Contract:
    """A seat's private position: what it starts with, and what it is paid to end with."""

    surplus: int
    demand: int
    premium: int
    quota: int

    def bonus(self, units: Sequence[int]) -> int:
        return self.premium * min(units[self.demand], self.quota)

    def portfolio(self, cash: int, units: Sequence[int], prices: Sequence[int]) -> int:
        return cash + sum(map(mul, units, prices)) + self.bonus(units)

    def score(self, cash: int, units: Sequence[int], prices: Sequence[int]) -> float:
        return min(self.portfolio(cash, units, prices) / self.hold(prices), MAX_SCORE)

    def hold(self, prices: Sequence[int]) -> int:
        """The portfolio of a seat that never trades."""
        return OPENING_CASH + OPENING_UNITS * prices[self.surplus]

    def gain(
        self, units: Sequence[int], prices: Sequence[int], bought: int, commodity: int, price: int
    ) -> int:
        """How a purchase would change the portfolio. A sale is a negative purchase."""
        gain = bought * (prices[commodity] - price)
        if commodity == self.demand:
            gain += self.premium * min(units[commodity] + bought, self.quota) - self.bonus(units)
        return gain


@dataclass(frozen=True, slots=True)
class World:
    seed: int
    contracts: tuple[Contract, ...]  # by seat
    prices: tuple[tuple[int, ...], ...]  # by turn, like the rest
    weather: tuple[Weather, ...]
    forecast: tuple[float, ...]

    def deliveries(self, say: Say) -> dict[int, Delivery]:
        """By listener, what becomes of a text on the way."""
        weather = self.weather[say.turn]
        said = words_of(say.text)
        noise = weather.interference * (PRIVATE_NOISE if say.private else 1)
        static = weather.static(len(said))
        seed = 1000003 * self.seed + 997 * say.turn + 31 * say.seat + 1
        return {seat: deliver(said, seed + 7 * seat, noise, static) for seat in say.listeners}

    def delivery(self, say: Say, listener: int) -> Delivery:
        return self.deliveries(say)[listener]


@lru_cache(maxsize=64)
def world_for(seed: int, turns: int, noise_scale: float) -> World:
    rng = Rng(7919 * seed + 17)
    prices = [tuple([8 + rng.rand(6) for _ in COMMODITIES])]
    while len(prices) < turns:
        prices.append(tuple([min(max(price + rng.rand(2) - 1, 3), 30) for price in prices[-1]]))
    contracts = _draw_contracts(rng)
    weather = _draw_weather(rng, turns, noise_scale)
    return World(seed, contracts, tuple(prices), weather, tuple([w.forecast for w in weather]))


def _draw_contracts(rng: Rng) -> tuple[Contract, ...]:
    deal = rng.shuffled([0, 1, 2, 3])
    surpluses = [deal[seat % 4] for seat in range(SEATS)]
    demands = [deal[(seat + 1 + rng.rand(2)) % 4] for seat in range(SEATS)]
    premiums = [6 + rng.rand(3) for _ in range(SEATS)]
    quotas = [12 + rng.rand(7) for _ in range(SEATS)]
    return tuple(map(Contract, surpluses, demands, premiums, quotas))


def _draw_weather(rng: Rng, turns: int, noise_scale: float) -> tuple[Weather, ...]:
    def level(noise: float) -> float:
        return math.floor(min(max(noise * noise_scale, 0.05), 0.95) * 1000 + 0.5) / 1000

    period = max(6, turns // 2)
    phase = rng.rand(period - 1)
    weather = []
    for turn in range(turns):
        burst = rng.fraction() < BURST_CHANCE
        base = 0.15 + 0.60 * (0.5 - 0.5 * math.cos(2 * math.pi * (turn + phase) / period))
        forecast = level(base)
        real = level(base + BURST_NOISE) if burst else forecast
        weather.append(Weather(forecast, real, burst, rng.fraction(), 2 + rng.rand(2)))
    return tuple(weather)
