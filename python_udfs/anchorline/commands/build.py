"""anchorline build"""

import os
from pathlib import Path

from anchorline.commands.run_dbt import run_dbt
from anchorline.study import REVISE_VARIABLE, Study


def run(folder: Path, revise: str | None = None) -> None:
    if revise is not None:
        os.environ[REVISE_VARIABLE] = revise
    run_dbt(Study(folder.absolute()))
