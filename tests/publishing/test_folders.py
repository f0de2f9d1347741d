import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from anchorline.publishing import folders, warehouse
from anchorline.publishing.lock import StudyBusy, lock_study
from anchorline.publishing.tables import FORMAT_VERSION
from anchorline.publishing.withdrawal import withdraw
from anchorline.refusal import Failure, Refusal
from anchorline.study import Study
from support.releases import release, trend_rows, without_reports

OLD, NEW = trend_rows(50.0), trend_rows(60.0)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def rows_in(folder):
    with duckdb.connect(folder.resolve() / "trends.duckdb", read_only=True) as connection:
        return connection.execute("from scale_trends").fetchall()


def listing(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize("largest_file", [8000, 20_000, 300_000])
def test_running_out_of_space_leaves_the_last_release(tmp_path, largest_file):
    first = contents(release(tmp_path, OLD))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, limits[1]))
    try:
        with pytest.raises(Failure, match=r"too large.*untouched"):
            release(tmp_path, NEW)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path / "published" / "latest") == first
    assert rows_in(release(tmp_path, NEW)) == NEW
    assert listing(tmp_path / "published") == ["latest", "releases"]


def test_a_copy_of_the_study_that_lost_or_followed_the_link_goes_on(tmp_path):
    release(tmp_path / "first", OLD)
    followed = shutil.copytree(tmp_path / "first", tmp_path / "followed")
    (tmp_path / "first" / "published" / "latest").unlink()
    for study in (followed, tmp_path / "first"):
        assert release(study, NEW).readlink() == Path("releases/00002")


def test_on_windows_latest_is_a_copy_and_a_study_moves_between_systems(tmp_path, monkeypatch):
    study = Study(tmp_path)
    release(tmp_path, OLD)
    monkeypatch.setattr(folders, "IS_WINDOWS", True)
    assert not release(tmp_path, NEW).is_symlink()
    assert contents(study.latest) == contents(study.published / "releases" / "00002") | {"release.txt": b"00002"}
    assert {(path.stat().st_nlink, path.stat().st_mode & 0o222) for path in study.latest.glob("*.csv")} == {(1, 0)}
    with without_reports():
        withdraw(study, "Wrong file")
    assert (study.latest_id, rows_in(study.latest)) == ("00003", OLD)
    assert listing(study.published) == ["latest", "releases"]
    monkeypatch.setattr(folders, "IS_WINDOWS", False)
    assert release(tmp_path, trend_rows(70.0)).readlink() == Path("releases/00004")


@pytest.mark.parametrize("name", ["releases.parquet", "data_dictionary.json"])
def test_a_damaged_last_release_is_refused(tmp_path, name):
    path = release(tmp_path, OLD) / name
    path.unlink()
    path.write_text("{")
    with pytest.raises(Refusal, match=name):
        release(tmp_path, NEW)


def test_a_deleted_last_release_is_refused(tmp_path):
    shutil.rmtree(release(tmp_path, OLD).resolve())
    with pytest.raises(Refusal, match="00001"):
        release(tmp_path, NEW)


def test_a_release_in_a_later_format_is_refused(tmp_path):
    release(tmp_path, OLD, format_version=FORMAT_VERSION + 1)
    with pytest.raises(Refusal, match="Upgrade"):
        release(tmp_path, NEW)


def holder(code, *arguments):
    """Another process that runs the code and then waits for its input to close."""
    script = f"import sys, pathlib; {code}; print(flush=True); sys.stdin.read()"
    process = subprocess.Popen(
        [sys.executable, "-c", script, *arguments], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    assert process.stdout.readline()
    return process


def test_the_lock_keeps_out_a_second_build_and_dies_with_the_first(tmp_path):
    code = "from anchorline.publishing.lock import *; held = lock_study(Study(pathlib.Path(sys.argv[1])))"
    with holder(code, tmp_path) as first:
        with pytest.raises(StudyBusy, match="already running"):
            lock_study(Study(tmp_path))
        first.kill()
    held = lock_study(Study(tmp_path))
    assert lock_study(Study(tmp_path)) is held


def filled_warehouse(folder):
    path = folder / "warehouse.duckdb"
    with duckdb.connect(path) as connection:
        connection.execute("create table kept as from range(100000)")
    return path


def tables_in(path):
    with duckdb.connect(path) as connection:
        return list(pd.Series(connection.execute("show tables").fetchnumpy()["name"]))


@pytest.mark.parametrize("size", [0, 10, 5000, 20_000])
def test_a_truncated_warehouse_is_discarded(tmp_path, size):
    path = filled_warehouse(tmp_path)
    path.write_bytes(path.read_bytes()[:size])
    warehouse.make_usable(path)
    assert tables_in(path) == []


def test_someone_reading_the_warehouse_does_not_block_it_or_cost_its_contents(tmp_path):
    path = filled_warehouse(tmp_path)
    with holder("import duckdb; held = duckdb.connect(sys.argv[1], read_only=True)", path):
        warehouse.make_usable(path)
        assert tables_in(path) == ["kept"]


def test_under_a_question_mark_the_warehouse_comes_back_even_after_a_kill(tmp_path, monkeypatch):
    path, temporary = tmp_path / "Why?" / "warehouse.duckdb", tmp_path / "temporary"
    for folder in (path.parent, temporary):
        folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    code = (
        "import duckdb; from anchorline.publishing.warehouse import place; "
        "held = duckdb.connect(place(pathlib.Path(sys.argv[1]))); held.sql(f'create table {sys.argv[2]} (n int)')"
    )
    for table in ("first", "killed", "last"):
        with holder(code, path, table) as build:
            if table == "killed":
                build.kill()
    assert not path.is_symlink() and listing(temporary) == []
    assert tables_in(path) == ["first", "killed", "last"]
