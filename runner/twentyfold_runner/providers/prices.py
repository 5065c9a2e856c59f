"""What a request cost. An unknown price is None, never 0."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from twentyfold_core.errors import InputError

_CACHE_WRITE_RATE = 1.25
"""What Anthropic and OpenAI charge for a write to the cache, as a multiple of the input price."""


@dataclass(frozen=True)
class Tokens:
    """The tokens that one request used."""

    input: int = 0
    """All input tokens, those read from the cache or written to it included."""
    cached: int = 0
    cache_written: int = 0
    output: int = 0


@dataclass(frozen=True)
class Price:
    """US dollars for a million tokens."""

    input: float
    output: float
    cached: float
    cache_written: float

    def of(self, tokens: Tokens) -> float:
        """What these tokens cost, in US dollars."""
        fresh = tokens.input - tokens.cached - tokens.cache_written
        cache = tokens.cached * self.cached + tokens.cache_written * self.cache_written
        return (fresh * self.input + cache + tokens.output * self.output) / 1e6


def parse_prices(given: Iterable[str]) -> dict[str, Price]:
    """Prices by model, from `MODEL=INPUT,OUTPUT[,CACHED[,WRITTEN]]`."""
    prices = {}
    for text in given:
        name, _, figures = text.rpartition("=")
        numbers: list[float] = []
        with suppress(ValueError):
            numbers = [float(figure) for figure in figures.split(",")]
        if not name or len(numbers) not in (2, 3, 4) or not all(0 <= number < math.inf for number in numbers):
            raise InputError(
                f"Cannot read the price {text!r}. Write MODEL=INPUT,OUTPUT[,CACHED[,WRITTEN]] "
                "in dollars a million tokens, such as my-model=0.25,2."
            )
        defaults = [*numbers[:2], numbers[0], numbers[0] * _CACHE_WRITE_RATE]
        prices[name] = Price(*numbers, *defaults[len(numbers) :])
    return prices


def list_price(model: str, address: str, tokens: Tokens) -> float | None:
    """The cost by the table that genai-prices ships. It goes by address too: a local server's "gpt-5" has no price."""
    try:
        from genai_prices import Usage, calc_price
    except ImportError:
        return None
    used = Usage(
        input_tokens=tokens.input,
        cache_read_tokens=tokens.cached,
        cache_write_tokens=tokens.cache_written,
        output_tokens=tokens.output,
    )
    try:
        return float(calc_price(used, model, provider_api_url=address).total_price)
    except (LookupError, ValueError):
        return None
