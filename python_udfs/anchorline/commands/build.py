"""anchorline build"""

import os
from pathlib import Path

from anchorline.commands.run_dbt import run_dbt
from anchorline.commands.summary import print_pre_post, print_release_place, print_trends
from anchorline.study import REVISE_VARIABLE, Study


def run(folder: Path, revise: str | None) -> None:
    study = Study(folder.absolute())
    publish(study, revise)
    print_trends(study)
    print_pre_post(study)
    print_release_place(study)


def publish(study: Study, revise: str | None) -> None:
    if revise is not None:
        os.environ[REVISE_VARIABLE] = revise
    run_dbt(study)
