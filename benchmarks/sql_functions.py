"""The table macros in bare DuckDB and as dbt models, in wall-clock seconds on one series as a long table."""

import json
import tempfile
import time
from pathlib import Path

import duckdb
from studies import Shape, write_study

import anchorline
from anchorline.project import PROJECT
from builds import PROGRAMS, measure, write_project

MACROS = ("calibrate", "percentiles", "probability_trend")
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


def _seconds_as_dbt_models(folder):
    """Each model's own time, which leaves out dbt's start."""
    files = {f"models/{macro}.sql": f"{{{{ anchorline.{macro}('responses') }}}}" for macro in MACROS}
    off = {"anchorline": {"+enabled": False}}
    settings = {"models": {"+materialized": "table"} | off, "exposures": off}
    write_project(folder, files, settings, {"threads": 1, "plugins": [{"module": "anchorline.plugin"}]})
    (folder / "dbt_packages").mkdir()
    (folder / "dbt_packages" / "anchorline").symlink_to(PROJECT)
    measure(PROGRAMS / "dbt", "run", f"--project-dir={folder}", f"--profiles-dir={folder / 'profiles'}")
    results = json.loads((folder / "target" / "run_results.json").read_text())["results"]
    return {result["unique_id"].split(".")[-1]: result["execution_time"] for result in results}


def _rows(folder, size, shape):
    with duckdb.connect(folder / "it.duckdb") as connection:
        anchorline.register(connection)
        files = str(write_study(folder, shape) / "exports" / "*.csv")
        connection.execute("create table responses as from read_csv(?)", [files])
        gathering = _seconds(connection, "select list((item, score)) from responses group by year, pupil_id")
        bare = {macro: _seconds(connection, f"from anchorline_{macro}('responses')") for macro in MACROS}
    peer = {"peer": "DuckDB lists each pupil's responses", "peer_seconds": gathering}
    for way, seconds in {"DuckDB": bare, "dbt": _seconds_as_dbt_models(folder)}.items():
        yield from ({"case": f"`{macro}` in {way}, {size}", "our_seconds": seconds[macro], **peer} for macro in MACROS)


def run():
    rows = []
    for size, shape in SHAPES.items():
        with tempfile.TemporaryDirectory() as folder:
            rows += _rows(Path(folder), size, shape)
    return rows
