"""Carries out an install or an uninstall, one at a time."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from model_switcher import files
from model_switcher.install import backward, changes, forward, program
from model_switcher.install.changes import Plan
from model_switcher.install.layout import Layout

DISPOSABLE = ("cache", "state")


def install(layout: Layout, skip_model: bool | None, dry_run: bool) -> Plan:
    if dry_run or not _lock_file(layout).exists():
        plan = forward.plan_install(layout, skip_model)  # a refusal must not leave even a lock behind
    if not dry_run:
        with locked(layout):
            plan = forward.plan_install(layout, skip_model)
            changes.apply(plan)
            program.compile_package(layout, changed=bool(plan.changes))
    return plan


def uninstall(layout: Layout, dry_run: bool) -> Plan:
    if dry_run or not _lock_file(layout).exists():
        plan = backward.plan_uninstall(layout)
        if dry_run or not (plan.changes or layout.home.exists()):
            return plan
    with locked(layout):
        plan = backward.plan_uninstall(layout)
        changes.apply(plan)
        for folder in (layout.package, *(layout.home / name for name in DISPOSABLE)):
            shutil.rmtree(folder, ignore_errors=True)
    changes.remove_if_empty(layout.home)
    return plan


def _lock_file(layout: Layout) -> Path:
    return layout.home / "state" / ".install.lock"


@contextmanager
def locked(layout: Layout) -> Iterator[None]:
    path = _lock_file(layout)
    while True:
        lock = files.Lock(str(path), wait_s=120)
        with lock:
            if _is_open(path, lock.descriptor):  # unless an uninstall removed it while we waited
                _sweep(layout)
                yield
                return


def _is_open(path: Path, descriptor: int) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(path.stat(), os.fstat(descriptor))
    return False


def _sweep(layout: Layout) -> None:
    """Remove what a killed run had staged."""
    ours = [path for root in (layout.package, layout.mod) for path in root.rglob(changes.STAGED)]
    linked = (Path(os.path.realpath(path)).parent for path in (layout.settings, layout.memory, layout.config))
    folders = {layout.config_dir, layout.agents, layout.route_command.parent, layout.home, layout.replaced, *linked}
    for path in [*ours, *(path for folder in folders for path in folder.glob(changes.STAGED))]:
        path.unlink(missing_ok=True)
