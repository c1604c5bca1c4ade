"""Haiku as the judge. The mod sends the question through the client's own model API."""

from typing import Any

from model_switcher.config import Config
from model_switcher.judges.masking import mask
from model_switcher.judges.opinion import INSTRUCTIONS, Opinion, criteria


def question(prompt: str, config: Config) -> dict[str, Any]:
    """The argument of the mod's `$.model.complete`."""
    menu = "\n".join(f"{tier}: {work}." for tier, work in criteria(config).items())
    unsure = "unsure: It depends on earlier messages that you cannot see, or you cannot tell."
    return {
        "model": config["haiku.model"],
        "system": f"{INSTRUCTIONS}\nAnswer with exactly one of these words.\n{menu}\n{unsure}",
        "prompt": f"<request>\n{mask(prompt)}\n</request>",
        "maxTokens": 16,
        "effort": "low",
        "timeoutMs": round(config["haiku.timeout_seconds"] * 1000),
    }


def opinion(verdict: dict[str, Any], config: Config) -> Opinion:
    """Read the result of `$.model.complete`."""
    usd = config.prices.cost(verdict.get("model") or config["haiku.model"], verdict.get("usage") or {}) or 0
    if not verdict.get("isAnswered"):
        status = {"aborted": "timeout", "empty-reply": "invalid_response"}.get(verdict.get("reason", ""), "http_error")
        return Opinion("haiku", status, usd=usd, http_status=verdict.get("status"))
    word = verdict["text"].strip(" \n.*`\"'").lower()
    if word in criteria(config):
        return Opinion("haiku", "accepted", word, usd)
    return Opinion("haiku", "low_confidence" if word == "unsure" else "invalid_response", usd=usd)
