"""Options that several commands share."""

import argparse
import os

from model_switcher import Problem, config, paths
from model_switcher.cli import output


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_config(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--config", metavar="FILE", help="use this config.json instead of the installed one")


def load_config(path: str | None = None) -> config.Config:
    """The settings in force in this folder. Unlike a hook, a command stops at an unreadable file."""
    if path and not os.path.exists(path):
        raise Problem(f"{path} does not exist")
    loaded = config.load(os.getcwd(), path)
    if not loaded.readable:
        raise Problem(loaded.problems[0])
    for line in loaded.warnings():
        output.warn(line)
    return loaded


def add_transcripts(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--transcripts", metavar="DIR", action="append", help="a folder laid out like projects/; repeatable"
    )


def transcript_roots(args: argparse.Namespace) -> list[str]:
    roots = [os.path.abspath(os.path.expanduser(root)) for root in args.transcripts or ()]
    for root in roots:
        if not os.path.isdir(root):
            raise Problem(f"{root} is not a folder")
    return roots or [paths.config_dir("projects")]
