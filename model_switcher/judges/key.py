"""The Jev API key: from the environment, else from a file that only its owner can read."""

import os
import stat

from model_switcher import Problem, paths

MAX_BYTES = 1024


def find() -> str | None:
    if key := os.environ.get("TYPESAFE_API_KEY", "").strip():
        return _checked(key, "TYPESAFE_API_KEY")
    path = paths.home("jev-api-key")
    try:
        status = os.lstat(path)
        if not stat.S_ISREG(status.st_mode):
            raise Problem(f"{path} must be a regular file, not a link or folder")
        if os.name == "posix" and status.st_mode & 0o077:
            raise Problem(f"other users can access {path}; run chmod 600 on it")
        if status.st_size > MAX_BYTES:
            raise Problem(f"{path} is larger than {MAX_BYTES:,} bytes; it should hold only the key")
        with open(path, encoding="utf-8-sig", errors="replace") as stream:
            key = stream.read().strip()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Problem(f"cannot read {path}: {error.strerror}") from error
    return _checked(key, path) if key else None


def _checked(key: str, source: str) -> str:
    plain = key.isascii() and key.isprintable() and not any(c in key for c in " \"'")
    if not plain or key.startswith("TYPESAFE_API_KEY"):
        raise Problem(f"{source} must hold the key alone, with no quotes, spaces or name before it")
    return key
