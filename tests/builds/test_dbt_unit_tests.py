import json
import shutil

import yaml

from anchorline.project import PROJECT
from support.processes import start_dbt
from support.studies import StudyFolder


def test_every_unit_test_runs_and_passes(built_study, tmp_path):
    study = StudyFolder(shutil.copytree(built_study.folder, tmp_path / "study", symlinks=True))
    said, _ = start_dbt(study, "test", "--select=test_type:unit", "--vars={anchorline_unit_tests: true}").communicate()
    results = json.loads((tmp_path / "dbt" / "run_results.json").read_text())["results"]
    ran = {
        own["unique_id"].split(".")[-1]: own["status"] for own in results if own["unique_id"].startswith("unit_test")
    }
    files = [yaml.safe_load(path.read_bytes()) for path in PROJECT.glob("models/**/*.yml")]
    assert ran == {test["name"]: "pass" for file in files for test in file.get("unit_tests", [])} != {}, said
