"""What a check reports."""

from dataclasses import dataclass

OK, NOTE, PROBLEM = "ok", "note", "problem"
REINSTALL = "run model-switcher install"
FRESH_COPY = "run ./install.sh from a fresh clone"
REPAIR = f"{REINSTALL}; if that does not help, {FRESH_COPY}"


@dataclass(frozen=True)
class Finding:
    level: str  # only a PROBLEM changes the exit code
    message: str
    fix: str | None = None


def ok(message: str) -> Finding:
    return Finding(OK, message)


def note(message: str, fix: str | None = None) -> Finding:
    return Finding(NOTE, message, fix)


def problem(message: str, fix: str) -> Finding:
    return Finding(PROBLEM, message, fix)
