"""What is known about a conversation before a turn starts."""

from __future__ import annotations

from model_switcher import models

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from typing import Any


class Conversation:
    def __init__(
        self,
        *,
        first: bool = True,
        permission_mode: str | None = None,
        context_tokens: int | None = None,
        idle_s: float | None = None,
        cache_ttl_s: int = 300,
        prev_assistant_tail: str = "",
        prev_outcome: dict[str, Any] | None = None,
        compacted: bool = False,
        delegating: bool = False,
        base: str | None = None,
        current: str | None = None,
        effort_chosen: bool = False,
        effort_breaks_cache: bool = False,
        avoid: Collection[str] = (),
        memory: dict[str, Any] | None = None,
    ) -> None:
        self.first = first
        self.permission_mode = permission_mode
        self.context_tokens = context_tokens
        self.idle_s = idle_s
        self.cache_ttl_s = cache_ttl_s
        self.prev_assistant_tail = prev_assistant_tail
        self.prev_outcome = prev_outcome
        self.compacted = compacted  # since the last reply, so no model holds a cache
        self.delegating = delegating  # the main thread cannot switch; work moves to an agent
        self.base = base  # a model that the user chose; nothing routes below it
        self.current = current  # the model that gave the last reply, and holds the cache
        self.effort_chosen = effort_chosen
        self.effort_breaks_cache = effort_breaks_cache  # true of every model on Bedrock and Vertex
        self.avoid = avoid  # canonical ids of models that failed lately
        self.memory = memory if isinstance(memory, dict) else {}  # the previous decision's `memory`

    def holds_cache(self, model: str) -> bool:
        return models.same(model, self.current) and not self.compacted and (self.idle_s or 0) < self.cache_ttl_s

    def recall(self, name: str, default: float, most: float) -> float:
        """A remembered number from 0 to `most`. The memory has been on disk, so anything may be in it."""
        value = self.memory.get(name)
        return value if isinstance(value, int | float) and 0 <= value <= most else default
