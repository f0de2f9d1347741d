"""The study's files, for SQL."""

import os
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from anchorline.exports import formats, listing, read, side_files
from anchorline.exports.cells import Recoding, count_by_band
from anchorline.exports.pack import pack, roles_of
from anchorline.exports.part import Part
from anchorline.exports.problems import Unreadable
from anchorline.exports.pupils import gather
from anchorline.exports.registers import join_registers, read_register
from anchorline.gates.gate import validate
from anchorline.settings.load import from_json
from anchorline.study import Study
from anchorline.udfs.declare import Host, rows, udf
from anchorline.udfs.members import CELLS
from anchorline.udfs.packed import FORMS, MARKS, PARAMETERS, ROLL, WAITING
from anchorline.udfs.pupil_scores import SCORES
from anchorline.udfs.sampling import DESIGN

_PROBLEMS = rows("kind varchar, message varchar")
_SERIES = "subject varchar, grade varchar"
_PARTS = rows(
    f"part integer, source varchar, {_SERIES}, year integer, occasion varchar, pupil_count integer, has_ids boolean"
)
_TALLIES = rows(
    "part integer, item varchar, text varchar, max_score varchar, response_count integer, first_line integer"
)
CONTENTS = f"""struct(
    fingerprint varchar, headers varchar[], passed_over varchar[],
    parts {_PARTS}, tallies {_TALLIES}, slices {rows("year integer, staged varchar, fingerprint varchar")},
    problems {_PROBLEMS}
)"""
_REGISTER = rows(
    f"line integer, item varchar, {_SERIES}, max_score double, key varchar, same_as varchar, use varchar, "
    f"testlet varchar, domain varchar, new_from integer, factors {rows('key varchar, value varchar')}"
)
_REPORTED = rows(f"line integer, {_SERIES}, year integer, group_type varchar, group_value varchar, mean double")
_GROUPS = rows("line integer, group_type varchar, group_value varchar, label varchar, becomes varchar, year integer")
_BANK = rows(f"{_SERIES}, item varchar, base_year integer, first_year integer, {PARAMETERS}")
_SIDE_FILES = f"""struct(
    files {rows("file varchar, fingerprint varchar")},
    items {_REGISTER}, reported {_REPORTED}, groups {_GROUPS}, bank {_BANK}, problems {_PROBLEMS}
)"""
_STAGED = rows("staged varchar, has_ids boolean")
_SYMBOL = "staged varchar, own_name varchar, item varchar, text varchar, symbol varchar"
_PACKED_FIELDS = {
    "pupil_count": "integer",
    "forms": FORMS,
    "form_sizes": rows(
        "form varchar, form_number integer, items varchar[], width integer, is_adaptive boolean, "
        "first_position integer, pupil_count integer"
    ),
    "form_items": rows(
        "form varchar, item varchar, pupil_count integer, blank_count integer, weight double, weighted_score double, "
        "highest_score integer, rough_difficulty double, turn double, twin varchar"
    ),
    "roll": ROLL,
    "sources": "varchar[]",
    "marks": MARKS,
    "cell_ids": CELLS,
    "cells": rows(
        "cell_id integer, group_columns varchar[], labels varchar[], took_part integer, exempt integer, absent integer"
    ),
    "design": DESIGN,
    "empty_tests": "struct(all_omitted integer, all_zero integer, one_right integer, two_right integer)",
    "matches": rows("file varchar, columns varchar, unmatched_count integer, example varchar, is_partial boolean"),
    "problems": _PROBLEMS,
}


@udf(returns=rows("file varchar, path blob, state varchar"))
def list_exports() -> list[dict[str, Any]]:
    study = Study.from_environment()
    files = listing.export_files(study)
    files |= {register.file: study.folder / register.file for register in side_files.read_settings(study).registers}
    return [{"file": file, "path": os.fsencode(path), "state": listing.state_of(path)} for file, path in files.items()]


@udf("varchar", "varchar", "varchar[]", returns="map(varchar, varchar)")
def claim_staging(folder: str, settings: str, states: list[str] | None) -> dict[str, str]:
    return listing.claim_staging(Study(Path(folder)), from_json(settings), states or [])


