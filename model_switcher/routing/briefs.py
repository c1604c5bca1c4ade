"""Routes the briefs that Claude writes for its own subagents."""

from __future__ import annotations

from model_switcher import models
from model_switcher.routing import ladder
from model_switcher.routing.conversation import Conversation
from model_switcher.routing.decide import Decision
from model_switcher.routing.score import assess

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection

    from model_switcher.config import Config
    from model_switcher.routing.score import Assessment, Scorer


def assess_brief(description: str, prompt: str, agent_type: str, scorer: Scorer) -> Assessment:
    return assess(f"{description}\n{prompt}", Conversation(), scorer)


def is_eligible(agent_type: str, config: Config) -> bool:
    return agent_type.lower() in ("explore", *config["routing.generic_agents"])


def may_be_lookup(description: str, prompt: str, agent_type: str, config: Config, scorer: Scorer) -> bool:
    """Whether a judge could plausibly confirm this brief as a lookup."""
    return is_eligible(agent_type, config) and assess_brief(description, prompt, agent_type, scorer).score < 2


def decide_brief(
    description: str,
    prompt: str,
    agent_type: str,
    parent_model: str | None,
    config: Config,
    scorer: Scorer,
    avoid: Collection[str] = (),
    tier: str | None = None,
) -> Decision | None:
    """None leaves the call alone. A decision with `lookup` moves it down; any other moves it up to its `agent`."""
    if not is_eligible(agent_type, config):
        return None
    decision = Decision(assess_brief(description, prompt, agent_type, scorer), config, tier)
    if models.canonical(decision.model) in avoid:
        return None
    rise = ladder.rank(decision.model, config) - ladder.rank(parent_model or config["models.simple"], config)
    down = decision.lookup and config["models.lookup"] and rise < 0
    up = decision.tier != "simple" and agent_type.lower() != "explore" and rise > 0
    decision.moved = True
    return decision if up or down else None
