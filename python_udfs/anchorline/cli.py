"""The `anchorline` command. Each command's module is imported only when it runs, to keep `--help` quick."""

import argparse
import importlib
import signal
import sys
from pathlib import Path

from anchorline import refusal


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="anchorline", description="Linked trend tables from test exports.")
    commands = parser.add_subparsers(dest="command", required=True)

    check = commands.add_parser("check", help="read and validate a study, and publish nothing")
    check.add_argument("folder", type=Path)

    build = commands.add_parser("build", help="build a study and publish a release")
    build.add_argument("folder", type=Path)
    build.add_argument("--revise", metavar="REASON", help="allow final figures to change, and record why")
    return parser


def main() -> None:
    options = vars(_parser().parse_args())
    # A build is safe to kill at any moment, whereas Python's own handler would wait for the running UDF.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        importlib.import_module(f"anchorline.commands.{options.pop('command')}").run(**options)
    except refusal.Refusal as refused:
        print(refused, file=sys.stderr)
        sys.exit(refusal.EXIT_CODE)
