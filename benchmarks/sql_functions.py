"""The table macros in bare DuckDB, which the dbt macros call, in wall-clock seconds on one series as a long table."""

import tempfile
import time
from pathlib import Path

import duckdb
from studies import Shape, write_study

import anchorline

SHAPES = {
    "7,500 pupils": Shape(series=1, years=3, pupils=2500, is_long=True),
    "a national series": Shape(series=1, is_long=True),
}


def _seconds(connection, query):
    times = []
    for _ in range(2):
        start = time.perf_counter()
        connection.execute(f"create or replace table result as {query}")
        times.append(time.perf_counter() - start)
    return min(times)


def run():
    rows = []
    for size, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder, duckdb.connect() as connection:
            anchorline.register(connection)
            files = str(write_study(Path(folder), shape) / "exports" / "*.csv")
            connection.execute("create table responses as from read_csv(?)", [files])
            gathering = _seconds(connection, "select list((item, score)) from responses group by year, pupil_id")
            peer = {"peer": "DuckDB lists each pupil's responses", "peer_seconds": gathering}
            for macro in ("calibrate", "percentiles", "probability_trend"):
                seconds = _seconds(connection, f"from anchorline_{macro}('responses')")
                rows.append({"case": f"`{macro}`, {size}", "our_seconds": seconds, **peer})
    return rows
