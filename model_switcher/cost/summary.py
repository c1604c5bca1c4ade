"""Brings a conversation's running totals up to date with its ledger."""

from __future__ import annotations

from model_switcher.cost import request, savings, tally
from model_switcher.cost.conversations import MAIN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from model_switcher.config import Config
    from model_switcher.cost.ledger import Ledger
    from model_switcher.cost.request import Request

_COST, _UNPRICED = tally.FIELDS.index("cost"), tally.FIELDS.index("unpriced")


def summarize(ledger: Ledger, earlier: dict[str, Any], config: Config, agreed: dict[str, Any]) -> dict[str, Any]:
    """The sums of `tally.FIELDS`, this turn's requests and cost by model, and the main thread's last request.

    Only the ledger's changes are priced, unless the `earlier` figures no longer hold.
    """
    main = ledger.reader(MAIN)
    roles = savings.roles(ledger, agreed)
    meter = tally.Meter(config.prices, savings.Counterfactual(agreed, config, roles) if agreed else None)
    changes = ledger.changes
    if changes is None or not _still_holds(earlier, roles, main.turn, main.turn_at):
        earlier, changes = {}, [(None, row) for row in ledger.requests().values()]
    figures = {"total": tally.named(tally.total([])), "turn": {}, "unpriced": {}, "latest": 0, **earlier}
    if figures.get("turn_number") != main.turn:
        figures["turn"] = {}

    def add(rows: Iterable[Request], sign: int) -> None:
        measures = []
        for row in rows:
            measures.append(measure := meter.measure(row))
            if len(measures) > 1000:  # keeps memory flat
                measures = [tally.total(measures)]
            model, turn = row[request.MODEL], row[request.TURN]
            if measure[_UNPRICED]:
                figures["unpriced"][model] = figures["unpriced"].get(model, 0) + sign
            if turn == request.OWN_FILE:
                figures["latest"] = max(figures["latest"], row[request.AT])
            if turn == main.turn or (turn == request.OWN_FILE and row[request.AT] >= main.turn_at):
                count, cost = figures["turn"].get(model, (0, 0))
                figures["turn"][model] = (count + sign, cost + sign * measure[_COST])
        for name, value in tally.named(tally.total(measures)).items():
            figures["total"][name] += sign * value

    add((old for old, _ in changes if old), -1)
    add((new for _, new in changes), 1)
    last = main.last.get(MAIN)
    return {
        **figures,
        "last": last and dict(zip(("model", "effort", "at", "cached", "cache_life"), last[1:], strict=False)),
        "turn_number": main.turn,
        "roles": roles,
        "threads": list(ledger.threads) if agreed else [],
    }


def _still_holds(earlier: dict[str, Any], roles: dict[str, str], turn: int, turn_at: float) -> bool:
    """Not if an agent already counted has a new role, or one of its requests belongs to a turn that has just shown."""
    if not earlier or any(earlier["roles"].get(thread) != roles.get(thread) for thread in earlier["threads"]):
        return False
    return bool(earlier["turn_number"] == turn or earlier["latest"] < turn_at)
