"""Whole builds through the command, in wall-clock seconds, each beside the yardstick that it should stay near.

BENCHMARK_PUPILS sets the size of a cohort. The last column is our peak memory and how many cores were busy.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
import yaml
from calibration import seconds_for_mirt_to_link_one_cohort
from studies import PUPILS, Shape, write_adaptive_study, write_study

from anchorline.project import PROJECT

PROGRAMS = Path(sys.executable).parent
NATIONAL = Shape()


@dataclass(frozen=True)
class Cost:
    seconds: float
    cores: float = 0
    gibibytes: float = 0


# A child starts with its parent's peak memory, so a small process stands between this one and the command.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(seconds, (usage.ru_utime + usage.ru_stime) / seconds, usage.ru_maxrss / 2**20)
"""


def measure(*command, **environment):
    output = subprocess.check_output([sys.executable, "-c", METER, *command], env=os.environ | environment)
    return Cost(*map(float, output.split()))


def build(study, command="build"):
    return measure(PROGRAMS / "anchorline", command, study)


def plain_dbt(study, project=PROJECT):
    places = {"project-dir": project, "profiles-dir": project / "profiles", "log-path": study / "work" / "logs"}
    options = [f"--{name}={path}" for name, path in (places | {"target-path": study / "work" / "target"}).items()]
    return measure(PROGRAMS / "dbt", "build", *options, ANCHORLINE_STUDY=str(study))


def empty_project(folder, built_study):
    """A dbt project with as many models and tests as a build runs, and nothing in them."""
    log = (built_study / "work" / "target" / "run_results.json").read_text()
    kinds = [result["unique_id"].split(".")[0] for result in json.loads(log)["results"]]
    files = {f"models/m{n}.sql": "select 1 as one" for n in range(kinds.count("model"))}
    files |= {f"tests/t{n}.sql": "from {{ ref('m0') }} where false" for n in range(kinds.count("test"))}
    write_project(folder, files, {"models": {"+materialized": "table"}}, {"threads": 2})
    return folder


def write_project(folder, files, settings, output):
    """A dbt project on the database it.duckdb in its folder."""
    output = {"type": "duckdb", "path": str(folder / "it.duckdb")} | output
    settings = {"name": "it", "profile": "it", "flags": {"send_anonymous_usage_stats": False}} | settings
    profiles = {"it": {"target": "it", "outputs": {"it": output}}}
    files = files | {"dbt_project.yml": yaml.safe_dump(settings), "profiles/profiles.yml": yaml.safe_dump(profiles)}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def row(case, peer, ours, theirs):
    usage = f"{ours.gibibytes:.1f} GiB, {ours.cores:.1f} cores"
    return {"case": case, "peer": peer, "our_seconds": ours.seconds, "peer_seconds": theirs.seconds, "agreement": usage}


def small_work(root):
    small = Shape(series=1, years=3, pupils=2500)
    build(write_study(root / "compiles", small))
    by_dbt = plain_dbt(study := write_study(root / "small by dbt", small))
    empty = empty_project(root / "empty", study)
    first, again = plain_dbt(empty, empty), plain_dbt(empty, empty)
    yield row("7,500 pupils", "empty dbt project", build(write_study(root / "small", small)), first)
    yield row("7,500 pupils, by plain dbt", "empty dbt project", by_dbt, first)
    yield row("--help", "Python alone", measure(PROGRAMS / "anchorline", "--help"), measure(sys.executable, "-c", ""))
    return again


def national_work(root, empty_again):
    study = write_study(root / "national", NATIONAL)
    full = build(study)
    yield row("national", "R mirt links one of its 48 cohorts", full, Cost(seconds_for_mirt_to_link_one_cohort()))
    yield row("national, nothing changed", "empty dbt project, run again", build(study), empty_again)
    _forget(study)
    yield row("national, by plain dbt", "the command", plain_dbt(study), full)
    yield from model_choice(root, study)

    _forget(study)
    newest = list(study.glob(f"exports/*_{2013 + NATIONAL.years}.csv"))
    for path in newest:
        path.rename(study / path.name)
    build(study)
    for path in newest:
        (study / path.name).rename(path)
    yield row("national, one new year", "the full build", build(study), full)

    for case, shape in {
        "national, 2,500 schools and 350 municipalities": Shape(schools=2500),
        "national, graded items and 5% missing": Shape(is_graded=True, missing=0.05),
        "national, with guessing": Shape(guessing=0.2),
        "national, 20 booklets a year and no form column": Shape(items=170, has_booklets=True),
    }.items():
        yield row(case, "the full build", build_once(root, shape), full)


def model_choice(root, study):
    """The quickest of three builds each way, in turn, since the difference is smaller than a build's variation."""
    costs = {"": [], "{item_model: 2pl, population: normal, drift: large}": []}
    for settings in [*reversed(costs)] * 3:
        _forget(study)
        (study / "anchorline.yml").write_text(settings)
        costs[settings].append(build(study))
    auto, pinned = (min(own, key=lambda cost: cost.seconds) for own in costs.values())
    yield row("national, the model chosen by evidence", "the model pinned", auto, pinned)
    adaptive = write_adaptive_study(root / "adaptive")
    yield row("adaptive: 2 years, 40 of 3,000 items each", "national", build(adaptive), auto)


def raw_delivery(root):
    """The quickest of three builds each way, and the largest difference between their figures."""
    studies = [write_study(root / f"raw {is_raw}", Shape(regions=4, is_raw=is_raw)) for is_raw in (True, False)]
    costs = [[], []]
    for turn in range(3):
        for study, own in zip(studies, costs, strict=True):
            _forget(study) if turn else None
            own.append(build(study))
    raw, scored = (pd.read_parquet(study / "draft" / "scale_trends.parquet").estimate for study in studies)
    case = f"national, as options with two registers (figures within {np.abs(raw - scored).max(skipna=False):.0e})"
    yield row(case, "scored, with the same groups", *(min(own, key=lambda cost: cost.seconds) for own in costs))


def other_inputs(root):
    sample = Shape(series=1, pupils=PUPILS // 3, is_weighted=True)
    with_replicates = build_once(root, Shape(**vars(sample) | {"replicates": 80}))
    yield row("one weighted series, 80 replicates", "without replicates", with_replicates, build_once(root, sample))

    long = write_study(root / "long", Shape(series=2, is_long=True))
    start = time.perf_counter()
    with duckdb.connect(root / "loaded.duckdb") as connection:
        connection.execute("create table loaded as from read_csv(?)", [str(long / "exports" / "*.csv")])
    loading = Cost(time.perf_counter() - start)
    wide_check = build(write_study(root / "tiny", Shape(series=1, years=2, pupils=500)), "check")
    check = build(long, "check")
    reading = Cost(check.seconds - wide_check.seconds, check.cores, check.gibibytes)
    yield row("two series as long CSV: `check`, less its fixed cost", "DuckDB loads the files", reading, loading)


def build_once(root, shape):
    cost = build(study := write_study(root / "once", shape))
    shutil.rmtree(study)
    return cost


def _forget(study):
    for folder in ("work", "draft", "ledger", "published"):
        shutil.rmtree(study / folder)


def run():
    def rows(root):
        empty_again = yield from small_work(root)
        yield from national_work(root, empty_again)
        yield from raw_delivery(root)
        yield from other_inputs(root)

    with tempfile.TemporaryDirectory() as root:
        return list(rows(Path(root)))
