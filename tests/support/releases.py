"""Releases of two small tables, made without dbt. Run as a script, it publishes one."""

import sys
from datetime import datetime
from pathlib import Path
from unittest import mock

import pyarrow as pa
from pyarrow import parquet

from anchorline.publishing import folders, history
from anchorline.publishing.release import publish
from anchorline.publishing.tables import Column, Table
from anchorline.study import Study

AWKWARD_LABELS = ["=Valley", "+47", "-x", "@home", " =1+1", "a;=2", 'Ås "øst", sør', "two\nlines", "it's", "http://a.b"]

_ARROW_TYPES = {
    "varchar": pa.string(),
    "integer": pa.int32(),
    "double": pa.float64(),
    "boolean": pa.bool_(),
    "timestamp": pa.timestamp("us"),
}


def _table(name, dimensions, **types):
    columns = [Column(column, kind, f"The {column}'s meaning, 100% of it.") for column, kind in types.items()]
    return Table(name, f"What {name} holds.", columns, list(types)[:dimensions])


TRENDS = _table(
    "scale_trends",
    5,
    subject="varchar",
    grade="varchar",
    year="integer",
    group_type="varchar",
    group_value="varchar",
    estimate="double",
    pupil_count="integer",
    status="varchar",
    is_provisional="boolean",
)
RELEASES = _table(
    "releases", 0, release_id="varchar", released_at="timestamp", format_version="integer", input_key="varchar"
)


def trend_rows(mean, schools=AWKWARD_LABELS):
    groups = [("all", "all"), ("gender", "girl"), *(("school", school) for school in schools)]
    rows = [
        ("maths", grade, year, *group, mean + year % 10 + place / 3, 100 + place, "published", year == 2015)
        for grade, year in [("5", 2014), ("5", 2015), ("8", 2015)]
        for place, group in enumerate(groups)
    ]
    return [*rows, ("maths", "8", 2015, "school", "Islet", None, None, "suppressed", True)]


def release(folder, rows, format_version=history.FORMAT_VERSION, trends=TRENDS):
    """Does what the release model does. The rows are the inputs, so the same rows make no new release."""
    study = Study(Path(folder))
    key = repr(rows[:1])
    plan = history.plan_release(study, key)
    if plan.is_due:
        records = [(f"{n:05}", datetime(2020, 1, 1), format_version, key) for n in range(1, int(plan.release_id) + 1)]
        staging = folders.open_staging(study)
        for table, content in [(trends, rows), (RELEASES, records)]:
            schema = pa.schema([(column.name, _ARROW_TYPES[column.data_type]) for column in table.columns])
            with (staging / f"{table.name}.parquet").open("wb") as file:
                parquet.write_table(
                    pa.Table.from_pylist([dict(zip(schema.names, r, strict=True)) for r in content], schema), file
                )
        with mock.patch("anchorline.publishing.release.write_report"):  # It needs all the published tables.
            publish(study, plan.release_id, [trends, RELEASES])
    folders.point_latest_at_newest(study)
    return study.latest


if __name__ == "__main__":
    release(sys.argv[1], trend_rows(float(sys.argv[2])))