@udf(
    "varchar",
    "struct(file varchar, path blob, state varchar, query varchar, input_key varchar)",
    returns=CONTENTS,
    with_host=True,
)
def read_export(host: Host, settings: str, export: dict[str, Any]) -> dict[str, Any]:
    """An export has a `path`, or a `query` that is read a batch at a time."""
    # New data means work for the gates, whose slow start can overlap the reading.
    validate.start()
    file, own, staged = export["file"], from_json(settings), Path(export["input_key"])
    for register in (register for register in own.registers if register.file == file):
        return vars(read_register(Path(os.fsdecode(export["path"])), register, own, staged))
    if not export["query"]:
        return vars(read.read_export(Path(os.fsdecode(export["path"])), file, own, staged))
    connection = host.connection()
    assert connection
    with connection.cursor() as cursor:
        table = cursor.sql(export["query"])
        sheet = formats.sheet_of(file, table.columns, table.to_arrow_reader(formats.rows_at_a_time(len(table.columns))))
    return vars(read.stage_sheets([sheet], file, own, staged, read.Contents(fingerprint=export["state"])))


@udf("varchar", "varchar", rows(_SERIES), "varchar[]", returns=_SIDE_FILES)
def read_side_files(folder: str, settings: str, series: pa.Table, headers: list[str] | None) -> dict[str, Any]:
    pairs = [(each["subject"], each["grade"]) for each in series.to_pylist()]
    return vars(side_files.read_side_files(Study(Path(folder)), from_json(settings), pairs, headers or []))


@udf(
    "varchar",
    "struct(subject varchar, grade varchar, occasion varchar)",
    _STAGED,
    rows(f"{_SYMBOL}, is_used boolean"),
    rows("file varchar, staged varchar"),
    WAITING,
    "boolean",
    returns=f"struct({', '.join(f'{name} {kind}' for name, kind in _PACKED_FIELDS.items())})",
)
def pack_cohort(
    settings: str,
    cohort: dict[str, str],
    parts: pa.Table,
    symbols: pa.Table,
    registers: pa.Table,
    waiting: pa.Table,
    has_all_rows: bool,
) -> dict[str, Any]:
    """`symbols` gives the character that stands for each text of each item in each part."""
    unused = set(symbols["item"].filter(pc.invert(symbols["is_used"])).to_pylist())
    staged, recodings = _read_parts(parts, symbols)
    own, has_ids = from_json(settings).for_series(cohort["subject"], cohort["grade"]), all(parts["has_ids"].to_pylist())
    try:
        slices = {row["file"]: row["staged"] for row in registers.to_pylist()}
        pupils, matches = join_registers(gather(staged, recodings), cohort, slices, own)
        roles, empty_tests = roles_of(pupils, unused, own.absent_when)
        roles[waiting["row"].to_numpy()] = waiting["role"].to_numpy()
        return pack(pupils, roles, own, has_ids, has_all_rows) | {"empty_tests": empty_tests, "matches": matches}
    except Unreadable as too_large:
        return dict.fromkeys(_PACKED_FIELDS) | {"problems": [too_large.problem(staged[0].source)]}


@udf(
    _STAGED,
    rows(_SYMBOL),
    ROLL,
    SCORES,
    returns=rows("item varchar, symbol integer, ability_band integer, pupil_count integer"),
)
def count_options(parts: pa.Table, symbols: pa.Table, roll: pa.Table, scores: pa.Table) -> dict[str, Any]:
    """How many in each fifth of a cohort, by ability, gave each answer."""
    pupils, ranks = gather(*_read_parts(parts, symbols)), scores["eap"].to_numpy().argsort(kind="stable").argsort()
    bands = np.zeros(len(pupils), np.int64)
    bands[roll["row"].to_numpy()[: len(ranks)]] = 1 + 5 * ranks // len(ranks)
    counts = count_by_band(pupils.cells, bands)[:, 1:]
    item, band, symbol = counts.nonzero()
    names = pa.array(pupils.items).take(item)
    return {"item": names, "symbol": symbol, "ability_band": band + 1, "pupil_count": counts[item, band, symbol]}


def _read_parts(parts: pa.Table, symbols: pa.Table) -> tuple[list[Part], list[Recoding]]:
    recodings: dict[str, dict[str, tuple[str, dict[str, str]]]] = defaultdict(dict)
    for row in symbols.to_pylist():
        recodings[row["staged"]].setdefault(row["own_name"], (row["item"], {}))[1][row["text"]] = row["symbol"]
    names = parts["staged"].to_pylist()
    return [Part.read(Path(name)) for name in names], [recodings[name] for name in names]
