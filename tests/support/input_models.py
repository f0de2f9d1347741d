"""Runs the models up to the tidy tables straight on DuckDB, which takes a fraction of dbt's time."""

import os
import re
from functools import cache
from types import SimpleNamespace
from unittest import mock

import duckdb
import jinja2
import yaml

from anchorline.project import PROJECT
from anchorline.study import STUDY_VARIABLE
from anchorline.udfs import register_all

_MODELS = {path.stem: path for path in PROJECT.glob("models/**/*.sql")}
_MACROS = "".join(
    (PROJECT / "macros" / "shared" / f"{name}.sql").read_text()
    for name in ("gate", "input_helpers", "form_pupils", "packed_inputs")
)
_COLUMNS = {
    model["name"]: model.get("columns")
    for path in PROJECT.glob("models/**/*.yml")
    for model in yaml.safe_load(path.read_bytes()).get("models", [])
}


def _nothing_stored(table):
    return f"(select {', '.join('null::{data_type} as {name}'.format_map(c) for c in _COLUMNS[table])} where false)"


@cache
def _compiled(name):
    parents = []

    def ref(parent):
        parents.append(parent)
        return parent

    code = _MODELS[name].read_text()
    dbt = {"ref": ref, "pending": ref, "released": _nothing_stored, "remembered": _nothing_stored}
    dbt |= dict.fromkeys(["config", "per_release", "sql_fingerprint"], lambda **_: "")
    return jinja2.Template(_MACROS + code).render(
        dbt, var=lambda _, default: default, model=SimpleNamespace(raw_code=code), modules=SimpleNamespace(re=re)
    ), parents


class InputModels:
    def __init__(self, study):
        self.folder = study.folder
        self._connection = duckdb.connect(config={"arrow_large_buffer_size": True})
        register_all(self._connection)
        # The tidy tables are built without waiting for the gate, which `problems` runs.
        self._built = {"input_gate"}

    def _run(self, name):
        sql, parents = _compiled(name)
        for parent in parents:
            self._build(parent)
        with mock.patch.dict(os.environ, {STUDY_VARIABLE: str(self.folder)}):
            self._connection.execute(f"create or replace table {name} as ({sql}\n)")

    def _build(self, name):
        if name not in self._built:
            self._run(name)
            self._built.add(name)

    def problems(self):
        self._run("input_gate")
        return [message for (message,) in self.rows("select message from input_gate order by place")]

    def rows(self, query):
        for name in re.findall(r"(?:from|join) (\w+)", query):
            if name in _MODELS:
                self._build(name)
        return self._connection.execute(query).fetchall()
