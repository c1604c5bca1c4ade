"""Measures every installed command as a whole process, beside its baseline, and prints Markdown.

    .venv/bin/python -m tests.benchmarks.speed [--python PATH] [--seeds 3] [--only hooks statusline history commands]

It needs Linux, npm and about 1.5 GB of temporary disk. Each row shows the seed that did worst.
"""

import argparse
import json
import os
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.processes import Command, race
from tests.support import npm
from tests.support.profile import COMPLEX, HARD_BRIEF, REPO, Profile
from tests.support.transcripts import generate

QUICK, SLOW = 100, 3  # rounds
PASTE = "Why does this fail only under load?\n" + "2026-12-01 12:00:00 ERROR worker 7 timed out after 30s\n" * 200


class Bench:
    def __init__(self, root, seed, python=sys.executable):
        self.profile, self.seed = Profile(root), seed
        self.profile.run(python, REPO / "bin" / "model-switcher", "install")
        self.env, self.home = self.profile.env, self.profile.home
        self.settings = json.loads((self.profile.config_dir / "settings.json").read_text())
        python = json.loads((self.home / "installed.json").read_text())["python"]
        self.floor = Command(f'{shlex.quote(python)} -I -S -c "import json, os"', self.env)
        binary = next(npm.fetch("ccusage", "20.0.24").glob("@ccusage/*/bin/ccusage"))
        binary.chmod(0o755)
        self.peer = shlex.quote(str(binary))

    def transcripts(self, **size):
        """Replaces the profile's history, and returns its last main transcript."""
        shutil.rmtree(self.profile.config_dir / "projects", ignore_errors=True)
        self.forget()
        path = generate(self.profile.config_dir, seed=self.seed, **size)["transcripts"][-1]
        os.sync()
        return Path(path)

    def forget(self):
        for folder in ("cache", "usage"):
            shutil.rmtree(self.home / folder, ignore_errors=True)

    def fed(self, line, path, env=None, prepare=bytes, **payload):
        place = {"session_id": path.stem, "transcript_path": str(path), "cwd": str(self.profile.project)}
        data = json.dumps({**place, **payload}).encode()
        return Command(line, {**self.env, **(env or {})}, lambda: data, prepare)

    def cli(self, arguments, **options):
        return Command(f"{shlex.quote(str(self.home / 'model-switcher'))} {arguments}", self.env, **options)


def hooks(bench):
    path = bench.transcripts(mb=200)
    prompt, agent = (bench.settings["hooks"][e][0]["hooks"][0]["command"] for e in ("UserPromptSubmit", "PreToolUse"))
    live = {"session": path.stem, "model": "claude-sonnet-5-6", "version": "2.1.358", "ticket": "1"}
    mod = {"MODEL_SWITCHER_MOD": json.dumps(live)}
    call = {"description": "Redesign the ledger", "prompt": f"{HARD_BRIEF}\n" * 8}
    for name, command in {
        "prompt hook, switching": bench.fed(prompt, path, mod, prompt=COMPLEX),
        "prompt hook, delegating": bench.fed(prompt, path, prompt=COMPLEX),
        "prompt hook, 11 KB paste": bench.fed(prompt, path, mod, prompt=PASTE),
        "agent hook, rewriting": bench.fed(agent, path, tool_name="Agent", tool_input=call),
    }.items():
        yield f"{name}, 200 MB transcript", command, "floor", bench.floor, QUICK


def statusline(bench):
    line = bench.settings["statusLine"]["command"]
    payload = {"model": {"id": "claude-sonnet-5", "display_name": "Sonnet 5"}, "workspace": {"current_dir": "/"}}
    for name, size in (("1 MB", {"mb": 1}), ("200 MB and 200 subagents", {"mb": 200, "subagents": 200})):
        path = bench.transcripts(**size)
        yield f"statusline, repeat, {name}", bench.fed(line, path, **payload), "floor", bench.floor, QUICK
        grown = bench.fed(line, path, prepare=_appender(path), **payload)
        yield f"statusline, after a new reply, {name}", grown, "floor", bench.floor, QUICK
    peer = bench.fed(f"{bench.peer} statusline --offline --no-cache", path, **payload)
    first = bench.fed(line, path, prepare=bench.forget, **payload)
    yield f"statusline, first read, {name}", first, "ccusage statusline", peer, SLOW * 2


def _appender(path):
    with open(path, "rb") as stream:
        stream.seek(-50_000, os.SEEK_END)
        reply = next(line for line in reversed(stream.readlines()) if b'"id":"msg_' in line)

    def append():
        with open(path, "ab") as stream:
            stream.write(reply.replace(b'"id":"msg_', b'"id":"msg_' + os.urandom(4).hex().encode()))

    return append


def history(bench):
    peer = Command(f"{bench.peer} claude daily --offline --json", bench.env)
    for name, sessions in (("100 MB", 20), ("1 GB", 200)):
        bench.transcripts(mb=5, sessions=sessions)
        yield f"report, first run, {name}", bench.cli("report", prepare=bench.forget), "ccusage daily", peer, SLOW
        yield f"report, repeat, {name}", bench.cli("report"), "ccusage daily", peer, SLOW
        for command in ("learn", "tune"):
            yield f"{command}, {name}", bench.cli(command, prepare=bench.forget), "ccusage daily", peer, SLOW


def commands(bench):
    bench.transcripts(mb=5, sessions=20)
    bench.profile.cli("learn", "--apply", "--force", check=False)
    page = bench.profile.root / "report.html"
    plain = ["--version", "tiers", "config get models", "on", "logs", "display", "pricing --offline", "uninstall"]
    for arguments in (*plain, "install", "status || true", "classifier || true", f"report --html > {page}"):
        yield arguments.partition(" |")[0].partition(" >")[0], bench.cli(arguments), "floor", bench.floor, 10
    for arguments in ("explain", "jev --offline"):
        yield arguments, bench.cli(arguments, stdin=COMPLEX.encode), "floor", bench.floor, 10
    row = json.dumps({"session": "a", "prompt": COMPLEX, "context_tokens": 50_000, "idle_s": 30}).encode() + b"\n"
    for count in (1000, 10_000):
        batch = bench.cli("explain --batch", stdin=lambda count=count: row * count)
        yield f"explain --batch, {count:,} prompts", batch, "floor", bench.floor, SLOW


def main():
    groups = {group.__name__: group for group in (hooks, statusline, history, commands)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--python", default=sys.executable, help="the interpreter to install with")
    parser.add_argument("--only", nargs="+", choices=groups, default=list(groups))
    args = parser.parse_args()
    rows = {}
    for seed in range(101, 101 + args.seeds):
        with tempfile.TemporaryDirectory(dir=REPO / ".cache") as root:
            bench = Bench(Path(root), seed, args.python)
            for name, ours, label, baseline, rounds in (case for group in args.only for case in groups[group](bench)):
                mine, theirs = race(ours, baseline, rounds)
                memory = f"{ours.peak_mib():.0f}" + ("" if label == "floor" else f" ({baseline.peak_mib():.0f})")
                row = (mine / theirs, f"{mine * 1000:,.1f}", f"{label}, {theirs * 1000:,.1f}", memory)
                rows[name] = max(row, rows.get(name, row))
    print("| Case | ms | Baseline, ms | Ratio | MiB (ccusage) |\n|---|--:|--:|--:|--:|")
    for name, (ratio, mine, theirs, memory) in rows.items():
        print(f"| {name} | {mine} | {theirs} | {ratio:.2f} | {memory} |")


if __name__ == "__main__":
    main()
