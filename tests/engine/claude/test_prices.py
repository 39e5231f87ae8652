import pytest

from engine.claude.prices import DEFAULT_MODEL, PRICES, Price, Usage, prices_with
from engine.errors import BadInput


def test_each_kind_of_token_has_its_price():
    usage = Usage(1000, 100, 10_000, 50_000)
    assert PRICES["claude-sonnet-5-6"].cost(usage) == pytest.approx(0.002 + 0.001 + 0.025 + 0.005)


def test_haiku_costs_five_times_as_much_past_100_000_tokens():
    haiku = PRICES[DEFAULT_MODEL]
    assert haiku.cost(Usage(100_000)) == pytest.approx(0.01)
    assert haiku.cost(Usage(100_000, cache_read_tokens=1)) == pytest.approx(0.05, rel=1e-5)


def test_the_ceiling_is_a_prompt_written_to_the_cache():
    assert Price(2, 10).ceiling(1000, 100) == pytest.approx(0.0025 + 0.001)


def test_a_setting_adds_and_replaces_prices():
    prices = prices_with(
        '{"local": {"input": 0, "output": 0}, "claude-opus-5-6": {"input": 1, "output": 2}}'
    )
    assert prices == PRICES | {"local": Price(0, 0), "claude-opus-5-6": Price(1, 2)}


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ("cheap", "Invalid JSON"),
        ('{"m": {"input": 1}}', "m: output: Field required"),
        ('{"m": {"input": -1, "output": 1}}', "m: input"),
        ('{"m": {"input": NaN, "output": 1}}', "m: input"),
        ('{"m": {"input": 1, "output": 1, "cache": 1}}', "m: cache"),
    ],
)
def test_a_bad_price_is_refused_by_name(setting, cause):
    with pytest.raises(BadInput, match=cause):
        prices_with(setting)
