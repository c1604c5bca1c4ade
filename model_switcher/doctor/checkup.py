"""Runs every check."""

from collections.abc import Callable, Iterator
from typing import Any

from model_switcher import Problem
from model_switcher.doctor import choices, delegation, wiring
from model_switcher.doctor.evidence import Evidence
from model_switcher.doctor.findings import OK, PROBLEM, Finding, problem
from model_switcher.doctor.site import Site

Check = Callable[[Site], Iterator[Finding]]


def run(roots: list[str]) -> tuple[list[tuple[str, Finding]], dict[str, Any]]:
    """Each finding with its check's name, and the count of what became of the decisions."""
    site = Site()
    evidence = Evidence(site, roots)
    checks: dict[str, Check] = {
        "install": wiring.installation,
        "plugin": wiring.plugin,
        "hooks": wiring.hooks,
        "statusline": wiring.statusline,
        "mod": wiring.mod,
        "client": evidence.client,
        "agents": delegation.agents,
        "policy": delegation.policy_block,
        "command": delegation.route_command,
        "storage": wiring.storage,
        "config": choices.config,
        "models": choices.ladder_models,
        "prices": choices.prices,
        "classifier": choices.classifier,
        "jev": choices.second_opinion,
        "errors": evidence.errors,
        "routing": evidence.routing,
        "outcomes": evidence.misses,
        "delegations": evidence.delegations,
    }
    found: dict[Finding, str] = {}  # an unreadable file stops several checks, and is reported once
    for name, check in checks.items():
        for finding in _findings(check, site):
            found.setdefault(finding, name)
    return [(name, finding) for finding, name in found.items()], evidence.summary()


def _findings(check: Check, site: Site) -> list[Finding]:
    """A check ends with what is true if it found no problem."""
    found: list[Finding] = []
    try:
        found.extend(check(site))
    except (Problem, OSError) as cause:
        found.append(problem(str(cause), "correct that file, and run this again"))
    troubled = any(finding.level == PROBLEM for finding in found)
    return [finding for finding in found if not (troubled and finding.level == OK)]
