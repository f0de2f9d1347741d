"""Runs `dbt build` on a study in this process, with progress in place of dbt's log."""

import gc
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import BaseFileLock

from anchorline import refusal
from anchorline.gates.gate import validate
from anchorline.project import PACKAGE, PROJECT, code_fingerprint
from anchorline.publishing.lock import lock_study
from anchorline.refusal import Failure, Refusal
from anchorline.study import STUDY_VARIABLE, Study

_REFUSAL = re.compile(f"{re.escape(refusal.OPENING)}(.*){re.escape(refusal.CLOSING)}", re.DOTALL)


def lock_for_build(study: Study) -> BaseFileLock:
    if not study.exports.is_dir():
        raise Refusal(f"There is no folder {study.exports}. Run `anchorline init` and put the response files there.")
    return lock_study(study)


def run_dbt(study: Study, *options: str) -> None:
    # These are meant for the user's own dbt project. Some would stop a build, and some would change its figures.
    for name in [name for name in os.environ if name.startswith("DBT_")]:
        del os.environ[name]
    os.environ[STUDY_VARIABLE] = str(study.folder)
    places = {
        "project-dir": PROJECT,
        "profiles-dir": PROJECT / "profiles",
        "target-path": study.work / "target",
        "log-path": study.work / "logs",
    }
    # Before dbt, which writes to work/ before it loads the plugin.
    with lock_for_build(study):
        if not study.warehouse.exists():
            validate.start()
        with _shared_parse(places["target-path"]):
            dbt_build(*(f"--{name}={path}" for name, path in places.items()), *options, logs=places["log-path"])


@contextmanager
def _shared_parse(target: Path) -> Iterator[None]:
    """Parsing the project is a fifth of a small build and the same for every study, so it is kept with the kernels."""
    own, shared = target / "partial_parse.msgpack", PACKAGE / "__pycache__" / f"{code_fingerprint()}.msgpack"
    with suppress(OSError):
        if shared.exists() and not own.exists():
            target.mkdir(exist_ok=True)
            shutil.copyfile(shared, own)
    yield
    with suppress(OSError):
        if not shared.exists():
            shared.parent.mkdir(exist_ok=True)
            for outdated in shared.parent.glob("*.msgpack"):
                outdated.unlink()
            Path(shutil.copyfile(own, shared.with_stem(str(os.getpid())))).replace(shared)


def dbt_build(*options: str, logs: Path) -> Any:
    # dbt makes millions of objects as it starts, and nearly all of them stay.
    gc.disable()
    from dbt.cli.main import dbtRunner

    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()

    outcome = dbtRunner(callbacks=[_show_progress]).invoke(["build", "--log-level=none", *options])
    if not outcome.success:
        _raise_failure(outcome, logs)
    return outcome.result


def _show_progress(event: Any) -> None:
    if event.info.name == "LogStartLine" and (step := event.data.node_info.meta.fields.get("progress")):
        print(f"{step.string_value} ...", flush=True)
    elif event.info.name == "JinjaLogInfo" and event.data.node_info.node_name != "release":
        print(event.data.msg, flush=True)


def _raise_failure(outcome: Any, logs: Path) -> None:
    if outcome.exception:
        messages = [str(outcome.exception)]
    else:
        messages = [f"{r.node.name}: {r.message}" for r in outcome.result if r.status in ("error", "fail")]
    refusals = [found[1] for message in messages if (found := _REFUSAL.search(message))]
    if refusals:
        reasons = (reason.strip() for text in refusals for reason in re.split(r"\n *- ", text))
        raise Refusal(*dict.fromkeys(filter(None, reasons)))
    raise Failure("\n".join(["The build failed.", *messages, f"The log is {logs / 'dbt.log'}."]))
