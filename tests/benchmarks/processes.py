"""Times whole processes against each other, and finds how much memory they need."""

import statistics
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Command:
    """A shell line, as Claude Code would run it. `prepare` runs before it, untimed."""

    line: str
    env: dict
    stdin: Callable[[], bytes] = bytes
    prepare: Callable[[], object] = bytes

    def seconds(self, watch=None):
        self.prepare()
        data, started = self.stdin(), time.perf_counter()
        with subprocess.Popen(
            ["/bin/sh", "-c", self.line],
            env=self.env,
            cwd=self.env["HOME"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ) as process:
            if watch:
                watch(process, data)
            else:
                process.communicate(data)
        assert process.returncode == 0, self.line
        return time.perf_counter() - started

    def peak_mib(self):
        """The peaks of the process and all its workers, added up. Linux only."""
        peaks = {}

        def watch(process, data):
            process.stdin.write(data)
            process.stdin.close()
            while process.poll() is None:
                for pid, name, kib in _tree(process.pid):
                    peaks[pid] = 0 if name == "sh" else kib
                time.sleep(0.001)

        self.seconds(watch)
        return sum(peaks.values()) / 1024


def _tree(pid):
    try:
        status = dict(line.split(":\t", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
        yield pid, status["Name"], int(status["VmHWM"].split()[0])
        for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
            yield from _tree(child)
    except (OSError, KeyError):
        return  # it ended while we looked


def race(ours, baseline, rounds):
    """Median seconds of each, run by turns so that both meet the same noise."""
    ours.seconds(), baseline.seconds()
    times = [(ours.seconds(), baseline.seconds()) for _ in range(rounds)]
    return tuple(map(statistics.median, zip(*times, strict=True)))
