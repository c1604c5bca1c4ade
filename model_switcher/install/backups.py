"""Copies of the user's files from before we first changed them."""

import itertools
from pathlib import Path

from model_switcher.install import changes
from model_switcher.install.changes import Plan
from model_switcher.install.manifest import Manifest


def default(path: Path) -> Path:
    return path.with_name(f"{path.name}.model-switcher.bak")


def recorded(path: Path, record: Manifest) -> Path | None:
    name = record.backups.get(path.name, "")
    return path.with_name(name) if name.startswith(default(path).name) and Path(name).name == name else None


def plan_backup(plan: Plan, path: Path, record: Manifest, already_ours: bool) -> None:
    """One copy for each installation. An older one is never overwritten."""
    data = changes.read(path)
    if data is None and path.name not in record.created:
        record.created.append(path.name)
    if data is None or path.name in record.created or path.name in record.backups:
        return
    first = default(path)
    names = itertools.chain([first], (first.with_name(f"{first.name}.{n}") for n in itertools.count(2)))
    if already_ours and first.exists():
        backup = first  # made by the installation that we take over
    else:
        backup = next(name for name in names if changes.read(name) in (None, data))
        plan.put(backup, data, "a backup", 0o600)
    record.backups[path.name] = backup.name


def original(path: Path, record: Manifest) -> bytes | None:
    backup = recorded(path, record)
    return changes.read(backup) if backup else None


def plan_removal(plan: Plan, path: Path, record: Manifest) -> None:
    """A backup goes only when the restored file makes it redundant."""
    backup = recorded(path, record)
    if backup and backup.exists():
        if changes.read(backup) == plan.outcome(path):
            plan.put(backup, None, "")
        else:
            plan.notes.append(f"{backup} was kept, because {path.name} has changed since")
