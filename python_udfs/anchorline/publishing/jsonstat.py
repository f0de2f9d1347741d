"""<table>.json in JSON-stat 2.0. The cube is sparse, since series seldom share all their years and groups."""

import json
import math
from pathlib import Path
from typing import Any, BinaryIO

import pyarrow as pa
from duckdb import DuckDBPyConnection
from pyarrow import compute

from anchorline.publishing.tables import Table, identifier

# As two dimensions, nearly every pair of a type and a value would be empty.
_GROUP = "case when group_type = 'all' then 'all' else group_type || ': ' || group_value end"
_STATUS = "case when status <> 'published' then status when is_provisional then 'provisional' end"


def write_jsonstat(connection: DuckDBPyConnection, table: Table, folder: Path) -> None:
    categories: dict[str, list[str]] = {}
    position, joins = "0::bigint", ""
    for column in table.dimensions:
        if column == "group_value":
            continue
        name, value = ("group", _GROUP) if column == "group_type" else (column, identifier(column))
        index = identifier(f"index of {name}")
        connection.execute(
            f"create or replace temporary table {index} as select category, row_number() over (order by category) - 1 "
            f"as place from (select distinct {value} as category from {table.sql})"
        )
        categories[name] = [_text(row[0]) for row in connection.execute(f"from {index} order by place").fetchall()]
        position = f"({position} + {index}.place) * {{}}"
        joins += f" join {index} on {index}.category = {value}"
    categories["measure"] = [column.name for column in table.measures]
    sizes = [len(ids) for ids in categories.values()]
    cells = f"select {position.format(*sizes[1:])} as first_cell, {table.sql}.* from {table.sql} {joins}"

    with (folder / f"{table.name}.json").open("wb") as file:
        file.write(json.dumps(_heading(table, categories)).removesuffix("}").encode())
        if math.prod(sizes):
            values = [f"case when isfinite({c.sql}) then {c.sql} end" for c in table.measures]
            _write_member(connection, file, "value", values, cells)
            statuses = ["quoted"] * len(values)
            flagged = (
                f"select first_cell, to_json({_STATUS})::varchar as quoted from ({cells}) where {_STATUS} is not null"
            )
            _write_member(connection, file, "status", statuses, flagged)
        else:
            file.write(b', "value": []')
        file.write(b"}")


def _text(category: object) -> str:
    return str(category).removesuffix(".0") if isinstance(category, float) else str(category)


def _heading(table: Table, categories: dict[str, list[str]]) -> dict[str, Any]:
    dimensions: dict[str, Any] = {name: {"label": name, "category": {"index": ids}} for name, ids in categories.items()}
    dimensions["measure"]["category"]["note"] = {column.name: [column.description] for column in table.measures}
    return {
        "version": "2.0",
        "class": "dataset",
        "label": table.name,
        "note": [table.description],
        "id": list(categories),
        "size": [len(ids) for ids in categories.values()],
        "role": {"time": [name for name in categories if name.endswith("year")], "metric": ["measure"]},
        "dimension": dimensions,
    }


def _write_member(connection: DuckDBPyConnection, file: BinaryIO, name: str, values: list[str], cells: str) -> None:
    """An object from cell number to value. DuckDB makes the text, a comma before each entry, and nulls drop out."""
    entries = ", ".join(
        f"""if({value} is null, '', concat(',"', first_cell + {place}, '":', {value}))"""
        for place, value in enumerate(values)
    )
    file.write(f', "{name}": {{'.encode())
    skip = 1
    for batch in connection.sql(f"select concat({entries}) from ({cells})").to_arrow_reader(100_000):
        text = compute.binary_join(pa.ListArray.from_arrays([0, len(batch)], batch[0]), "")[0].as_buffer()
        if len(text):
            file.write(text[skip:])
            skip = 0
    file.write(b"}")
