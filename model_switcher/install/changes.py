"""A plan is an ordered list of file changes. Planning only reads; `apply` does all the writing."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from model_switcher import Problem, files

MAX_BYTES = 16 << 20
STAGED = ".*.model-switcher-tmp"


@dataclass(frozen=True)
class Change:
    path: Path
    before: bytes | None
    after: bytes | None  # None removes the file
    mode: int  # for a new file; an existing one keeps its own
    detail: str | None  # what to tell the user; None for our own program files, which are only counted


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    emptied: list[Path] = field(default_factory=list)  # folders to remove, if empty, before the last change

    def put(self, path: Path, data: bytes | None, detail: str | None = None, mode: int = 0o644) -> None:
        """Make `path` hold `data`, or remove it for None. Nothing is planned if that is already so."""
        before = self.outcome(path)
        if data != before:
            self.changes.append(Change(path, before, data, mode, detail))

    def outcome(self, path: Path) -> bytes | None:
        """What `path` will hold once the changes so far are made."""
        planned = [change.after for change in self.changes if change.path == path]
        return planned[-1] if planned else read(path)


def read(path: Path) -> bytes | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(status.st_mode):
        raise Problem(f"{path} is not a regular file")
    if status.st_size > MAX_BYTES:
        raise Problem(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    return path.read_bytes()


def apply(plan: Plan) -> None:
    """Write every new file near its place first, so that a full or read-only disk changes nothing.

    What remains is renames and removals, in an order that leaves a working profile after each.
    """
    with _staging(plan.changes) as staged:
        for index, change in enumerate(plan.changes):
            if index == len(plan.changes) - 1:
                _remove_if_empty(plan.emptied)
            try:
                if change.after is None:
                    change.path.unlink(missing_ok=True)
                else:
                    _target(change).parent.mkdir(parents=True, exist_ok=True)
                    os.replace(staged[index], _target(change))
                    del staged[index]
            except OSError as error:
                raise Problem(
                    f"cannot change {change.path}: {error.strerror}. Prompts still work; run this again to finish"
                ) from error


@contextmanager
def _staging(changes: list[Change]) -> Iterator[dict[int, Path]]:
    staged: dict[int, Path] = {}
    try:
        for index, change in enumerate(changes):
            if change.after is not None:
                nearest = next(folder for folder in _target(change).parents if folder.exists())
                staged[index] = nearest / STAGED.replace("*", str(index))
                _stage(change, change.after, staged[index])
        for change in {change.path: change for change in reversed(changes)}.values():
            if read(change.path) != change.before:
                raise Problem(f"another program has just changed {change.path}. Nothing was changed; run this again")
        yield staged
    finally:
        for path in staged.values():
            with suppress(OSError):
                path.unlink()


def _target(change: Change) -> Path:
    """A symlink stays one: the file it points to is what gets replaced."""
    return Path(os.path.realpath(change.path))


def _stage(change: Change, data: bytes, staged: Path) -> None:
    try:
        with open(staged, "wb", opener=files.private) as stream:
            stream.write(data)
            stream.flush()
            os.fsync(stream.fileno())
        staged.chmod(stat.S_IMODE(change.path.stat().st_mode) if change.path.exists() else change.mode)
    except OSError as error:
        raise Problem(f"cannot write {_target(change)}: {error.strerror}. Nothing was changed") from error


def _remove_if_empty(folders: list[Path]) -> None:
    for folder in folders:
        if folder.is_dir() and not folder.is_symlink() and not any(folder.iterdir()):
            folder.rmdir()
