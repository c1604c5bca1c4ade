"""The rates of a request, from the bundled table and the user's overrides."""

from __future__ import annotations

from model_switcher import models

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

RATE_NAMES = ("input", "output", "cache_read", "cache_write", "cache_write_1h")


class Rates:
    """USD per million tokens."""

    __slots__ = RATE_NAMES

    def __init__(self, row: dict[str, Any], multiplier: float = 1) -> None:
        self.input: float = row["input"] * multiplier
        self.output: float = row["output"] * multiplier
        self.cache_read: float = row["cache_read"] * multiplier
        self.cache_write: float = row["cache_write"] * multiplier
        self.cache_write_1h: float = row.get("cache_write_1h", 2 * row["input"]) * multiplier

    def cost(self, output: int, fresh: int, read: int, short: int, long: int) -> float:
        """USD for output, input, cache reads, 5-minute writes and 1-hour writes."""
        prompt = fresh * self.input + read * self.cache_read + short * self.cache_write + long * self.cache_write_1h
        return (prompt + output * self.output) / 1e6


def is_complete(row: object) -> bool:
    """Whether an override gives the four required rates, and nothing but usable ones."""
    if not isinstance(row, dict):
        return False
    values = [{"cache_write_1h": 0, **row}.get(name) for name in RATE_NAMES]
    usable = all(type(value) in (int, float) and 0 <= value < 1e6 for value in values)  # type: ignore[operator]
    return usable and ("fast" not in row or is_complete(row["fast"]))


class Prices:
    def __init__(self, overrides: dict[str, Any]) -> None:
        self.overrides = {models.canonical(model): row for model, row in overrides.items()}

    def rates(self, model: str, prompt_tokens: int = 0, day: str = "9999", fast: bool = False) -> Rates | None:
        """What a request of this size paid on this UTC day (YYYY-MM-DD); None if nobody knows."""
        row = models.facts(model)
        for until, earlier in sorted(row.get("before", {}).items(), reverse=True):
            if day < until:
                row = {**row, **earlier}
        multiplier = row.get("fast_multiplier", 1) if fast else 1
        if override := self.overrides.get(models.canonical(model)):
            return Rates(override["fast"]) if fast and "fast" in override else Rates(override, multiplier)
        if "long_prompt" in row and prompt_tokens > row["long_prompt"]["over"]:
            row = row["long_prompt"]
        return Rates(row, multiplier) if row else None

    def cost(self, model: str, usage: dict[str, Any]) -> float | None:
        """USD for one response's `usage` at today's rates; None if the model has no rate."""
        from model_switcher.cost.records import counts

        tokens = counts(usage)
        rates = self.rates(model, sum(tokens[1:]), fast=usage.get("speed") == "fast")
        return rates and rates.cost(*tokens)
