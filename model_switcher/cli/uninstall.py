"""`uninstall`: a dry run unless --yes is given."""

import argparse

from model_switcher.cli import output
from model_switcher.install import run as installer
from model_switcher.install import summary
from model_switcher.install.layout import NAME, Layout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--yes", "-y", action="store_true", help="do it; without this, only show what would change")


def run(args: argparse.Namespace) -> int:
    return remove(not args.yes, "Run it with --yes to do this.")


def remove(dry_run: bool, how_to_confirm: str) -> int:
    layout = Layout.current()
    plan = installer.uninstall(layout, dry_run)
    if not plan.changes:
        output.say(f"{NAME} is not installed in {layout.config_dir}")
        return 0
    output.say(f"{'Would remove' if dry_run else 'Removed'} {NAME} from {layout.config_dir}")
    output.say(*summary.lines(plan, layout), "", f"Your config, classifier, key and logs stay in {layout.home}")
    output.say(f"Nothing was changed. {how_to_confirm}" if dry_run else "Restart Claude Code to finish.")
    return 0
