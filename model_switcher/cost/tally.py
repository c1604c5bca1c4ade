"""Prices requests and adds them up. Money is in whole picodollars, so the order of adding never shows."""

from __future__ import annotations

import time

from model_switcher import models, prices
from model_switcher.cost import request

TYPE_CHECKING = False
if TYPE_CHECKING:
    from model_switcher.cost.request import Request
    from model_switcher.cost.savings import Counterfactual

    Tariff = tuple[int, int, int, int, int]  # in the order of a request's counts

TOKENS = ("output", "input", "cache_read", "cache_write_5m", "cache_write_1h")
MONEY = (
    "cost",
    "output_cost",
    "input_cost",
    "read_cost",
    "write_cost",
    "search_cost",
    "expiry_cost",  # this and the next two: what rewriting a lost cache cost above reading it
    "switch_cost",
    "other_miss_cost",
    "saved",
)
FIELDS = ("requests", *TOKENS, "web_searches", "unfinished", "unpriced", *MONEY, "moves", "incomparable")
PER_USD = 10**12
UNDATED = "undated"  # the day of a request that has no time
_NO_LIMIT = 1 << 62
_FREE = (0, 0, 0, 0, 0)


class Meter:
    """Turns a request into one number for each of FIELDS."""

    def __init__(self, table: prices.Prices, counterfactual: Counterfactual | None = None) -> None:
        self.prices, self.counterfactual = table, counterfactual
        self.per_search = round(models.table()["usd_per_web_search"] * PER_USD)
        self._tariffs: dict[tuple[str, float, int], tuple[int, Tariff | None, Tariff | None]] = {}

    def measure(self, row: Request) -> list[int]:
        output, fresh, read, short, long, searches, _, _, flags, at, model, prompt, missed = row
        tariff = self._tariff(model, at, flags, prompt)
        per_output, per_input, per_read, per_short, per_long = tariff or _FREE
        parts = (
            output * per_output,
            fresh * per_input,
            read * per_read,
            short * per_short + long * per_long,
            searches * self.per_search,
        )
        cost, misses = sum(parts), [0, 0, 0]
        if missed and tariff and not flags & request.OPENING:
            cause = 0 if flags & request.EXPIRED else 1 if flags & request.SWITCHED else 2
            misses[cause] = _rewrite(row, tariff)
        doubts = (flags // request.UNFINISHED, int(not tariff))
        routing = self._routing(row, tariff, cost - parts[4]) if self.counterfactual else (0, 0, 0)
        return [1, output, fresh, read, short, long, searches, *doubts, cost, *parts, *misses, *routing]

    def _routing(self, row: Request, tariff: Tariff | None, paid: int) -> tuple[int, int, int]:
        instead = self.counterfactual and self.counterfactual.instead(row)
        if not instead:
            return 0, 0, 0
        model, cache_held, moved = instead
        other = self._tariff(model, row[request.AT], row[request.FLAGS], row[request.PROMPT])
        if not (tariff and other):
            return 0, int(moved), 1
        cost = sum(count * rate for count, rate in zip(row, other, strict=False))
        return cost - (_rewrite(row, other) if cache_held else 0) - paid, int(moved), 0

    def _tariff(self, model: str, at: float, flags: int, prompt: int) -> Tariff | None:
        key = (model, at // 86_400, flags & (request.FAST | request.US_ONLY))
        if key not in self._tariffs:
            day = time.strftime("%Y-%m-%d", time.gmtime(at)) if at else prices.TODAY
            limit = (self.prices.row(model, day).get("long_prompt") or {}).get("over", _NO_LIMIT)
            self._tariffs[key] = (limit, self._whole(model, 0, day, flags), self._whole(model, limit + 1, day, flags))
        limit, usual, long = self._tariffs[key]
        return long if prompt > limit else usual

    def _whole(self, model: str, prompt: int, day: str, flags: int) -> Tariff | None:
        rates = self.prices.rates(model, prompt, day, bool(flags & request.FAST))
        if rates is None:
            return None
        scale = PER_USD / 1e6 * (models.table()["us_multiplier"] if flags & request.US_ONLY else 1)
        each = (rates.output, rates.input, rates.cache_read, rates.cache_write, rates.cache_write_1h)
        output, fresh, read, short, long = (round(rate * scale) for rate in each)
        return output, fresh, read, short, long


def _rewrite(row: Request, tariff: Tariff) -> int:
    """What a request's missed tokens cost above reading them. The 1-hour part of a cache comes first."""
    missed: int = row[request.MISSED]
    long: int = min(missed, row[4])
    return long * tariff[4] + (missed - long) * tariff[3] - missed * tariff[2]


def total(measures: list[list[int]]) -> list[int]:
    return list(map(sum, zip(*measures, strict=True))) or [0] * len(FIELDS)


def named(measure: list[int]) -> dict[str, int]:
    return dict(zip(FIELDS, measure, strict=True))
