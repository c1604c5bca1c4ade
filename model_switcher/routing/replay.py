"""Decides recorded turns in order, as the hook would have in switch mode."""

from __future__ import annotations

from model_switcher.routing.conversation import Conversation
from model_switcher.routing.decide import assess, route

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from model_switcher.config import Config
    from model_switcher.routing.decide import Decision
    from model_switcher.routing.score import Assessment, Scorer

_COMPACTED_BELOW = 0.7  # a context also shrinks a little when old tool results and thinking are dropped


def next_conversation(row: dict[str, Any], previous: Decision | None, context_before: int = 0) -> Conversation:
    """`row` has the fields of `explain --batch`; the others tell of the turn before it in its conversation."""
    context = row.get("context_tokens")
    first = row.get("first")
    return Conversation(
        first=previous is None and not context if first is None else first,
        permission_mode=row.get("permission_mode"),
        context_tokens=context,
        idle_s=row.get("idle_s"),
        cache_ttl_s=row.get("cache_ttl_s") or 300,
        prev_assistant_tail=row.get("prev_assistant_tail") or "",
        prev_outcome=row.get("prev_outcome"),
        compacted=context is not None and 0 < context < context_before * _COMPACTED_BELOW,
        current=previous.model if previous else None,
        memory=previous.memory if previous else None,
    )


class Replay:
    """Consecutive rows with one `session` are one conversation."""

    def __init__(self, config: Config, scorer: Scorer) -> None:
        self.config, self.scorer = config, scorer
        self.session: object = None
        self.previous: Decision | None = None
        self.context = 0

    def decide(self, row: dict[str, Any], assessment: Assessment | None = None) -> Decision:
        """To try other settings without scoring again, pass the `assessment` of this row's earlier decision."""
        if row.get("session") is None or row["session"] != self.session:
            self.session, self.previous, self.context = row.get("session"), None, 0
        conversation = next_conversation(row, self.previous, self.context)
        assessment = assessment or assess(row["prompt"], conversation, self.scorer, row.get("prompt_chars"))
        self.previous = route(assessment, conversation, self.config)
        self.context = conversation.context_tokens or self.context
        return self.previous
