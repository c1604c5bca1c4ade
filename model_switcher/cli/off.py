"""`off`: short for `config set routing.enabled false`."""

import argparse

from model_switcher.cli.config import switch_routing


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """It takes none."""


def run(args: argparse.Namespace) -> int:
    return switch_routing(False)
