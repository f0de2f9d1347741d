"""Kills build, publish and withdraw at points spread over their whole length, and checks the releases after each.

python benchmarks/kills.py
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.studies import PROGRAMS, StudyFolder, simulated_frames

FIGURES = "select year, group_value, round(estimate, 8) from scale_trends order by all"
RECORD = "select release_id, released_by, withdrawn_because from releases order by all"


def state(study):
    return study.published(FIGURES).to_csv(), study.published(RECORD).to_csv()


def kill_at_each_point(start, command, points):
    """Each kill meets whatever the one before left, until the command gets through. Returns the study then."""

    def fresh_copy():
        shutil.rmtree(folder := start.folder.with_name(command[0]), ignore_errors=True)
        return StudyFolder(shutil.copytree(start.folder, folder, symlinks=True))

    def finish(study):
        done = study.run(*command)
        assert done.returncode == 0, done.stderr
        return state(study)

    study, started = fresh_copy(), time.monotonic()
    old, new = state(start), finish(study)
    seconds = time.monotonic() - started
    files = sorted(path.name for path in (study.folder / "published" / "latest").iterdir())

    outcomes, study = Counter(), fresh_copy()
    for share in np.linspace(0.1, 1, points):
        arguments = [PROGRAMS / "anchorline", command[0], study.folder, *command[1:]]
        with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, start_new_session=True) as process:
            try:
                process.wait(share * seconds)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
        assert process.returncode in (0, -signal.SIGKILL), "The command failed after a kill"
        for release in (study.folder / "published" / "releases").iterdir():
            assert sorted(path.name for path in release.iterdir()) == files, f"{release} is not whole"
            assert (study.folder / "ledger" / release.name).is_dir(), f"{release} is not in the ledger"
        assert state(study) in (old, new)
        outcomes["killed" if process.returncode else "ended", "after" if state(study) == new else "before"] += 1
        if state(study) == new:
            assert finish(study) == new, "Running it again did more"
            study = fresh_copy()
    assert finish(study) == new
    print(command[0], ", ".join(f"{count} {how} {when} the switch" for (how, when), count in outcomes.items()))
    return study


def run(points=24):
    frames = simulated_frames()
    newest = {2016: frames.pop(2016)}
    with tempfile.TemporaryDirectory() as folder:
        start = StudyFolder(Path(folder, "start"), frames).build().add(newest)
        kill_at_each_point(start, ["build"], points)
        published = kill_at_each_point(
            StudyFolder(start.folder, publish="manual").build(), ["publish", "--by=A"], points
        )
        kill_at_each_point(published, ["withdraw", "--reason=Wrong file"], points)


if __name__ == "__main__":
    run()
