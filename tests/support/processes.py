"""Builds that run beside a test."""

import os
import signal
import subprocess

from anchorline.project import PROJECT
from support.studies import PROGRAMS


def start(study, *command):
    environment = os.environ | {"ANCHORLINE_STUDY": str(study.folder), "PYTHONUNBUFFERED": "1"}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "start_new_session": True}
    # A shell starts its background jobs with Ctrl-C ignored, and their children inherit that.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen(command, env=environment, **options)
    finally:
        signal.signal(signal.SIGINT, inherited)


def start_dbt(study, *arguments, project=PROJECT):
    work = study.folder.parent / "dbt"
    places = [
        f"--project-dir={project}",
        f"--profiles-dir={PROJECT / 'profiles'}",
        f"--target-path={work}",
        f"--log-path={work}",
    ]
    return start(study, PROGRAMS / "dbt", *arguments, *places)
