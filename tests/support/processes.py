"""Builds that run beside a test."""

import os
import subprocess

from anchorline.project import PROJECT
from support.studies import PROGRAMS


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
