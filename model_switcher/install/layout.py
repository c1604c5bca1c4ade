"""Where an installation's parts go, and which interpreter runs them."""

import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from model_switcher import paths

NAME = "model-switcher"
PROMPT_HOOK, AGENT_HOOK, BRIDGE, STATUSLINE = (
    "complexity_router.py",
    "agent_router.py",
    "mod_bridge.py",
    "cost_statusline.py",
)


@dataclass(frozen=True)
class Layout:
    config_dir: Path
    home: Path

    @classmethod
    def current(cls) -> "Layout":
        """Links are resolved, so that a clone and the installed copy name the same paths."""
        return cls(Path(os.path.realpath(paths.config_dir())), Path(os.path.realpath(paths.home())))

    @property
    def settings(self) -> Path:
        return self.config_dir / "settings.json"

    @property
    def memory(self) -> Path:
        return self.config_dir / "CLAUDE.md"

    @property
    def agents(self) -> Path:
        return self.config_dir / "agents"

    @property
    def route_command(self) -> Path:
        return self.config_dir / "commands" / "route.md"

    @property
    def mod(self) -> Path:
        return self.config_dir / "skills" / NAME

    @property
    def config(self) -> Path:
        return self.home / "config.json"

    @property
    def manifest(self) -> Path:
        return self.home / paths.MANIFEST

    @property
    def package(self) -> Path:
        return self.home / "model_switcher"

    @property
    def launcher(self) -> Path:
        return self.home / NAME

    @property
    def replaced(self) -> Path:
        """Holds a copy of whatever we displaced and had not written ourselves."""
        return self.home / "replaced"

    def argv(self, python: str, script: str) -> list[str]:
        """-I keeps a project's files and PYTHON* variables out; -S skips site-packages, which is slow."""
        return [python, "-I", "-S", (self.home / script).as_posix()]

    def path_line(self) -> str:
        return f'export PATH={shlex.quote(self.home.as_posix())}:"$PATH"'


def interpreter() -> str:
    """This Python by its most lasting name: outside any virtual environment, and never a shim."""
    base = Path(sys.base_prefix)
    exact, general = base / "bin" / f"python3.{sys.version_info.minor}", base / "bin" / "python3"
    if exact.exists():
        # python3 outlives a system upgrade, but may be another version.
        return (general if general.exists() and general.samefile(exact) else exact).as_posix()
    windows = base / "python.exe"
    return (windows if windows.exists() else Path(sys.executable).resolve()).as_posix()
