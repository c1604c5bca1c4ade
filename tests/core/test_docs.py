"""The manual agrees with the code."""

import json
import re
import shutil

import pytest

from model_switcher import __version__
from model_switcher.options import GLOBAL, OPT_OUT, OPTIONS, PROJECT
from tests.core import reference
from tests.support.profile import REPO

PAGES = [REPO / "README.md", REPO / "CHANGELOG.md", *sorted((REPO / "docs").glob("*.md"))]


def test_the_command_reference_is_current():
    assert reference.PAGE.read_text() == reference.page(), "run: .venv/bin/python -m tests.core.reference"


def test_the_config_reference_has_every_key_with_its_default_and_scope():
    text = (REPO / "docs" / "configuration.md").read_text()
    rows = re.findall(r"^\| `([a-z_.]+)` \| `(.+?)` \|(.*?)\|", text, re.M)
    scopes = {"": GLOBAL, "set": PROJECT, "off": OPT_OUT}
    documented = {key: (json.loads(default), scopes[scope.strip()]) for key, default, scope in rows}
    assert documented == {key: (default, scope) for key, (default, _, scope) in OPTIONS.items()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for target, _, anchor in (link.partition("#") for link in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text())):
        path = page.parent / target if target else page
        headings = re.findall(r"^#+ (.+)", path.read_text(), re.M)
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings], anchor


def test_the_changelog_starts_with_this_version():
    assert re.search(r"^## (\S+)", (REPO / "CHANGELOG.md").read_text(), re.M)[1] == __version__


def test_the_readmes_commands_work_in_order_in_a_fresh_copy(profile):
    clone = profile.root / "clone"
    shutil.copytree(REPO, clone, ignore=shutil.ignore_patterns(".git", ".venv", ".cache", ".*_cache", "__pycache__"))
    blocks = re.findall(r"^```sh\n(.*?)^```", (REPO / "README.md").read_text(), re.M | re.S)
    lines = [line for block in blocks for line in block.splitlines()]
    assert lines[0].startswith("./install.sh")
    env = {"PATH": f"{profile.home}:{profile.env['PATH']}"}
    for line in lines:
        if line.startswith("tests/run"):  # which is running now
            assert (clone / "tests" / "run").stat().st_mode & 0o100
        else:
            assert profile.run("sh", "-c", line, cwd=clone, env=env).stdout, line
    assert not (profile.config_dir / "settings.json").exists()
