"""Transcript lines in the client's own shape, and a conversation on disk to put them in."""

import json
import time
from datetime import datetime, timezone

from tests.support.profile import write_json

SONNET, OPUS, FABLE, HAIKU = "claude-sonnet-5", "claude-opus-5-6", "claude-fable-5-2", "claude-haiku-5-5"
NOON = datetime(2026, 12, 1, 12, tzinfo=timezone.utc).timestamp()
M = 1_000_000


def stamp(at):
    """Seconds after NOON, or a time as it is to be written."""
    if isinstance(at, str):
        return at
    return datetime.fromtimestamp(NOON + at, timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def soon(seconds=1):
    return time.time() - NOON + seconds


def usage(out=0, fresh=0, read=0, short=0, long=0, **more):
    return {
        "input_tokens": fresh,
        "cache_creation_input_tokens": short + long,
        "cache_read_input_tokens": read,
        "output_tokens": out,
        "cache_creation": {"ephemeral_1h_input_tokens": long, "ephemeral_5m_input_tokens": short},
        **more,
    }


def reply(key, model=SONNET, at=0, block=None, stop="end_turn", line=None, **counts):
    content = [block or {"type": "text", "text": "done"}]
    message = {"id": key, "role": "assistant", "model": model, "content": content, "stop_reason": stop}
    record = {"isSidechain": False, "message": {**message, "usage": usage(**counts)}, "type": "assistant"}
    return {**record, "timestamp": stamp(at), **(line or {})}


def call(name, key="t1", **arguments):
    return {"type": "tool_use", "id": key, "name": name, "input": arguments}


def user(content, at=0, **more):
    message = {"role": "user", "content": content}
    return {"isSidechain": False, "type": "user", "message": message, "timestamp": stamp(at), **more}


def result(content="ok", detail=None, **more):
    return user([{"tool_use_id": "t1", "type": "tool_result", "content": content, **more}], toolUseResult=detail)


def notification(at=0):
    return user("<task-notification>done</task-notification>", at, origin={"kind": "task-notification"})


def boundary(**metadata):
    return {"isSidechain": False, "type": "system", "subtype": "compact_boundary", "compactMetadata": metadata}


def encode(*records):
    """Bytes pass through as they are."""
    lines = (r if isinstance(r, bytes) else json.dumps(r, separators=(",", ":")).encode() + b"\n" for r in records)
    return b"".join(lines)


def append(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as stream:
        stream.write(encode(*records))
    return path


class Chat:
    def __init__(self, profile, session="s1", project="-work-app"):
        self.profile, self.session = profile, session
        self.path = profile.config_dir / "projects" / project / f"{session}.jsonl"
        self.agents = self.path.with_suffix("") / "subagents"
        self.payload = {"session_id": session, "transcript_path": str(self.path)}

    def add(self, *records):
        append(self.path, *records)
        return self

    def agent(self, name, *records, **meta):
        if meta:
            write_json(self.agents / f"agent-{name}.meta.json", meta)
        return append(self.agents / f"agent-{name}.jsonl", *records)

    def routed(self, moved, **more):
        """What the hooks note when they move a conversation; `moved` gives each model's seconds after NOON."""
        saved = {"moved": {model: NOON + at for model, at in moved.items()}, **more}
        (folder := self.profile.home / "state").mkdir(parents=True, exist_ok=True)
        (folder / f"{self.session}.state").write_text(json.dumps(saved))
        return self

    def line(self, env=None, **payload):
        return self.profile.statusline({**self.payload, **payload}, env={"NO_COLOR": "1", **(env or {})}).rstrip("\n")

    def segment(self, name, **payload):
        return next((part for part in self.line(**payload).split(" | ") if part.startswith(name)), None)


def report(profile, *args, **options):
    return json.loads(profile.cli("report", "--json", *args, **options).stdout)


def cost(profile, *args):
    return round(report(profile, *args)["totals"]["cost_usd"], 9)
