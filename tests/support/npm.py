"""Fetches pinned programs from npm into the checkout's cache."""

import os
import shutil
import subprocess

import pytest

from model_switcher.files import Lock
from tests.support.profile import REPO

CACHE = REPO / ".cache" / "npm"
# Read at import, before a test replaces HOME: npm needs the developer's own registry settings.
NPM_ENV = {name: value for name, value in os.environ.items() if not name.startswith(("ANTHROPIC_", "CLAUDE"))}


def require(program):
    if not shutil.which(program):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"this test needs {program}, which is not installed")


def fetch(package, version):
    """The node_modules folder that holds the package."""
    prefix = CACHE / f"{package.rpartition('/')[2]}-{version}"
    with Lock(str(CACHE / ".lock"), wait_s=900):
        if not (prefix / "complete").exists():
            require("npm")
            command = ["npm", "install", "--ignore-scripts", "--no-audit", "--prefix", prefix, f"{package}@{version}"]
            subprocess.run(command, env=NPM_ENV, check=True, capture_output=True)
            (prefix / "complete").touch()
    return prefix / "node_modules"
