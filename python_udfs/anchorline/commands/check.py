"""anchorline check"""

from pathlib import Path
from typing import Any

import duckdb

from anchorline.commands.run_dbt import run_dbt
from anchorline.commands.summary import print_notices
from anchorline.study import Study


def run(folder: Path) -> dict[str, Any]:
    study = Study(folder.absolute())
    run_dbt(study, "--select=+tag:check", "--indirect-selection=cautious")
    with duckdb.connect(study.warehouse) as connection:
        notices = connection.sql("from rev_input_notices order by all").to_arrow_table().to_pylist()
    print(message := "The exports and settings pass the input gate.")
    print_notices(notices)
    return {"outcome": "passed", "message": message, "notices": notices}
