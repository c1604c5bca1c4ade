"""The decision log: owner-only JSON lines, rotated once, safe under concurrent writers."""

from __future__ import annotations

import json
import os
import time

from model_switcher import files, paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

ROTATE_BYTES = 2 << 20


def path() -> str:
    return paths.home("logs", "jev.jsonl")


def timestamp() -> str:
    """UTC in the transcripts' own format, so that the two sort together."""
    now = time.time()
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now)) + f".{int(now % 1 * 1000):03}Z"


def write(event: str, **fields: Any) -> None:
    """A log that cannot be written must not stop routing; `status` checks that it can be."""
    line = json.dumps({"timestamp": timestamp(), "event": event, **fields}).encode() + b"\n"
    target = path()
    try:
        with files.Lock(os.path.join(os.path.dirname(target), ".lock")):
            if os.path.exists(target) and os.path.getsize(target) >= ROTATE_BYTES:
                os.replace(target, target + ".1")
            files.append(target, line)
    except OSError:
        return


class Reader:
    """Remembers its place in each file by the file's first line: rotation changes names and reuses inodes."""

    def __init__(self) -> None:
        self.offsets: dict[bytes, int] = {}

    def fresh(self) -> Iterator[dict[str, Any]]:
        earlier, self.offsets = self.offsets, {}
        for name in (path() + ".1", path()):
            try:
                with open(name, "rb") as stream:
                    identity = stream.readline()
                    start = stream.seek(self.offsets.get(identity, earlier.get(identity, 0)))
                    whole = stream.read().rpartition(b"\n")
            except FileNotFoundError:
                continue
            self.offsets[identity] = start + len(whole[0]) + len(whole[1])
            yield from filter(None, map(files.parse_or_none, whole[0].split(b"\n")))


def records() -> Iterator[dict[str, Any]]:
    """Every whole record, oldest first."""
    return Reader().fresh()
