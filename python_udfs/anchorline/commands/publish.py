"""anchorline publish"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from anchorline import sign_off
from anchorline.commands import summary
from anchorline.publishing.lock import lock_study
from anchorline.study import Study


def run(folder: Path, by: str, at: str | None) -> dict[str, Any]:
    study = Study(folder.absolute())
    with lock_study(study):
        outcome = sign_off.publish(study, by, at)
        notices = summary.notices(study) if study.draft.exists() else []
    print(outcome.message)
    return asdict(outcome) | {"notices": notices}
