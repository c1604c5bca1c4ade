"""`display`: whether notices include the Jev request and response."""

import argparse

from model_switcher import Problem
from model_switcher.cli import arguments, output
from model_switcher.cli.config import change


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--details", action=argparse.BooleanOptionalAction, help="show the exchange; needs jev.log_content"
    )
    arguments.add_config(parser)


def run(args: argparse.Namespace) -> int:
    config = arguments.load_config(args.config)
    if args.details is None:
        output.say(f"Jev details are {'on' if config['routing.show_exchange'] else 'off'} (routing.show_exchange)")
    elif not args.details:
        change({"routing.show_exchange": False}, args.config)
    elif config["jev.log_content"]:
        change({"routing.show_exchange": True, "routing.show_decisions": True}, args.config)
    else:
        raise Problem("--details needs content logging; allow it with: model-switcher config set jev.log_content true")
    return 0
