"""The configured models in order, and the steps up and down between them."""

from __future__ import annotations

from functools import cache

from model_switcher import models
from model_switcher.options import TIER_AGENTS, TIERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from model_switcher.config import Config


class Rung:
    def __init__(self, tier: str, model: str, lower: float) -> None:
        self.tier, self.model, self.lower = tier, model, lower


def rungs(config: Config) -> tuple[Rung, ...]:
    """Cheapest first. `models.lookup` is no rung: a lookup is a kind of simple prompt."""
    return _rungs(_models(config), config["complexity.standard_threshold"], config["complexity.threshold"])


def _models(config: Config) -> tuple[str, ...]:
    return config["models.simple"], config["models.standard"], config["models.complex"]


@cache
def _rungs(names: tuple[str, ...], standard: float, complex_: float) -> tuple[Rung, ...]:
    return tuple(Rung(*rung) for rung in zip(TIERS, names, (0, standard, complex_), strict=True) if rung[1])


def for_score(score: float, config: Config) -> Rung:
    return [rung for rung in rungs(config) if score >= rung.lower][-1]


def for_tier(tier: str, config: Config) -> Rung:
    """With two tiers, standard work belongs to the upper one."""
    return next(rung for rung in rungs(config) if tier == "lookup" or TIERS.index(rung.tier) >= TIERS.index(tier))


def rank(model: str, config: Config) -> float:
    """Orders any model against the ladder: a rung's index, or a fraction for a model between rungs."""
    return ranker(config)(model)


def ranker(config: Config) -> Callable[[str], float]:
    """`rank` for one ladder, quick enough for the millions of calls of a replay."""
    return _ranker(_models(config), config["models.lookup"])


@cache
def _ranker(names: tuple[str, ...], lookup: str | None) -> Callable[[str], float]:
    return cache(lambda model: _rank(model, names, lookup))


def _rank(model: str, names: tuple[str, ...], lookup: str | None) -> float:
    steps = [name for name in names if name]
    for index, name in enumerate(steps):
        if models.same(name, model):
            return index
    strength = models.strength(model)
    if strength is None:
        return -1 if models.same(model, lookup) else 0
    known = [(index, other) for index, name in enumerate(steps) if (other := models.strength(name)) is not None]
    for index, other in known:
        if strength <= other:
            return index if strength == other else index - 0.5
    return known[-1][0] + 0.5 if known else 0


def below(model: str, config: Config, avoid: Collection[str] = (), floor: str | None = None) -> str | None:
    """The next model down that has not failed, and is no weaker than `floor`."""
    lowest = rank(floor, config) if floor else -1
    weaker = [rung.model for rung in rungs(config) if lowest <= rank(rung.model, config) < rank(model, config)]
    choices = [floor, *weaker] if floor and lowest < rank(model, config) else weaker
    return next((choice for choice in reversed(choices) if models.canonical(choice) not in avoid), None)


def above(model: str, config: Config, cap_tier: str = "complex", avoid: Collection[str] = ()) -> str | None:
    """The next model up that has not failed, in a tier no higher than `cap_tier`."""
    allowed = [rung.model for rung in rungs(config) if TIERS.index(rung.tier) <= TIERS.index(cap_tier)]
    stronger = (choice for choice in allowed if rank(choice, config) > rank(model, config))
    return next((choice for choice in stronger if models.canonical(choice) not in avoid), None)


def agent_name(tier: str, model: str) -> str:
    """Lower-case letters, digits and hyphens: safe as a file name and as an agent's name."""
    plain = "".join(c if c.isascii() and c.isalnum() else " " for c in model.rpartition("/")[2].lower())
    return "-".join([TIER_AGENTS[tier], *plain.split()])[:64].rstrip("-")


def agent_for(model: str, config: Config) -> str | None:
    """The installed agent that runs this model, if one does."""
    serving = (rung for rung in rungs(config)[1:] if models.same(rung.model, model))
    return next((agent_name(rung.tier, rung.model) for rung in serving), None)


def lines(config: Config, score: float | None = None) -> list[str]:
    """The ladder as `tiers`, `explain` and the installer print it; an arrow marks the band of `score`."""
    steps = rungs(config)
    bands = [(rung.lower, rung.tier, rung.model) for rung in steps]
    if lookup := config["complexity.lookup_threshold"]:
        bands[:1] = [(0, "lookup", config["models.lookup"] or steps[0].model), (lookup, "simple", steps[0].model)]
    width = max(len(model) for _, _, model in bands)
    printed = [f"  routing ladder ({len(steps)} tiers)"]
    for (lower, tier, model), upper in zip(bands, [*(band[0] for band in bands[1:]), None], strict=True):
        if lower == upper:
            continue
        band = f"score >= {lower:g}" if upper is None else f"{lower:g} <= score < {upper:g}".removeprefix("0 <= ")
        here = score is not None and lower <= score and (upper is None or score < upper)
        effort = f"{config[f'effort.{tier}']} effort" if config[f"effort.{tier}"] else ""
        where = f"or delegated to {agent_name(tier, model)}" if tier in TIER_AGENTS else ""
        printed.append(f"  {'->' if here else '':2} {band:20} {tier:9} {model:{width}}  {effort:13} {where}".rstrip())
    return printed
