"""What SQL asks of the store itself."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import parquet

from anchorline.publishing import ledger
from anchorline.study import Study
from anchorline.udfs.convert import arrow_type
from anchorline.udfs.declare import ANY, Host, rows, udf
from anchorline.udfs.ledger_types import HISTORIES, ROSTER
from anchorline.udfs.packed import ROLL
from anchorline.udfs.pupil_scores import SCORES
from anchorline.udfs.store import contents_type
from anchorline.udfs.workers import run_rows

_PUPIL = "struct(form_number integer, pupil_id varchar, scores varchar, places varchar, weight double, cell_id integer)"
_THETAS = "struct(wle double, wle_error double, eap double)"
_LEDGER = f"""struct(
    ledger_rosters {rows(f"roster_id varchar, secret varchar, roster {ROSTER}")},
    ledger_histories {rows(f"cohort_id varchar, purpose varchar, made_from varchar, histories {HISTORIES}")}
)"""


@udf(ROLL, "integer[]", returns=f"{_PUPIL}[]", vectorised=True, with_host=True)
def pupils_at(host: Host, rolls: pa.ChunkedArray, positions: pa.ChunkedArray) -> pa.Array:
    return _rows_at(host, rolls, positions.combine_chunks(), arrow_type(_PUPIL))


@udf(SCORES, "integer[]", returns=f"{_THETAS}[]", vectorised=True, with_host=True)
def thetas_at(host: Host, scores: pa.ChunkedArray, positions: pa.ChunkedArray) -> pa.Array:
    return _rows_at(host, scores, positions.combine_chunks(), arrow_type(_THETAS))


def _rows_at(host: Host, tables: pa.ChunkedArray, positions: pa.LargeListArray, kind: pa.StructType) -> pa.Array:
    ends = pc.run_end_encode(pc.struct_field(tables, 0).combine_chunks()).run_ends.to_pylist()
    parts = []
    for start, end in pairwise([0, *ends]):
        table = host.store.get(tables[start]).values
        wanted = pa.StructArray.from_arrays([table.field(field.name) for field in kind], fields=list(kind))
        parts.append(wanted.take(positions[start:end].flatten()))
    return pa.ListArray.from_arrays(positions.offsets, pa.concat_arrays(parts))


@udf(ANY, returns="varchar", vectorised=True, with_host=True)
def store(host: Host, values: pa.ChunkedArray) -> list[str | None]:
    """The name of a list that SQL has made."""
    return [host.store.put(pa.repeat(value, 1)) for value in values]


@udf("varchar[]", "boolean", returns="boolean", vectorised=True, with_host=True)
def tidy_store(host: Host, in_use: pa.ChunkedArray, is_checked: pa.ChunkedArray) -> list[bool]:
    """Deletes all other files, and if asked any that are damaged. True if those in use are left."""
    names = in_use[0].as_py() or []
    are_sound = run_rows(host.store.is_sound, list(zip(names))) if is_checked[0].as_py() else [True] * len(names)
    host.store.keep_only(name for name, is_sound in zip(names, are_sound, strict=True) if is_sound)
    return [all(are_sound)]


@udf(returns=_LEDGER)
def recall_ledger() -> dict[str, Any]:
    """Its tables that have entries for each pupil."""
    paths = ledger.tables(Study.from_environment()) or {}
    return {field.name: _rows_of(paths.get(field.name)) for field in arrow_type(_LEDGER)}


def _rows_of(path: Path | None) -> Iterator[dict[str, Any]]:
    """One at a time, so that each is stored before the next is read."""
    if path:
        with path.open("rb") as file:
            for batch in parquet.ParquetFile(file).iter_batches(1, use_threads=False):
                columns = zip(batch.schema.names, batch.columns, strict=True)
                yield {name: own if pa.types.is_list(own.type) else own[0].as_py() for name, own in columns}


@udf("varchar", returns="boolean", with_host=True)
def fill_parquet(host: Host, path: str) -> None:
    """Rewrites a file with its stored values in place of their names."""
    table = parquet.ParquetFile(pa.BufferReader(Path(path).read_bytes())).read()
    if any(contents_type(field.type) for field in table.schema):
        with Path(path).open("wb") as file, parquet.ParquetWriter(file, host.store.filled(table[:0]).schema) as writer:
            for row in range(len(table)):
                writer.write_table(host.store.filled(table[row : row + 1]))
