"""anchorline check"""

from pathlib import Path

from anchorline.commands.run_dbt import run_dbt
from anchorline.study import Study


def run(folder: Path) -> None:
    run_dbt(Study(folder.absolute()), "--select=+tag:check", "--indirect-selection=cautious")
    print("The exports and settings pass the input gate.")
