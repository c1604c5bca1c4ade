"""What a recorded conversation would have cost on other models, cache rewrites included."""

from model_switcher import models
from model_switcher.history.steps import Step
from model_switcher.prices import Prices, Rates

REACH = 6  # requests on other models that a cache survives: the API looks back about 20 blocks for it


class Tokens:
    """A turn's tokens. Only its first request depends on which model holds a cache."""

    def __init__(self, step: Step, prices: Prices, cache_ttl_s: int) -> None:
        replies = list(step.turn.replies.values())
        first = replies[0].counts
        every = [*(reply.counts for reply in replies), *(counts for work in step.work for counts in work.routed)]
        output, fresh, read, short, long = map(sum, zip(*every, strict=True))
        self.prices, self.long_lived = prices, cache_ttl_s > 300
        self.prompt = sum(first[1:])
        self.uncached = not read + short + long  # as behind a proxy that has no cache, where a switch is free
        self.output, self.fresh = output, fresh - first[1]
        self.read, self.written = read - first[2], short + long - first[3] - first[4]
        self.requests, self.context = len(replies), replies[-1].context_tokens
        self.start, self.end, self.compacted = step.turn.at, replies[-1].at, step.compacted
        self.known: dict[tuple[str, int], float] = {}

    def cost(self, model: str, cached: int) -> float:
        """Most policies agree on most turns, so answers are kept."""
        if (model, cached) not in self.known:
            rates = self.prices.rates(model, self.prompt)
            self.known[model, cached] = self._at(rates, cached) if rates else 0.0
        return self.known[model, cached]

    def _at(self, rates: Rates, cached: int) -> float:
        if self.uncached:
            return rates.cost(self.output, self.fresh + self.prompt, 0, 0, 0)
        written = self.written + self.prompt - cached
        short, long = (0, written) if self.long_lived else (written, 0)
        return rates.cost(self.output, self.fresh, self.read + cached, short, long)


class Bill:
    """Follows each model's cache through one conversation."""

    def __init__(self, cache_ttl_s: int) -> None:
        self.cache_ttl_s, self.requests = cache_ttl_s, 0
        self.caches: dict[str, tuple[int, float, int]] = {}  # tokens, and when last used, by the clock and in requests

    def charge(self, tokens: Tokens, model: str) -> float:
        model = models.canonical(model)
        if tokens.compacted:
            self.caches.clear()
        size, at, requests = self.caches.get(model, (0, 0, 0))
        alive = tokens.start - at < self.cache_ttl_s and self.requests - requests <= REACH
        self.requests += tokens.requests
        self.caches[model] = (tokens.context, tokens.end, self.requests)
        return tokens.cost(model, min(size, tokens.prompt) if alive else 0)
