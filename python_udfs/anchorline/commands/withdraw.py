"""anchorline withdraw"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from anchorline.publishing.lock import lock_study
from anchorline.publishing.withdrawal import withdraw
from anchorline.study import Study


def run(folder: Path, reason: str) -> dict[str, Any]:
    study = Study(folder.absolute())
    with lock_study(study):
        outcome = withdraw(study, reason)
    print(outcome.message)
    return asdict(outcome)
