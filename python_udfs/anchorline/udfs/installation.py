"""What SQL needs to know about the code that runs it."""

from pathlib import Path
from typing import Any

from anchorline import project
from anchorline.refusal import Refusal
from anchorline.udfs.declare import STEP, udf


@udf(returns="varchar")
def code_fingerprint() -> str:
    return project.code_fingerprint()


@udf("varchar", returns=STEP)
def check_revision(dbt_package: str) -> dict[str, Any]:
    if project.dbt_fingerprint(Path(dbt_package)) == project.dbt_fingerprint(project.PROJECT):
        return {"message": None, "has_failed": False}
    refusal = Refusal(
        f"The dbt package in {dbt_package} is not the revision of the Python package in {project.PACKAGE}. "
        "Install both from one commit, and run `dbt deps` again."
    )
    return {"message": str(refusal), "has_failed": True}
