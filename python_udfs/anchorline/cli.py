"""The `anchorline` command. Each command's module is imported only when it runs, to keep `--help` quick."""

import argparse
import importlib
import json
import signal
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

from anchorline.refusal import Failure, Refusal
from anchorline.study import Study


def _at_least(lowest: int) -> Callable[[str], int]:
    def whole_number(text: str) -> int:
        if int(text) < lowest:
            raise argparse.ArgumentTypeError(f"must be at least {lowest}")
        return int(text)

    return whole_number


def parser() -> argparse.ArgumentParser:
    root = argparse.ArgumentParser(prog="anchorline", description="Linked trend tables from test exports.")
    commands = root.add_subparsers(dest="command", required=True)

    def command(name: str, job: str, default_folder: str | None = None) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=job, description=job)
        if default_folder:
            added.add_argument("folder", type=Path, nargs="?", default=default_folder, help="default: %(default)s")
        else:
            added.add_argument("folder", type=Path, help="the study's folder")
        added.add_argument("--json", action="store_true", help="print the outcome, notices and refusals as JSON")
        return added

    def option(to: argparse.ArgumentParser, name: str, kind: Callable[[str], float], default: float, what: str) -> None:
        to.add_argument(name, type=kind, default=default, metavar="N", help=f"{what} (default: %(default)s)")

    demo = command("demo", "simulate a national study, build it and print the trend", "anchorline-demo")
    option(demo, "--pupils", _at_least(500), 6000, "pupils in a cohort; Norway has 60000")
    command("init", "make a study folder with commented settings")
    check = command("check", "read and validate a study, and publish nothing")
    check.add_argument("--dbt", action="store_true", help="the folder is a dbt project with Anchorline as a package")
    build = command("build", "make a draft, and release it under `publish: automatic`")
    build.add_argument("--revise", metavar="REASON", help="allow final figures to change, and record why")
    publish = command("publish", "release the draft")
    publish.add_argument("--by", metavar="NAME", required=True, help="who signs; the name is published")
    publish.add_argument("--at", metavar="TIME", help="when an embargo ends, like 2030-11-13T08:00+01:00")
    withdraw = command("withdraw", "take the newest release back")
    withdraw.add_argument("--reason", metavar="TEXT", required=True, help="why; the reason is published")

    simulate = command("simulate", "see how much of a known change each linking method finds", "anchorline-recovery")
    option(simulate, "--runs", _at_least(2), 100, "data sets")
    option(simulate, "--pupils", _at_least(50), 10_000, "pupils in each of the two cohorts")
    option(simulate, "--anchor-pupils", _at_least(20), 1000, "of whom so many get the anchors")
    option(simulate, "--items", _at_least(3), 50, "items that a pupil answers")
    option(simulate, "--anchors", _at_least(1), 20, "anchors, in place of as many of the year's items")
    option(simulate, "--change", float, 0.5, "the second cohort's mean, in the first one's SDs")
    option(simulate, "--sd", float, 1.2, "the second cohort's SD, as a multiple of the first one's")
    option(simulate, "--seed", _at_least(0), 0, "of the random numbers")
    simulate.add_argument("--scheduler", metavar="ADDRESS", help="of a Dask cluster to run on")
    return root


def main() -> None:
    options = vars(parser().parse_args())
    # A build is safe to kill at any moment, whereas Python's own handler would wait for the running UDF.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A log on Windows is in the local code page, which may lack a letter of a label.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    command, as_json = options.pop("command"), options.pop("json")
    result = {"command": command, "outcome": "failed", "exit_code": 1, "release_id": None, "message": None}
    result |= {"notices": [], "refusals": []}
    try:
        with redirect_stdout(sys.stderr if as_json else sys.stdout):
            result |= importlib.import_module(f"anchorline.commands.{command}").run(**options) | {"exit_code": 0}
    except (Failure, Refusal) as error:
        print(error, file=sys.stderr)
        result |= {"outcome": error.outcome, "exit_code": error.exit_code, "message": str(error)}
        result["refusals"] = getattr(error, "reasons", [])
    finally:
        if as_json:
            result["latest_release_id"] = Study(options["folder"]).latest_id
            print(json.dumps(result, indent=1))
    sys.exit(result["exit_code"])
