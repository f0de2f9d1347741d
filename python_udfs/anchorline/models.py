"""Builds the project's own models without dbt, in a database in memory. The table macros run on this."""

import json
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

import jinja2
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from anchorline.project import PROJECT
from anchorline.refusal import Refusal

_PARENT = "\0"  # marks where the SQL reads a model


def macro(name: str) -> Any:
    return _jinja().globals[name]


@cache
def _jinja() -> jinja2.Environment:
    """With the project's macros, and the little of dbt that those used here need."""
    environment = jinja2.Environment(extensions=["jinja2.ext.do"])
    environment.globals |= {
        "anchorline": environment.globals,
        "config": lambda **_: "",
        "is_incremental": lambda: False,
        "ref": lambda name: f"{_PARENT}{name}{_PARENT}",
        "tojson": json.dumps,
    }
    for path in [*PROJECT.glob("macros/shared/*.sql"), PROJECT / "macros" / "public" / "table_macros.sql"]:
        for name in re.findall(r"{% macro (\w+)", path.read_text("utf-8")):
            environment.globals[name] = partial(_call_macro, path, name)
    return environment


def _call_macro(path: Path, name: str, /, *arguments: Any, **named: Any) -> str:
    return getattr(_module(path), name)(*arguments, **named)


@cache
def _module(path: Path) -> jinja2.environment.TemplateModule:
    """Made at its first use, when all the macros that it calls are known."""
    return _jinja().from_string(path.read_text("utf-8")).module


@cache
def _files(folder: str) -> dict[str, Path]:
    return {path.stem: path for path in (PROJECT / folder).rglob("*.sql")}


def _compiled(path: Path) -> list[str]:
    """Pieces of SQL, with a parent's name between each two."""
    return str(_module(path)).split(_PARENT)


class Models:
    """A file in one of the `folders` stands in for any of the same name in those before it."""

    def __init__(self, connection: DuckDBPyConnection, *folders: str) -> None:
        self.connection = connection
        self.files = {name: path for folder in folders for name, path in _files(folder).items()}
        self.built: set[str] = set()

    def give(self, name: str, table: Any) -> None:
        self.connection.register(name, table)
        self.built.add(name)

    def build(self, name: str) -> DuckDBPyRelation:
        """With its ancestors. A gate that has rows stops the rest."""
        if name not in self.built:
            pieces = _compiled(self.files[name])
            for parent in pieces[1::2]:
                self.build(parent)
            self.connection.execute(macro("create_table")(name, "".join(pieces)))
            self.built.add(name)
            if name.endswith("_gate") and (failures := self.connection.table(name).order("place").fetchall()):
                raise Refusal(*(message for *_, message in failures))
        return self.connection.table(name)
