"""What the mod knows about a conversation, and routes in the form that it applies."""

from __future__ import annotations

import json
import os

from model_switcher import models

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

ALIASES_SINCE = (2, 1, 309)
MACHINE_MESSAGE = "<task-notification>"  # stands in for text that the mod knows no person typed
_HUMAN_ORIGINS = ("composer", "bridge", "sdk", "slack-ping")
_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")


def facts_for(session: str) -> dict[str, Any]:
    """Empty unless the mod is live in this very conversation: a nested client inherits the variable."""
    try:
        facts = json.loads(os.environ.get("MODEL_SWITCHER_MOD") or "{}")
    except ValueError:
        return {}
    return facts if isinstance(facts, dict) and facts.get("session") == session else {}


def typed_by_a_person(facts: dict[str, Any]) -> bool:
    return facts.get("origin", "composer") in _HUMAN_ORIGINS


def asks_haiku(config: dict[str, Any]) -> bool:
    return bool(config["haiku.enabled"] and not config["jev.enabled"])


def denotes(name: str, model: str) -> bool:
    """Whether a configured name stands for this model. Which version an alias means varies by client."""
    if name in models.FAMILIES:
        return name == models.family(model) or model == _alias_override(name)
    return models.same(name, model)


def _alias_override(alias: str) -> str | None:
    return os.environ.get(f"ANTHROPIC_DEFAULT_{alias.upper()}_MODEL")


def on_a_cloud() -> bool:
    return any(os.environ.get(name, "").lower() in ("1", "true") for name in _CLOUDS)


def default_effort(facts: dict[str, Any]) -> str | None:
    return models.facts(facts.get("model", "")).get("default_effort")


def effort_chosen(facts: dict[str, Any]) -> bool:
    if facts.get("effort_chosen") or facts.get("settings_effort") or os.environ.get("CLAUDE_CODE_EFFORT_LEVEL"):
        return True
    usual = default_effort(facts)
    return usual is not None and facts.get("effort", usual) != usual


def route(name: str, effort: str | None, facts: dict[str, Any], *, pinned: bool = False) -> dict[str, Any]:
    """The session's own model is left unnamed, which keeps its [1m] suffix and the client's own retries."""
    elsewhere = not denotes(name, facts["model"])
    result: dict[str, Any] = {"name": name, "effort": effort, "elsewhere": elsewhere, "pinned": pinned}
    if elsewhere or facts.get("carried"):
        result["model"] = _sendable(name, facts)
    if not pinned:
        result["defaultEffort"] = default_effort(facts)  # any other level at the request is the user's choice
    return result


def _sendable(name: str, facts: dict[str, Any]) -> str:
    version = tuple(int(part) for part in facts["version"].partition("-")[0].split("."))
    alias = name.removesuffix("[1m]")
    if alias not in models.FAMILIES or version >= ALIASES_SINCE:
        return name
    return _alias_override(alias) or models.canonical(alias)


def with_more_effort(running: dict[str, Any], effort: str | None) -> dict[str, Any]:
    """Whichever of the two levels is higher. None stands for the usual one."""

    def height(level: str | None) -> int:
        return models.EFFORTS.index(level or running.get("defaultEffort") or "medium")

    return {**running, "effort": max(running["effort"], effort, key=height)}
