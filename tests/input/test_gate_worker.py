import json
import subprocess
import sys
from unittest import mock

import yaml

from anchorline.gates import gate
from anchorline.gates.gate import judge
from anchorline.project import PROJECT

PROFILES = {
    check["profile"]: None for check in yaml.safe_load((PROJECT / "expectations/input.yml").read_text())["checks"]
}


def test_each_kind_of_problem_has_its_own_cap(tmp_path):
    problems = [{"kind": "many", "message": f"Problem {n}."} for n in range(25)] + [
        {"kind": "one", "message": "{Last}."}
    ]
    messages = [text for _, text in judge("input", json.dumps(PROFILES | {"qa_problems": problems}), tmp_path)]
    assert messages[9:] == ["Problem 9. There are 15 more like this.", "{Last}."]


def test_only_profiles_that_have_passed_are_not_judged_again(tmp_path):
    good, bad = (json.dumps(PROFILES | {"qa_study": [{"export_count": count}]}) for count in (1, 0))
    with mock.patch.object(gate, "validate", wraps=gate.validate) as validate:
        assert [len(judge("input", profiles, tmp_path)) for profiles in (good, good, bad, bad)] == [0, 0, 1, 1]
    assert validate.call_count == 3


def test_the_worker_ends_with_a_killed_build():
    script = "import os; from anchorline.gates import gate; gate.validate.start(); os.kill(os.getpid(), 9)"
    # The worker inherits this stderr, so the pipe closes only once it has gone too.
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60).returncode == -9
