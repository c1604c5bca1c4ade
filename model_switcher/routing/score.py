"""A prompt's difficulty from 0 to 10, with the evidence for every point."""

from __future__ import annotations

from model_switcher.routing import pins, words
from model_switcher.routing.skip import skip_reason

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from model_switcher.routing.conversation import Conversation

MAX_ADJUSTMENT = 3.0
_VERBS = ("refactor", "implement", "migrate", "debug", "audit", "review", "race", "deadlock", "design")


class Scorer:
    """The shipped weights, and what was learned from the user's history."""

    def __init__(
        self,
        terms: dict[str, float] | None = None,
        max_adjustment: float = MAX_ADJUSTMENT,
        topical: Collection[str] = (),
    ) -> None:
        self.terms, self.max_adjustment, self.topical = terms or {}, max_adjustment, topical


class Assessment:
    """All that the policy needs to know of a prompt. No setting can change it."""

    def __init__(self) -> None:
        self.skipped: str | None = None
        self.score = self.base = self.adjustment = 0.0
        self.evidence: list[tuple[str, float]] = []
        self.learned: dict[str, float] = {}
        self.caps: list[str] = []
        self.classifier_loaded = self.follow_up = False
        self.pin = pins.Pin()


def assess(prompt: str, conversation: Conversation, scorer: Scorer, length: int | None = None) -> Assessment:
    """`length` is that of the whole prompt, where `prompt` is only its start."""
    found = Assessment()
    found.skipped = skip_reason(prompt)
    if found.skipped:
        return found
    found.pin, prompt = pins.split(prompt)
    terms = words.learned_terms(prompt)
    found.evidence = [("starting point", 1.5), *((f'"{verb}"', 3.0) for verb in _VERBS if verb in terms)]
    found.base = sum(points for _, points in found.evidence)
    found.learned = {term: scorer.terms[term] for term in sorted(terms) if term in scorer.terms}
    found.adjustment = max(-scorer.max_adjustment, min(sum(found.learned.values()), scorer.max_adjustment))
    found.score = max(0, min(found.base + found.adjustment, 10))
    found.classifier_loaded = bool(scorer.terms)
    found.follow_up = not conversation.first and len(terms) < 3
    return found
