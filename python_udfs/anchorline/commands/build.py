"""anchorline build"""

import json
import os
import sys
from pathlib import Path
from typing import Any

from anchorline.commands import summary
from anchorline.commands.run_dbt import run_dbt
from anchorline.publishing.lock import lock_study
from anchorline.refusal import Refusal
from anchorline.study import REVISE_VARIABLE, Study


def run(folder: Path, revise: str | None) -> dict[str, Any]:
    study = Study(folder.absolute())
    result = build(study, revise)
    is_out = result["outcome"] in ("published", "unchanged")
    summary.print_trends(study)
    summary.print_pre_post(study)
    if result["outcome"] != "unchanged":
        summary.print_changes(study)
    summary.print_notices(result["notices"])
    print(f"\nThe tables and report.html are in {study.latest if is_out else study.draft}")
    return result | {"changes": summary.largest_changes(study) if result["outcome"] != "unchanged" else []}


def build(study: Study, revise: str | None) -> dict[str, Any]:
    if revise is not None:
        os.environ[REVISE_VARIABLE] = revise
    latest = study.latest.resolve()
    try:
        run_dbt(study)
    except Refusal as refusal:
        if study.latest.resolve() != latest:
            refusal.closing = (
                f"Release {study.latest.resolve().name}, which was waiting to go out, was published first."
            )
        raise
    with lock_study(study):
        result = json.loads(study.outcome.read_bytes()) | {"notices": summary.notices(study)}
    print(result["message"], file=sys.stderr if result["outcome"] == "held" else sys.stdout)
    return result
