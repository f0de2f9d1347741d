"""The study's files, for SQL."""

import os
from collections import defaultdict
from typing import Any

import pyarrow as pa

from anchorline.exports import listing, read, side_files
from anchorline.exports.pack import pack, roles_of
from anchorline.exports.part import Part
from anchorline.exports.problems import Unreadable
from anchorline.exports.pupils import gather
from anchorline.gates.gate import validate
from anchorline.settings.load import from_json
from anchorline.study import Study
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.packed import FORMS, PARAMETERS, ROLL, WAITING

_PROBLEMS = rows("kind varchar, message varchar")
_SERIES = "subject varchar, grade varchar"
_PARTS = rows(
    f"part integer, source varchar, {_SERIES}, year integer, occasion varchar, "
    "pupil_count integer, has_ids boolean, has_gender boolean"
)
_TALLIES = rows(
    "part integer, item varchar, text varchar, max_score varchar, response_count integer, first_line integer"
)
_CONTENTS = f"""struct(
    fingerprint varchar, headers varchar[], passed_over varchar[],
    parts {_PARTS}, tallies {_TALLIES}, problems {_PROBLEMS}
)"""
_REGISTER = rows(
    f"line integer, item varchar, {_SERIES}, max_score integer, same_as varchar, use varchar, testlet varchar, "
    f"new_from integer, factors {rows('key varchar, value varchar')}"
)
_REPORTED = rows(f"line integer, {_SERIES}, year integer, group_type varchar, group_value varchar, mean double")
_BANK = rows(f"{_SERIES}, item varchar, base_year integer, first_year integer, {PARAMETERS}")
_SIDE_FILES = f"""struct(
    files {rows("file varchar, fingerprint varchar, bytes bigint")},
    items {_REGISTER}, reported {_REPORTED}, bank {_BANK}, problems {_PROBLEMS}, passed_over varchar[]
)"""
_PACKED_FIELDS = {
    "pupil_count": "integer",
    "forms": FORMS,
    "form_sizes": rows(
        "form varchar, form_number integer, items varchar[], width integer, is_adaptive boolean, "
        "first_position integer, pupil_count integer"
    ),
    "form_items": rows(
        "item varchar, pupil_count integer, blank_count integer, weight double, weighted_score double, "
        "highest_score integer, rough_difficulty double"
    ),
    "pupils": rows("pupil_id varchar"),
    "roll": ROLL,
    "sources": "varchar[]",
    "marks": rows("mark varchar"),
    "cell_ids": "integer[]",
    "cells": rows(
        "cell_id integer, group_columns varchar[], labels varchar[], took_part integer, exempt integer, absent integer"
    ),
    "clusters": "integer[]",
    "replicate_weights": "double[]",
    "replicate_factor": "double",
    "problems": _PROBLEMS,
}


@udf("varchar", returns="varchar")
def place_for_table_copy(contents_key: str) -> str | None:
    path = listing.place_for_table_copy(Study.from_environment(), contents_key)
    return None if path is None else str(path)


@udf("varchar", "boolean", returns=rows("file varchar, path blob, bytes bigint, input_key varchar"))
def list_exports(settings: str, with_table: bool) -> list[dict[str, Any]]:
    return listing.list_exports(Study.from_environment(), from_json(settings), with_table)


@udf("varchar", "varchar", "blob", "varchar", returns=_CONTENTS)
def read_export(settings: str, file: str, path: bytes, input_key: str) -> dict[str, Any]:
    # New data means work for the gates, whose slow start can overlap the reading.
    validate.start()
    study = Study.from_environment()
    staged = listing.staging_folder(study) / input_key
    return vars(read.read_export(study.folder / os.fsdecode(path), file, from_json(settings), staged))


@udf("varchar", rows(_SERIES), "varchar[]", returns=_SIDE_FILES)
def read_side_files(settings: str, series: pa.Table, headers: list[str] | None) -> dict[str, Any]:
    pairs = [(each["subject"], each["grade"]) for each in series.to_pylist()]
    return vars(side_files.read_side_files(Study.from_environment(), from_json(settings), pairs, headers or []))


@udf(
    "varchar",
    "varchar",
    "varchar",
    rows("staged varchar, has_ids boolean"),
    rows("staged varchar, own_name varchar, item varchar, text varchar, symbol varchar, is_used boolean"),
    WAITING,
    returns=f"struct({', '.join(f'{name} {kind}' for name, kind in _PACKED_FIELDS.items())})",
)
def pack_cohort(
    settings: str, subject: str, grade: str, parts: pa.Table, symbols: pa.Table, waiting: pa.Table
) -> dict[str, Any]:
    """`symbols` gives the character that stands for each text of each item in each part."""
    recodings: dict[str, dict[str, tuple[str, dict[str, str]]]] = defaultdict(dict)
    unused = set()
    for row in symbols.to_pylist():
        if not row["is_used"]:
            unused.add(row["item"])
        recodings[row["staged"]].setdefault(row["own_name"], (row["item"], {}))[1][row["text"]] = row["symbol"]
    staging = listing.staging_folder(Study.from_environment())
    names = parts["staged"].to_pylist()
    staged = [Part.read(staging / name) for name in names]
    try:
        pupils = gather(staged, [recodings[name] for name in names])
        roles = roles_of(pupils, unused)
        roles[waiting["row"].to_numpy()] = waiting["role"].to_numpy()
        return pack(pupils, roles, from_json(settings).for_series(subject, grade), all(parts["has_ids"].to_pylist()))
    except Unreadable as too_large:
        return dict.fromkeys(_PACKED_FIELDS) | {"problems": [too_large.problem(staged[0].source)]}
