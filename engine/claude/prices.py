"""What models cost. Prices are in US dollars for a million tokens."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from engine.errors import BadInput

Rate = Annotated[float, Field(ge=0, allow_inf_nan=False)]
LONG_PROMPT_TOKENS = 100_000
CACHE_WRITE_MARKUP = 1.25


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0  # neither read from the cache nor written to it
    output_tokens: int = 0  # thinking included
    cache_write_tokens: int = 0
    cache_read_tokens: int = 0


@dataclass(frozen=True)
class Price:
    """A cache price that is left out is taken at the most that it is known to be."""

    __pydantic_config__ = ConfigDict(extra="forbid")

    input: Rate
    output: Rate
    cache_write: Rate | None = None
    cache_read: Rate | None = None
    long_prompt_factor: Annotated[Rate, Field(ge=1)] = 1

    def cost(self, usage: Usage) -> float:
        write = self.input * CACHE_WRITE_MARKUP if self.cache_write is None else self.cache_write
        read = self.input if self.cache_read is None else self.cache_read
        prompt = usage.input_tokens + usage.cache_write_tokens + usage.cache_read_tokens
        millionths = (
            usage.input_tokens * self.input
            + usage.output_tokens * self.output
            + usage.cache_write_tokens * write
            + usage.cache_read_tokens * read
        )
        return millionths / 1e6 * (self.long_prompt_factor if prompt > LONG_PROMPT_TOKENS else 1)

    def ceiling(self, prompt_tokens: int, output_tokens: int) -> float:
        """The most that a call of this size can cost, whatever the cache does."""
        return max(
            self.cost(Usage(prompt_tokens, output_tokens)),
            self.cost(Usage(output_tokens=output_tokens, cache_write_tokens=prompt_tokens)),
        )


DEFAULT_MODEL = "claude-haiku-5-5"
PRICES = {
    DEFAULT_MODEL: Price(0.10, 0.50, 0.125, 0.01, long_prompt_factor=5),
    "claude-sonnet-5-6": Price(2, 10, 2.50, 0.10),
    "claude-opus-5-6": Price(4, 20, 5, 0.20),
    "claude-fable-5-2": Price(8, 40, 10, 0.20),
}


def prices_with(extra_json: str) -> dict[str, Price]:
    """The known prices, under those of `{"MODEL": {"input": 1, "output": 5}}`, or `BadInput`."""
    try:
        return PRICES | TypeAdapter(dict[str, Price]).validate_json(extra_json or "{}")
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(": ".join([*map(str, first["loc"]), first["msg"]])) from None
