"""The user's own choice of model or effort, as a prefix or in plain words."""

from __future__ import annotations

from model_switcher import models


class Pin:
    def __init__(self, model: str | None = None, effort: str | None = None, inline: bool = False) -> None:
        self.model, self.effort = model, effort
        self.inline = inline  # the user asked for no delegation

    def __bool__(self) -> bool:
        return bool(self.model or self.effort or self.inline)

    def __str__(self) -> str:
        return "+".join(part for part in (self.model, self.effort) if part)


def parse(spec: str) -> Pin | None:
    """`opus`, `high`, `opus+xhigh` or a full model id; None for anything else."""
    pin = Pin()
    for part in spec.lower().split("+", 2):
        name = part.strip()
        if name in models.EFFORTS and not pin.effort:
            pin.effort = name
        elif _is_model(name) and not pin.model:
            pin.model = name
        else:
            return None
    return pin


def _is_model(name: str) -> bool:
    bare = name.removesuffix("[1m]")
    if bare in models.FAMILIES:
        return True
    plain = bare.isascii() and bare.replace("-", "").isalnum() and len(bare) < 60
    return plain and bare.startswith("claude-") and bool(models.family(bare))


def split(prompt: str) -> tuple[Pin, str]:
    """A prompt's pin, which may be empty, and the prompt without it."""
    spec, colon, _ = prompt[:80].partition(":")
    pin = parse(spec) if colon else None
    return (pin, prompt[len(spec) + 1 :]) if pin else (Pin(), prompt)
