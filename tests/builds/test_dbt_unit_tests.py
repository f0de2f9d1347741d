import os
import re
import shutil
import subprocess

from anchorline.project import PROJECT
from support.studies import PROGRAMS


def test_the_sql_rules(built_study, tmp_path):
    study = shutil.copytree(built_study.folder, tmp_path / "study", symlinks=True)
    places = {
        "project-dir": PROJECT,
        "profiles-dir": PROJECT / "profiles",
        "target-path": tmp_path,
        "log-path": tmp_path,
    }
    command = [PROGRAMS / "dbt", "test", "--select=test_type:unit", "--vars={anchorline_unit_tests: true}"]
    options = [f"--{name}={path}" for name, path in places.items()]
    done = subprocess.run(
        command + options, env=os.environ | {"ANCHORLINE_STUDY": str(study)}, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout
    assert int(re.search(r"PASS=(\d+)", done.stdout)[1]) > 0
