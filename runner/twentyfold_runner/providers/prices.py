"""What a request cost. An unknown price is None, never 0."""

import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from twentyfold_core.errors import InputError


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

    def of(self, tokens: Tokens) -> float:
        """What these tokens cost, in US dollars."""
        fresh = tokens.input - tokens.cached
        return (fresh * self.input + tokens.cached * self.cached + tokens.output * self.output) / 1e6


def parse_prices(given: Iterable[str]) -> dict[str, Price]:
    """Prices by model, from `MODEL=INPUT,OUTPUT[,CACHED]`."""
    prices = {}
    for text in given:
        name, _, figures = text.rpartition("=")
        numbers: list[float] = []
        with suppress(ValueError):
            numbers = [float(figure) for figure in figures.split(",")]
        if not name or len(numbers) not in (2, 3) or not all(0 <= number < math.inf for number in numbers):
            raise InputError(
                f"Cannot read the price {text!r}. Write MODEL=INPUT,OUTPUT or MODEL=INPUT,OUTPUT,CACHED "
                "in dollars a million tokens, such as my-model=0.25,2."
            )
        prices[name] = Price(numbers[0], numbers[1], numbers[2] if len(numbers) == 3 else numbers[0])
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
