"""From a prompt and its conversation to a model and an effort level."""

from __future__ import annotations

from model_switcher import models
from model_switcher.routing import ladder
from model_switcher.routing.pins import Pin
from model_switcher.routing.score import assess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from model_switcher.config import Config
    from model_switcher.routing.conversation import Conversation
    from model_switcher.routing.score import Assessment, Scorer

__all__ = ["Decision", "assess", "decide", "route"]


class Decision:
    def __init__(self, assessment: Assessment, config: Config, tier: str | None = None) -> None:
        """Starts as the scored tier, or `tier`, on its own model; the policy then has its say."""
        self.assessment, self.config, self.score = assessment, config, assessment.score
        rung = ladder.for_tier(tier, config) if tier else ladder.for_score(self.score, config)
        self.tier = rung.tier
        sure = self.score < config["complexity.lookup_threshold"] and not assessment.skipped
        self.lookup: bool = tier == "lookup" or (sure and self.tier == "simple")
        self.model: str = (self.lookup and config["models.lookup"]) or rung.model
        self.effort: str | None = None
        self.reason = f"{'a lookup' if self.lookup else self.tier}, score {self.score:.1f}"
        self.moved = self.pinned = False
        self.delegate: str | None = None
        self.memory: dict[str, Any] = {}

    @property
    def agent(self) -> str | None:
        """The installed agent that runs `model`; None for a model that has none."""
        return ladder.agent_for(self.model, self.config)

    @property
    def probabilities(self) -> dict[str, float]:
        return {rung.tier: float(rung.tier == self.tier) for rung in ladder.rungs(self.config)}

    def details(self) -> dict[str, Any]:
        """For the log: no word of the prompt."""
        found = self.assessment
        return {
            "score": round(found.score, 2),
            "base_score": round(found.base, 2),
            "learned_adjustment": round(found.adjustment, 2),
            "lookup_caps": found.caps,
            "classifier_loaded": found.classifier_loaded,
            "thresholds": {
                "lookup": self.config["complexity.lookup_threshold"],
                **{rung.tier: rung.lower for rung in ladder.rungs(self.config)[1:]},
            },
        }

    def evidence(self) -> dict[str, dict[str, float]]:
        """What scored, by name. It quotes the prompt, so it is for content logging only."""
        signals = {name: round(points, 2) for name, points in self.assessment.evidence}
        return {"signals": signals, "learned_terms": self.assessment.learned}


def decide(
    prompt: str,
    conversation: Conversation,
    config: Config,
    scorer: Scorer,
    tier: str | None = None,
    *,
    pin: Pin | None = None,
    length: int | None = None,
) -> Decision:
    return route(assess(prompt, conversation, scorer, length), conversation, config, tier, pin=pin)


def route(
    assessment: Assessment,
    conversation: Conversation,
    config: Config,
    tier: str | None = None,
    *,
    pin: Pin | None = None,
) -> Decision:
    """`tier` is a judge's answer, and `pin` a standing one, which the prompt's own beats."""
    decision = Decision(assessment, config, tier)
    standing = pin or Pin()
    current = conversation.current or conversation.base or config["models.simple"]
    if assessment.skipped:
        decision.model, decision.reason = current, assessment.skipped
    if conversation.base and ladder.rank(decision.model, config) <= ladder.rank(conversation.base, config):
        decision.model = conversation.base
    if pinned := assessment.pin.model or standing.model:
        decision.model, decision.reason, decision.pinned = pinned, "pinned", True
    by_tier = None if conversation.effort_chosen else config[f"effort.{'lookup' if decision.lookup else decision.tier}"]
    decision.effort = assessment.pin.effort or standing.effort or by_tier
    decision.moved = not models.same(decision.model, current)
    decision.delegate = "new" if conversation.delegating and decision.moved else None
    decision.memory = {"score": decision.score}
    return decision
