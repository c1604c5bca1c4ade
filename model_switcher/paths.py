"""Where everything lives. Paths are strings: importing pathlib would slow every prompt."""

import os

from model_switcher import files

MANIFEST = "installed.json"
PACKAGE = os.path.dirname(os.path.abspath(__file__))
_ROOT = os.path.dirname(PACKAGE)


def bundle(*parts: str) -> str:
    """A shipped file: beside the package in a clone or an install, inside it in a wheel."""
    packed = os.path.join(PACKAGE, "bundle")
    return os.path.join(packed if os.path.isdir(packed) else _ROOT, *parts)


def is_installed_copy() -> bool:
    """Whether this code runs from a home, which unlike a clone has the hook scripts at its top."""
    return os.path.exists(os.path.join(_ROOT, "complexity_router.py"))


def home(*parts: str) -> str:
    if is_installed_copy():
        return os.path.join(_ROOT, *parts)
    root = _from_environment("MODEL_SWITCHER_HOME") or config_dir("model-switcher")
    return os.path.join(root, *parts)


def config_dir(*parts: str) -> str:
    """Claude Code's profile. An installed copy keeps to the one it was installed in."""
    root = _recorded_config_dir() if is_installed_copy() else None
    root = root or _from_environment("CLAUDE_CONFIG_DIR") or _from_environment("CLAUDE_DIR")
    return os.path.join(root or os.path.expanduser(os.path.join("~", ".claude")), *parts)


def _recorded_config_dir() -> str:
    recorded = files.read_or_empty(os.path.join(_ROOT, MANIFEST)).get("config_dir")
    return recorded if isinstance(recorded, str) else os.path.dirname(_ROOT)


def _from_environment(name: str) -> str | None:
    value = os.environ.get(name)
    return os.path.abspath(os.path.expanduser(value)) if value else None
