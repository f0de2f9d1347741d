"""What the release models ask of the study's published/ folder."""

import glob
from dataclasses import asdict
from typing import Any

from anchorline.publishing import folders, history
from anchorline.report.charts import to_svg
from anchorline.study import Study
from anchorline.udfs.declare import udf


@udf("varchar", returns="varchar")
def released_file(table: str) -> str | None:
    """A pattern for `read_parquet` that matches just this table of the last release, if it has one."""
    path = history.released_file(Study.from_environment(), table)
    return None if path is None else glob.escape(str(path))


@udf(
    "varchar",
    returns="struct(release_id varchar, is_due boolean, work_key varchar, reason varchar, "
    "format_version integer, versions varchar)",
)
def plan_release(input_key: str) -> dict[str, Any]:
    plan = history.plan_release(Study.from_environment(), input_key)
    if plan.is_due:
        to_svg.start()
    return asdict(plan)


@udf(returns="varchar")
def open_staging() -> str:
    return str(folders.open_staging(Study.from_environment()))


@udf("varchar", "varchar", returns="varchar")
def publish(release_id: str, tables: str) -> str | None:
    """Make a release of the staged Parquet files, which `tables` describes in JSON. Returns what went wrong."""
    from anchorline.publishing.release import publish  # A build with nothing to release needs none of the writers.
    from anchorline.publishing.tables import Table

    try:
        publish(Study.from_environment(), release_id, Table.list_from_json(tables))
    except OSError as error:
        return f"Release {release_id} could not be written: {error}. The last release is untouched."
    return None


@udf(returns="varchar")
def deliver() -> str | None:
    """Bring `latest` and PostgreSQL up to the newest release, which an earlier build may have failed to do."""
    from anchorline.publishing import postgres

    study = Study.from_environment()
    folders.point_latest_at_newest(study)
    try:
        postgres.load_if_configured(study.latest)
    except postgres.LoadFailed as failure:
        return f"The release is in {study.latest}, but PostgreSQL did not get it: {failure} The next build tries again."
    return None
