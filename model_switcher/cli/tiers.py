"""`tiers`: the routing ladder that the config produces."""

import argparse

from model_switcher.cli import arguments, output
from model_switcher.routing import ladder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    arguments.add_config(parser)
    arguments.add_json(parser)


def run(args: argparse.Namespace) -> int:
    config = arguments.load_config(args.config)
    if args.json:
        output.say_json(
            [
                {
                    "tier": rung.tier,
                    "model": rung.model,
                    "from_score": rung.lower,
                    "effort": config[f"effort.{rung.tier}"],
                }
                for rung in ladder.rungs(config)
            ]
        )
        return 0
    output.say(*ladder.lines(config))
    if not config["routing.enabled"]:
        output.say("", "  routing is off here, so every prompt stays on the session's model")
    return 0
