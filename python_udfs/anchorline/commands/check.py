"""anchorline check"""

from contextlib import chdir
from pathlib import Path
from typing import Any

from pyarrow import parquet

from anchorline.commands.run_dbt import dbt_build, run_dbt
from anchorline.commands.summary import print_notices
from anchorline.refusal import Refusal
from anchorline.study import Study

_SELECTION = "--select=+tag:check,+package:anchorline", "--indirect-selection=cautious"


def run(folder: Path, dbt: bool) -> dict[str, Any]:
    if not dbt:
        run_dbt(Study(folder.absolute()), *_SELECTION)
    elif not (folder / "dbt_project.yml").is_file():
        raise Refusal(f"{folder} has no dbt_project.yml. Name the dbt project's folder, or leave out --dbt.")
    else:
        with chdir(folder):
            if not dbt_build(*_SELECTION, logs=Path.cwd() / "logs"):
                raise Refusal(f"The dbt project in {folder} has none of Anchorline's models. Add it as a package.")
    with (Study.from_environment().work / "notices.parquet").open("rb") as file:
        notices = parquet.read_table(file).to_pylist()
    print(message := "The exports and settings pass the input gate.")
    print_notices(notices)
    return {"outcome": "passed", "message": message, "notices": notices}
