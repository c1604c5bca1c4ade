"""Model facts: names, strength, context windows and effort levels."""

from __future__ import annotations

from functools import cache

from model_switcher import files, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

FAMILIES = ("haiku", "sonnet", "opus", "fable")  # weakest first; each is also an alias
EFFORTS = ("low", "medium", "high", "xhigh", "max")
_SMALLEST_WINDOW = 200_000


@cache
def table() -> dict[str, Any]:
    return files.read_object(paths.bundle("config", "pricing.json"))


@cache
def canonical(model: str) -> str:
    """The table's id for an alias, or for a dated, Bedrock, Vertex or [1m] id."""
    name = model.strip().lower().removesuffix("[1m]")
    if "claude-" not in name:
        return str(table()["aliases"].get(name, name))
    parts = name[name.rindex("claude-") :].partition("@")[0].partition(":")[0].split("-")
    if parts[-1][:1] == "v" and parts[-1][1:].isdigit():
        parts.pop()
    if parts[-1] == "latest" or (len(parts[-1]) == 8 and parts[-1].isdigit()):
        parts.pop()
    if parts[-1] == "0":
        parts.pop()
    return "-".join(parts)


def same(one: str | None, other: str | None) -> bool:
    return one is not None and other is not None and canonical(one) == canonical(other)


def family(model: str) -> str | None:
    """The alias of a model's family, which is all that the Agent tool's `model` accepts."""
    name = model.lower().replace("mythos", "fable")
    return next((alias for alias in FAMILIES if alias in name), None)


def strength(model: str) -> int | None:
    """Orders families; None for a model that is not Claude's."""
    alias = family(model)
    return FAMILIES.index(alias) if alias else None


def short(model: str) -> str:
    return canonical(model).removeprefix("claude-")


def facts(model: str) -> dict[str, Any]:
    """A model's row in the bundled table; empty if it has none."""
    row: dict[str, Any] = table()["models"].get(canonical(model), {})
    return row


def window(model: str) -> int:
    """The context that Claude Code allows this model; 4.6 and older need the [1m] suffix for more."""
    return 1_000_000 if model.lower().endswith("[1m]") else int(facts(model).get("window", _SMALLEST_WINDOW))


def efforts(model: str) -> list[str]:
    """The effort levels that Claude Code sends to this model, lowest first."""
    return str(facts(model).get("efforts", "")).split()
