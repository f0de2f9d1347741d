"""Runs the models straight on DuckDB, which takes a fraction of dbt's time."""

import os
import re
from contextlib import suppress
from unittest import mock

import duckdb
import yaml

from anchorline import models
from anchorline.gates import gate, quick
from anchorline.project import PROJECT
from anchorline.refusal import Refusal
from anchorline.study import STUDY_VARIABLE
from anchorline.udfs import register_all

_DESCRIBED = [yaml.safe_load(path.read_bytes()) for path in PROJECT.glob("models/**/*.yml")]
_COLUMNS = {model["name"]: model.get("columns") for file in _DESCRIBED for model in file.get("models", [])}
_SOURCES = {t["name"]: t for file in _DESCRIBED for source in file.get("sources", []) for t in source["tables"]}


def _nothing_stored(table):
    return f"(select {', '.join('null::{data_type} as {name}'.format_map(c) for c in _COLUMNS[table])} where false)"


models._jinja().globals |= {
    "source": lambda _, name: _SOURCES[name]["config"]["meta"]["external_location"],
    "var": lambda _, default: default,
    "released": _nothing_stored,
    "remembered": _nothing_stored,
}


class InputModels(models.Models):
    def __init__(self, study):
        super().__init__(duckdb.connect(), "models")
        register_all(self.connection, folder=study.folder / "work" / "stored")
        self.folder = study.folder

    def build(self, name):
        """Gates are judged as in a table macro, which is quicker. test_gate.py compares the two ways."""
        quickly = mock.patch.object(gate, "validate", lambda checks, profiles, _: quick.failing_rows(checks, profiles))
        with mock.patch.dict(os.environ, {STUDY_VARIABLE: str(self.folder)}), quickly, suppress(Refusal):
            super().build(name)

    def problems(self):
        self.built.discard("qa_input_gate")
        return [message for (message,) in self._rows("select message from qa_input_gate order by place")]

    def rows(self, query):
        """Without waiting for the gate."""
        for name in ("qa_input_gate", "rel_revision_gate"):
            self.connection.execute(f"create table if not exists {name} (place integer, message varchar)")
            self.built.add(name)
        return self._rows(query)

    def _rows(self, query):
        for name in re.findall(r"(?:from|join) (\w+)", query):
            if name in self.files:
                self.build(name)
        return self.connection.execute(query).fetchall()
