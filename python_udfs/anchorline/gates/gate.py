"""Runs a suite, and words its failures."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from anchorline import project
from anchorline.gates.quick import failing_rows
from anchorline.side_process import SideProcess

_SHOWN_OF_A_KIND = 10

validate = SideProcess("anchorline.gates.validation:validate")

Rows = list[dict[str, Any]]


def judge(gate: str, profiles_json: str, work: Path | None) -> list[tuple[str, str]]:
    """The profile and the message of each failure. Profiles that have passed before are not judged again.

    A table macro has no `work` for Data Docs, and would wait longer for Great Expectations than for its figures.
    """
    if work is None:
        return _failures(gate, profiles_json, failing_rows)
    docs = work / "data_docs" / gate
    passed = docs / "passed"
    key = hashlib.sha256((project.code_fingerprint() + profiles_json).encode()).hexdigest()
    if passed.exists() and passed.read_text() == key:
        return []
    passed.unlink(missing_ok=True)
    failures = _failures(gate, profiles_json, lambda checks, profiles: validate(checks, profiles, docs))
    if not failures:
        docs.mkdir(parents=True, exist_ok=True)
        passed.write_text(key)
    return failures


@cache
def _suite(gate: str) -> Rows:
    return yaml.safe_load((project.PROJECT / "expectations" / f"{gate}.yml").read_bytes())["checks"]


def _failures(gate: str, profiles_json: str, find_failing: Callable[..., list[list[int]]]) -> list[tuple[str, str]]:
    profiles: dict[str, Rows] = {name: rows or [] for name, rows in json.loads(profiles_json).items()}
    if unmatched := set(profiles) ^ {check["profile"] for check in _suite(gate)}:
        raise ValueError(f"The gate's model and {gate}.yml differ in the profiles {sorted(unmatched)}")
    checks = [check for check in _suite(gate) if profiles[check["profile"]]]
    return [
        (check["profile"], message)
        for check, numbers in zip(checks, find_failing(checks, profiles) if checks else [], strict=True)
        for message in _messages(check["message"], [profiles[check["profile"]][number] for number in numbers])
    ]


def _messages(template: str, rows: Rows) -> Iterator[str]:
    kinds: dict[str | None, dict[str, None]] = defaultdict(dict)
    for row in rows:
        kinds[row.get("kind")][" ".join(template.format_map(row).splitlines()).strip()] = None
    for messages in kinds.values():
        shown = list(messages)[:_SHOWN_OF_A_KIND]
        if more := len(messages) - len(shown):
            shown[-1] += f" There {'is 1' if more == 1 else f'are {more:,}'} more like this."
        yield from shown
