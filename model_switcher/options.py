"""Every config key: its default, what it accepts, and how far a project may change it."""

from __future__ import annotations

from model_switcher.models import EFFORTS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    # Returns the value in its clean form, or raises ValueError saying what was expected.
    Check = Callable[[Any], Any]

GLOBAL, PROJECT, OPT_OUT = "global", "project", "opt-out"
TIERS = ("simple", "standard", "complex")
TIER_AGENTS = {"standard": "mid-task", "complex": "heavy-task"}  # how each tier's agent's name starts


def _one_of(*choices: object) -> Check:
    def check(value: Any) -> Any:
        value = value.strip().lower() if isinstance(value, str) else value
        if not any(value == choice and type(value) is type(choice) for choice in choices):
            raise ValueError(" or ".join(str(choice).lower() for choice in choices))
        return value

    return check


def _between(low: float, high: float, *, clamp: bool = False) -> Check:
    def check(value: Any) -> Any:
        if type(value) in (int, float) and (low <= value <= high or (clamp and value == value)):
            return min(max(value, low), high)
        raise ValueError(f"a number from {low} to {high}, without quotes")

    return check


def _optional(inner: Check) -> Check:
    return lambda value: None if value is None else inner(value)


def _model(value: Any) -> str:
    name = value.strip() if isinstance(value, str) else ""
    # The name becomes part of a file name, of YAML and of a directive.
    bare = name.lower().removesuffix("[1m]")
    plain = bare.isascii() and all(c.isalnum() or c in "-_.:@/" for c in bare)
    if not (plain and bare[:1].isalnum() and bare[-1].isalnum() and len(name) <= 200):
        raise ValueError("a model alias or id, such as opus or claude-opus-5-6")
    return name if "/" in name else name.lower()


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("text")
    return value


def _names(value: Any) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise ValueError('a list of names, such as ["one", "two"]')
    return [name.strip().lower() for name in value]


def _object(value: Any) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError("an object")
    return value


_flag = _one_of(True, False)
_effort = _optional(_one_of(*EFFORTS))

OPTIONS: dict[str, tuple[Any, Check, str]] = {
    "models.simple": ("sonnet", _model, GLOBAL),
    "models.standard": ("opus", _optional(_model), GLOBAL),
    "models.complex": ("fable", _model, GLOBAL),
    "models.lookup": (None, _optional(_model), GLOBAL),
    "routing.enabled": (True, _flag, PROJECT),
    "routing.mode": ("auto", _one_of("auto", "switch", "delegate", "advise"), PROJECT),
    "routing.tiers": ("auto", _one_of("auto", 2, 3), PROJECT),
    "routing.agents": (True, _flag, PROJECT),
    "routing.generic_agents": (["general-purpose", "claude"], _names, PROJECT),
    "routing.show_decisions": ("changes", _one_of(True, False, "changes"), PROJECT),
    "routing.show_exchange": (False, _flag, OPT_OUT),
    "complexity.threshold": (7, _between(1, 10, clamp=True), PROJECT),
    "complexity.standard_threshold": (3, _between(0, 10, clamp=True), PROJECT),
    "complexity.lookup_threshold": (1, _between(0, 10, clamp=True), PROJECT),
    "effort.lookup": ("low", _effort, PROJECT),
    "effort.simple": (None, _effort, PROJECT),
    "effort.standard": (None, _effort, PROJECT),
    "effort.complex": ("high", _effort, PROJECT),
    "effort.held": ("high", _effort, PROJECT),
    "escalation.enabled": (True, _flag, PROJECT),
    "escalation.failures": (3, _between(2, 20), PROJECT),
    "escalation.per_turn": (1, _between(1, 5), PROJECT),
    "escalation.cap": ("complex", _one_of(*TIERS), PROJECT),
    "jev.enabled": (False, _flag, OPT_OUT),
    "jev.mode": ("route", _one_of("route", "shadow"), GLOBAL),
    "jev.base_url": ("https://api.typesafe.ai", _text, GLOBAL),
    "jev.model": ("jev-1.14.0", _text, GLOBAL),
    "jev.timeout_seconds": (3, _between(0.1, 10), GLOBAL),
    "jev.min_confidence": (0.7, _between(0, 1), GLOBAL),
    "jev.log_content": (False, _flag, OPT_OUT),
    "haiku.enabled": (False, _flag, OPT_OUT),
    "haiku.model": ("haiku", _model, GLOBAL),
    "haiku.timeout_seconds": (3, _between(0.1, 10), GLOBAL),
    "statusline.segments": (None, _optional(_names), GLOBAL),
    "statusline.savings_baseline": (None, _optional(_model), GLOBAL),
    "statusline.wrap_command": (None, _optional(_text), GLOBAL),
    "pricing_usd_per_mtok": ({}, _optional(_object), GLOBAL),
}
SECTIONS = {key.partition(".")[0] for key in OPTIONS if "." in key}


def unknown(key: str) -> str:
    """Names a key that does not exist, with the one that was probably meant."""
    from difflib import get_close_matches

    likely = get_close_matches(key.lower(), [*OPTIONS, *SECTIONS], n=1)
    return f"unknown key {key}" + (f" (did you mean {likely[0]}?)" if likely else "")
