"""Kills the build of a new year at points spread over its whole length, and checks the releases after each.

python benchmarks/kills.py
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.studies import PROGRAMS, StudyFolder, simulated_frames

FIGURES = "select year, group_value, round(estimate, 8) from scale_trends order by all"


def run(points: int = 24) -> list[dict]:
    """Each kill meets whatever the one before left in work/, until a build gets through."""
    frames = simulated_frames()
    newest = {2016: frames.pop(2016)}
    with tempfile.TemporaryDirectory() as folder:
        start = StudyFolder(Path(folder, "start"), frames).build().add(newest)

        def fresh_copy() -> StudyFolder:
            shutil.rmtree(Path(folder, "study"), ignore_errors=True)
            return StudyFolder(shutil.copytree(start.folder, Path(folder, "study"), symlinks=True))

        study, started = fresh_copy(), time.monotonic()
        study.build()
        seconds = time.monotonic() - started
        old, new = start.published(FIGURES), study.published(FIGURES)
        files = sorted(path.name for path in (study.folder / "published" / "latest").iterdir())

        outcomes, study = [], fresh_copy()
        for share in np.linspace(0.1, 1, points):
            command = [PROGRAMS / "anchorline", "build", study.folder]
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as build:
                try:
                    build.wait(share * seconds)
                except subprocess.TimeoutExpired:
                    os.killpg(build.pid, signal.SIGKILL)
            assert build.returncode in (0, -signal.SIGKILL), "A build failed after a kill"
            for release in (study.folder / "published" / "releases").iterdir():
                assert sorted(path.name for path in release.iterdir()) == files, f"{release} is not whole"
            is_new = study.published(FIGURES).equals(new)
            assert is_new or study.published(FIGURES).equals(old)
            outcomes.append({"share": round(float(share), 2), "killed": build.returncode != 0, "released": is_new})
            if is_new:
                study = fresh_copy()
        assert study.build().published(FIGURES).equals(new)
    return outcomes


if __name__ == "__main__":
    print(*run(), sep="\n")
