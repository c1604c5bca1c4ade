"""Everything the commands print goes through here, so nothing can carry a terminal escape."""

import json
import sys
import time
from collections.abc import Iterable, Sequence

from model_switcher.text import columns, printable


def say(*lines: str) -> None:
    """Each argument is one line."""
    for line in lines or ("",):
        print(printable(line).rstrip())


def warn(line: str) -> None:
    print(f"model-switcher: {printable(line)}", file=sys.stderr)


def say_json(value: object, indent: int | None = 2) -> None:
    print(json.dumps(value, indent=indent))


def table(rows: Iterable[Sequence[str]], align: str, indent: str = "  ") -> None:
    for line in columns([list(row) for row in rows], align):
        say(indent + line)


def bar(share: float, width: int = 20) -> str:
    return "█" * round(max(0.0, min(share, 1.0)) * width)


class Progress:
    """Call with (done, total). Shows on stderr, and only once the work has proved slow."""

    def __init__(self, label: str) -> None:
        self.label, self.live = label, sys.stderr.isatty()
        self.due = time.monotonic() + (0.5 if self.live else 2)
        self.shown = False

    def __call__(self, done: float, total: float) -> None:
        if done >= total:
            if self.shown and self.live:
                print("\r\033[K", end="", file=sys.stderr, flush=True)
        elif time.monotonic() >= self.due:
            self.shown, self.due = True, time.monotonic() + (0.1 if self.live else 2)
            print(f"{self.label} {done / total:.0%}", end="\r" if self.live else "\n", file=sys.stderr, flush=True)
