"""installed.json: what uninstalling needs to know. It is written before the changes that it describes."""

import json
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from model_switcher import Problem, files
from model_switcher.install import changes
from model_switcher.install.layout import Layout

FORMAT = 1


@dataclass
class Manifest:
    format: int = FORMAT
    version: str = ""
    complete: bool = False  # false while an install is under way
    config_dir: str | None = None  # None for the home's parent, so that a copied profile acts on itself
    python: str = ""
    checksum: str = ""  # of the installed program
    skip_model: bool = False
    session_models: list[str] = field(default_factory=list)  # what we may have set `model` to
    previous: dict[str, Any] = field(default_factory=dict)  # the settings that ours replaced
    kept_empty: list[str] = field(default_factory=list)  # hook containers that the user had, empty
    created: list[str] = field(default_factory=list)  # in the config directory
    backups: dict[str, str] = field(default_factory=dict)
    policy_lines: list[int] = field(default_factory=list)  # checksums of what we wrote in CLAUDE.md

    def encode(self) -> bytes:
        model = self.previous.get("model")
        record = {**vars(self), "previous_model": model if isinstance(model, str) else None}
        return json.dumps(record, indent=2).encode() + b"\n"


def load(layout: Layout) -> Manifest | None:
    """None if there is none, or if it is damaged or another program's."""
    try:
        record = files.parse_object(changes.read(layout.manifest) or b"", "")
    except Problem:
        return None
    if isinstance(record.get("format"), int) and record["format"] > FORMAT:
        raise Problem(f"{layout.manifest} was written by a newer model-switcher; use that version")
    if not _is_well_formed(record):
        return None
    return Manifest(**{entry.name: record[entry.name] for entry in fields(Manifest)})


def _is_well_formed(record: dict[str, Any]) -> bool:
    blank = asdict(Manifest())
    for name, default in blank.items():
        if name not in record or not isinstance(
            record[name], (type(default), str) if default is None else type(default)
        ):
            return False
    names = [*record["session_models"], *record["kept_empty"], *record["created"], *record["backups"].values()]
    return all(isinstance(name, str) for name in names) and all(type(n) is int for n in record["policy_lines"])
