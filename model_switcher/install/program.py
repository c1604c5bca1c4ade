"""The program's own files: its copy in the home, and the plugin folder that holds the mod."""

import compileall
import hashlib
import json
import os
import py_compile
import shlex
from pathlib import Path

from model_switcher import Problem, paths
from model_switcher.install import changes
from model_switcher.install.changes import Plan
from model_switcher.install.layout import AGENT_HOOK, BRIDGE, NAME, PROMPT_HOOK, STATUSLINE, Layout

# The prompt hook comes first: it is how a copy knows that it is installed.
SCRIPTS = {PROMPT_HOOK: "hooks", AGENT_HOOK: "hooks", BRIDGE: "hooks", STATUSLINE: "statusline"}
BUNDLED = ("agents", "bin", "config", "hooks", "statusline")
_PLUGIN = Path(".claude-plugin", "plugin.json")


def _files_under(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.is_file())
    return sorted(path for path in found if "__pycache__" not in path.parts and not path.name.startswith("."))


def _shipped(*parts: str) -> bytes:
    return Path(paths.bundle(*parts)).read_bytes()


def _package(layout: Layout) -> dict[Path, bytes]:
    """Laid out as in a wheel, so that the installed copy has all it needs to install again."""
    source = Path(paths.PACKAGE)
    copies = {path.relative_to(source): path for path in _files_under(source)}
    for folder in BUNDLED:
        root = Path(paths.bundle(folder))
        copies.update({Path("bundle", folder, path.relative_to(root)): path for path in _files_under(root)})
    copies[Path("bundle", _PLUGIN)] = Path(paths.bundle(), _PLUGIN)
    return {layout.package / name: path.read_bytes() for name, path in copies.items()}


def _launcher(python: str) -> bytes:
    """Both sh and Python read this file. A #! line could not hold a path with spaces."""
    quoted = shlex.quote(python)
    start = f'#!/bin/sh\n""":"\n[ -x {quoted} ] && exec {quoted} -I -S "$0" "$@"\nexec python3 -I "$0" "$@"\n"""\n'
    return start.encode(errors="surrogateescape") + _shipped("bin", NAME).partition(b"\n")[2]


def check_home(layout: Layout) -> None:
    """Refuse a home whose files would be mistaken for ours."""
    if (layout.home / "install.sh").exists() and layout.package.exists():
        raise Problem(f"{layout.home} holds a clone; move it elsewhere, or set MODEL_SWITCHER_HOME to another folder")
    if layout.home.name != NAME and not layout.manifest.exists() and not (layout.package / "bundle" / _PLUGIN).exists():
        for path in [*(layout.home / name for name in (*SCRIPTS, NAME)), *_files_under(layout.package)]:
            if path.exists():
                raise Problem(f"{path} is not ours; set MODEL_SWITCHER_HOME to a folder of its own")


def plan_home(plan: Plan, layout: Layout, python: str) -> str:
    """Returns the checksum of the package that it plans."""
    package = _package(layout)
    for path, data in package.items():
        plan.put(path, data)
    for name, folder in SCRIPTS.items():
        plan.put(layout.home / name, _shipped(folder, name), mode=0o755)
    plan.put(layout.launcher, _launcher(python), mode=0o755)
    for path in _files_under(layout.package):
        if path not in package:
            plan.put(path, None)
    return _checksum(layout, package)


def _checksum(layout: Layout, package: dict[Path, bytes]) -> str:
    digest = hashlib.sha256()
    for path in sorted(package):
        digest.update(path.relative_to(layout.home).as_posix().encode() + b"\0" + package[path])
    return digest.hexdigest()


def installed_checksum(layout: Layout) -> str:
    return _checksum(layout, {path: path.read_bytes() for path in _files_under(layout.package)})


def altered_files(layout: Layout) -> list[str]:
    """The names of the missing or changed files outside the package, which the package can restore."""
    bundle = layout.package / "bundle"
    stubs = [
        name
        for name, folder in SCRIPTS.items()
        if changes.read(layout.home / name) != changes.read(bundle / folder / name)
    ]
    return stubs + ([] if layout.launcher.is_file() else [NAME])


def compile_package(layout: Layout, changed: bool) -> None:
    """Hooks may be unable to write bytecode themselves, and compiling takes longer than all their work."""
    mode = py_compile.PycInvalidationMode.TIMESTAMP
    compileall.compile_dir(layout.package, force=changed, quiet=2, invalidation_mode=mode)


def plan_home_removal(plan: Plan, layout: Layout) -> None:
    """The command goes first: without the prompt hook beside it, it would act on the default profile."""
    for name in (NAME, *SCRIPTS):
        plan.put(layout.home / name, None)
    for path in _files_under(layout.package):
        plan.put(path, None)


def mod_files(layout: Layout, python: str) -> dict[Path, bytes]:
    """bridge.json marks the folder as ours, so it comes first; plugin.json makes it load, so it comes last."""
    plugin = {key: value for key, value in json.loads(_shipped(str(_PLUGIN))).items() if key != "commands"}
    modules = {path.name: path.read_bytes() for path in sorted(Path(paths.bundle("hooks")).glob("*.js"))}
    return {
        layout.mod / "bridge.json": _json({"argv": layout.argv(python, BRIDGE)}),
        layout.mod / "home": os.fsencode(f"{layout.home.as_posix()}\n"),  # for hooks/run.sh
        **{layout.mod / "hooks" / name: data for name, data in modules.items()},
        layout.mod / "hooks" / "hooks.json": _json({"modules": ["./register.js"]}),
        layout.mod / _PLUGIN: _json(plugin),
    }


def _json(value: object) -> bytes:
    return json.dumps(value, indent=2).encode() + b"\n"


def owns_mod_folder(layout: Layout) -> bool:
    marked = BRIDGE.encode() in (changes.read(layout.mod / "bridge.json") or b"")
    return marked or mod_files(layout, "").keys() >= set(_files_under(layout.mod))


def plan_mod(plan: Plan, layout: Layout, python: str) -> None:
    if not owns_mod_folder(layout):
        plan.notes.append(f"{layout.mod} is your own folder, so the mod was not installed there")
        return
    wanted = mod_files(layout, python)
    for path in [*wanted, *_installed_modules(layout)]:
        plan.put(path, wanted.get(path))


def _installed_modules(layout: Layout) -> list[Path]:
    return sorted(layout.mod.glob("hooks/*.js"))


def plan_mod_removal(plan: Plan, layout: Layout) -> None:
    if owns_mod_folder(layout):
        bridge, *rest = mod_files(layout, "")
        for path in [*reversed(rest), *_installed_modules(layout), bridge]:
            plan.put(path, None)
