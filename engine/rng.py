"""The generator that both games draw from: xoroshiro128+, seeded as Nim 2 seeds it."""

from functools import cache
from typing import TypeVar

T = TypeVar("T")

MASK = 2**64 - 1
JUMP = 0xD86B048B86AA9922_BEAC0467EBA5FACB
ZERO_SEED = 2147483647
MAX_REDRAWS = 21


class Rng:
    __slots__ = ("a", "b")

    def __init__(self, seed: int) -> None:
        state = 0
        seed_bytes = (seed or ZERO_SEED).to_bytes(8, "little", signed=True)
        for states, byte in zip(_seeded_states(), seed_bytes, strict=True):
            state ^= states[byte]
        self.a, self.b = state >> 64, state & MASK

    def step(self) -> int:
        a, b = self.a, self.b
        x = a ^ b
        self.a = ((a << 55 | a >> 9) ^ x ^ x << 14) & MASK
        self.b = (x << 36 | x >> 28) & MASK
        return (a + b) & MASK

    def rand(self, most: int) -> int:
        """A whole number from 0 to `most` inclusive."""
        if most == 0:
            return 0
        output = self.step()
        redraws = 0
        while output > MASK - MASK % most and redraws < MAX_REDRAWS:
            output = self.step()
            redraws += 1
        return output % (most + 1)

    def fraction(self) -> float:
        """From 0 up to but not including 1."""
        return (self.step() >> 12) / 2**52

    def shuffled(self, items: list[T]) -> list[T]:
        """Shuffle `items` in place and return them."""
        for i in range(len(items) - 1, 0, -1):
            j = self.rand(i)
            items[i], items[j] = items[j], items[i]
        return items


def _jumped_state(seed: int) -> int:
    rng = object.__new__(Rng)
    rng.a, rng.b = seed >> 16 & MASK, seed & 0xFFFF
    a = b = 0
    for bit in range(128):
        if JUMP >> bit & 1:
            a, b = a ^ rng.a, b ^ rng.b
        rng.step()
    rng.a, rng.b = a, b
    rng.step()
    return rng.a << 64 | rng.b


@cache
def _seeded_states() -> list[list[int]]:
    """For each byte of a seed, the state that each of its values contributes.

    Seeding is linear over GF(2), so eight look-ups replace the jump's 128 steps.
    """
    tables = []
    for byte in range(8):
        states = [0]
        for bit in range(8 * byte, 8 * byte + 8):
            state = _jumped_state(-(2**63) if bit == 63 else 2**bit)
            states += [other ^ state for other in states]
        tables.append(states)
    return tables
