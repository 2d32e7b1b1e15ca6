"""What a conversation cost, and what it would have cost with no cache."""

from collections.abc import Sequence

from grader.practice import Exchange, cost
from grader.practice.exchange import Json

INPUTS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def total_input(usage: Json) -> int:
    return sum(usage.get(name) or 0 for name in INPUTS)


def percent_of_uncached(exchanges: Sequence[Exchange]) -> int:
    bills = [(exchange.request["model"], exchange.response["usage"]) for exchange in exchanges]
    uncached = sum(
        cost(model, {"input_tokens": total_input(usage), "output_tokens": usage["output_tokens"]})
        for model, usage in bills
    )
    return round(100 * sum(cost(model, usage) for model, usage in bills) / uncached)


def tokens_read(exchange: Exchange) -> int:
    return int(exchange.response["usage"]["cache_read_input_tokens"])
