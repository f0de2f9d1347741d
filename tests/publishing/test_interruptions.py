import os
import shutil
import signal
import subprocess
import time

import pytest

from anchorline.project import PROJECT
from support.studies import PROGRAMS, StudyFolder, simulated_frames

FRAMES = simulated_frames()


def start(study, *command):
    environment = os.environ | {"ANCHORLINE_STUDY": str(study.folder), "PYTHONUNBUFFERED": "1"}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    return subprocess.Popen(command, env=environment, **options)


def start_dbt(study, *arguments, project=PROJECT):
    work = study.folder.parent / "dbt"
    places = [
        f"--project-dir={project}",
        f"--profiles-dir={PROJECT / 'profiles'}",
        f"--target-path={work}",
        f"--log-path={work}",
    ]
    return start(study, PROGRAMS / "dbt", *arguments, *places)


def wait_for(build, text):
    assert any(text in line for line in build.stdout), f"The build ended before it printed {text}"


def test_killed_builds_lose_nothing(built_study, tmp_path):
    study = StudyFolder(shutil.copytree(built_study.folder, tmp_path / "study", symlinks=True))
    before = study.published("from scale_trends")
    (study.folder / "anchorline.yml").write_text("percentiles: [5, 10, 25, 40, 50, 75, 90, 95]")
    staged = study.folder / "published" / ".staging" / "trends.duckdb"
    for step in ("Checking the input", "Protecting small groups", "Publishing"):
        with start(study, PROGRAMS / "anchorline", "build", study.folder) as build:
            wait_for(build, step)
            while step == "Publishing" and not staged.exists() and build.poll() is None:
                time.sleep(0.002)
            os.killpg(build.pid, signal.SIGKILL)
        assert study.published("from scale_trends").equals(before)
    study.build()
    assert study.published("from releases").release_id.tolist() == ["00001", "00002"]
    assert study.published("from scale_trends").equals(before)
    assert len(study.published("from percentile_trends where percentile = 40")) == len(before)


@pytest.fixture
def endless_project(tmp_path):
    """A dbt project whose one model waits in a UDF: it reads a settings file that is a pipe with no writer."""
    (tmp_path / "models").mkdir()
    (tmp_path / "dbt_project.yml").write_text(
        "{name: endless, profile: anchorline, flags: {send_anonymous_usage_stats: false}}"
    )
    (tmp_path / "models" / "waiting.sql").write_text(
        "{{ config(materialized='table') }} select anchorline_read_settings() as s"
    )
    return tmp_path


def test_a_second_build_is_told_and_ctrl_c_stops_plain_dbt_inside_a_udf(endless_project):
    study = StudyFolder(endless_project / "study")
    os.mkfifo(study.folder / "anchorline.yml")
    with start_dbt(study, "build", project=endless_project) as build:
        try:
            # Opening the pipe returns once the UDF has opened it too.
            with (study.folder / "anchorline.yml").open("w"):
                second = study.run()
                assert (
                    second.returncode == 75 and "already running" in second.stderr and "Traceback" not in second.stderr
                )
                build.send_signal(signal.SIGINT)
                assert build.wait(timeout=60) == 128 + signal.SIGINT
        finally:
            build.kill()


def test_plain_dbt_names_a_missing_study_folder(endless_project):
    study = StudyFolder(endless_project / "study")
    shutil.rmtree(study.folder)
    output, _ = start_dbt(study, "build", project=endless_project).communicate()
    assert f"There is no folder {study.folder}" in output and "Traceback" not in output
    assert not study.folder.exists()
