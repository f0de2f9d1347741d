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
from contextlib import suppress
from dataclasses import astuple, dataclass
from pathlib import Path

import psutil
import yaml
from calibration import seconds_for_mirt_to_link_one_cohort
from distributed import Client, LocalCluster
from studies import PUPILS, Shape, write_adaptive_study, write_study

from anchorline.project import PROJECT

PROGRAMS = Path(sys.executable).parent
NATIONAL = Shape()
MEMORY_LIMIT = "1.25GiB"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cores: float = 0
    gibibytes: float = 0


def measure(*command, **environment):
    """Memory is the peak of all the command's processes together."""
    before, start, peak = os.times(), time.perf_counter(), 0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, env=os.environ | environment)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(own.memory_info().rss for own in [process, *process.children(recursive=True)]))
        with suppress(psutil.TimeoutExpired):
            process.wait(0.05)
    assert not process.returncode, command
    seconds = time.perf_counter() - start
    return Cost(seconds, (sum(os.times()[2:4]) - sum(before[2:4])) / seconds, peak / 2**30)


def build(study, command="build", *options, **environment):
    return measure(PROGRAMS / "anchorline", command, study, *options, **environment)


def plain_dbt(study, project=PROJECT):
    places = {"project-dir": project, "profiles-dir": project / "profiles", "log-path": study / "work" / "logs"}
    options = [f"--{name}={path}" for name, path in (places | {"target-path": study / "work" / "target"}).items()]
    return measure(PROGRAMS / "dbt", "build", *options, ANCHORLINE_STUDY=str(study))


def empty_project(folder, size):
    """A dbt project of that many models, with nothing in them."""
    files = {f"models/m{n}.sql": "select 1 as one" for n in range(size)}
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
    cold = build(write_study(root / "compiles", small), NUMBA_CACHE_DIR=str(root / "no kernels"))
    build(write_study(root / "warms up", small))
    by_dbt = plain_dbt(study := write_study(root / "small by dbt", small))
    size = len(json.loads((study / "work" / "target" / "run_results.json").read_text())["results"])
    empty, as_large = (empty_project(root / f"empty {own}", own) for own in (95, size))
    rounds = []
    for number in range(3):
        for own in empty, as_large:
            shutil.rmtree(own / "work", ignore_errors=True)
        study = write_study(root / f"small {number}", small)
        rounds.append((plain_dbt(empty, empty), build(study), plain_dbt(as_large, as_large)))
    first, whole, alike = (sorted(own, key=lambda cost: cost.seconds)[1] for own in zip(*rounds, strict=True))
    again = plain_dbt(empty, empty)
    yield row("7,500 pupils", "empty dbt project of 95 nodes", whole, first)
    yield row("7,500 pupils", f"empty dbt project of {size} nodes", whole, alike)
    yield row("7,500 pupils, by plain dbt", "the command", by_dbt, whole)
    yield row("7,500 pupils, with the kernels to compile", "compiled", cold, whole)
    yield from other_commands(write_study(root / "small by hand", small), "7,500 pupils", whole)
    python = measure(sys.executable, "-c", "import duckdb")
    registering = measure(sys.executable, "-c", "import anchorline, duckdb; anchorline.register(duckdb.connect())")
    yield row("`anchorline.register`", "Python imports DuckDB", registering, python)
    yield row("--help", "Python imports DuckDB", measure(PROGRAMS / "anchorline", "--help"), python)
    return again


def other_commands(study, name, whole):
    (study / "anchorline.yml").write_text("publish: manual")
    yield row(f"{name}, `check`", "the build", build(study, "check"), whole)
    build(study)
    yield row(f"{name}, `publish`", "the build", build(study, "publish", "--by=A benchmark"), whole)


class Yardstick:
    """A shared machine's speed drifts, so this build is timed before and after whatever is compared with it."""

    def __init__(self, study):
        self._study = study
        self.last = self._time()

    def _time(self):
        cost = build(self._study)
        forget(self._study)
        return cost

    def around(self):
        """Call it when the other has run."""
        before, self.last = self.last, self._time()
        return Cost(*((one + other) / 2 for one, other in zip(astuple(before), astuple(self.last), strict=True)))


def national_work(root, empty_again):
    study = write_study(root / "national", NATIONAL)
    full = Yardstick(shutil.copytree(study, root / "yardstick"))
    mirt = Cost(seconds_for_mirt_to_link_one_cohort())
    yield row("national", "R mirt links one of its 48 cohorts", full.around(), mirt)
    yield from other_commands(study, "national", full.last)
    yield row("national, nothing changed", "empty dbt project of 95 nodes, run again", build(study), empty_again)
    forget(study)
    (study / "anchorline.yml").write_text(f"memory_limit: {MEMORY_LIMIT}")
    yield row(f"national, in {MEMORY_LIMIT}", "the full build", build(study), full.around())
    forget(study)
    yield on_a_cluster(study, "national", full.last)

    forget(study)
    (study / "anchorline.yml").write_text("")
    newest = list(study.glob(f"exports/*_{2013 + NATIONAL.years}.csv"))
    for path in newest:
        path.rename(study / path.name)
    build(study)
    for path in newest:
        (study / path.name).rename(path)
    yield row("national, one new year", "the full build", build(study), full.around())

    for case, shape in {
        "national, 2,500 schools and 350 municipalities": Shape(schools=2500),
        "national, 20 booklets a year and no form column": Shape(items=170, has_booklets=True),
        "national, graded items and 5% missing": Shape(is_graded=True, missing=0.05),
        "national, with guessing": Shape(guessing=0.2),
    }.items():
        yield row(case, "the full build", build_once(root, shape), full.around())

    # The first compiles what only adaptive tests need.
    sizes = PUPILS // 4, PUPILS // 4, PUPILS
    _, quarter, adaptive = (build(write_adaptive_study(root / f"adaptive {n}", size)) for n, size in enumerate(sizes))
    yield row("adaptive: 2 years, 40 of 3,000 items each", "a quarter of the pupils", adaptive, quarter)


def on_a_cluster(study, name, local):
    """Two workers on this machine. The last column is their share of all the CPU time."""
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster, Client(cluster) as client:
        (study / "anchorline.yml").write_text(f"scheduler: {cluster.scheduler_address}")
        before = sum(client.run(time.process_time).values())
        cost = build(study)
        remote = sum(client.run(time.process_time).values()) - before
    share = remote / (remote + cost.cores * cost.seconds)
    return row(f"{name}, on a Dask cluster", "the full build", cost, local) | {
        "agreement": f"{share:.0%} on the workers"
    }


def build_once(root, shape):
    cost = build(study := write_study(root / "once", shape))
    shutil.rmtree(study)
    return cost


def forget(study):
    for folder in ("work", "draft", "ledger", "published"):
        shutil.rmtree(study / folder)


def run():
    with tempfile.TemporaryDirectory() as root:
        empty_again = yield from small_work(Path(root))
        yield from national_work(Path(root), empty_again)
