import json

import pytest

from engine.rng import Rng
from tests.sites import ROOT

CASES = json.loads((ROOT / "tests" / "data" / "rng.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: str(case["seed"]))
def test_every_kind_of_draw_matches_nim(case):
    def draws(draw, count):
        rng = Rng(case["seed"])
        return [draw(rng) for _ in range(count)]

    assert draws(Rng.step, len(case["raw"])) == case["raw"]
    assert draws(Rng.fraction, len(case["floats"])) == case["floats"]
    for most, expected in case["rand"].items():
        assert draws(lambda rng, most=int(most): rng.rand(most), len(expected)) == expected
    for length, expected in case["shuffle"].items():
        assert Rng(case["seed"]).shuffled(list(range(int(length)))) == expected
    rng = Rng(case["seed"])
    assert [[most, rng.rand(most)] for most, _ in case["sequence"]] == case["sequence"]
