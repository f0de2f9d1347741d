"""The functions behind the table macros, which fill the input contract with their rows and run the study's models."""

import io
import json
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
from pydantic import ValidationError

from anchorline.exports import formats, read
from anchorline.exports.sheet import Sheet
from anchorline.models import Models, macro
from anchorline.numerics.linking.inputs import MODEL_SETTINGS
from anchorline.refusal import Refusal
from anchorline.settings.load import explain
from anchorline.settings.names import suggestion
from anchorline.settings.schema import COLUMNS, Settings
from anchorline.udfs import register_all
from anchorline.udfs.convert import arrow_type, from_arrow, to_arrow
from anchorline.udfs.declare import ANY, rows, udf
from anchorline.udfs.exports import CONTENTS

ARGUMENTS = (
    "absent_when",
    "blanks",
    "codes",
    *MODEL_SETTINGS,
    "scale",
    "percentiles",
    "anchor_min_years",
    "anchor_min_items",
)
_ESTIMATE = "estimate double, standard_error double, ci_lower double, ci_upper double, pupil_count integer"
_STEPS = rows("item varchar, step integer, discrimination double, difficulty double, guessing double")
MACROS = {
    "calibrate": f"{_ESTIMATE}, sd double, freed_anchors varchar[], excluded_items varchar[], items {_STEPS}",
    "percentiles": f"percentile double, {_ESTIMATE}",
    "probability_trend": f"{_ESTIMATE}, p_value double, reference_year integer, is_two_way boolean",
}
_COMPRESSED = pa.ipc.IpcWriteOptions(compression="lz4", use_threads=False)
_IN_THIS_THREAD = pa.ipc.IpcReadOptions(use_threads=False)
_SOURCE = "responses"
_NO_FILES = (
    "In a macro, a line is a row, and the settings are its arguments. In place of items.csv, `ignore` or `base_year`, "
    "pass a `max_score` column, rename or drop rows, or list under `by` the columns that tell tests apart."
)


@udf("varchar", "varchar", "varchar", returns="varchar")
def macro_query(name: str, table: str, arguments: str) -> str:
    """The dbt macro's SQL, for `query()`."""
    return macro("figures_of")(name, f"query_table({macro('text_literal')(table)})", json.loads(arguments))


@udf(ANY, returns="blob", vectorised=True)
def code_rows(responses: pa.ChunkedArray) -> pa.Array:
    """Each batch that DuckDB hands over, as Arrow in its first row. A `list()` would take several times the memory."""
    plain = pa.RecordBatch.from_struct_array(responses.combine_chunks())
    batch, sink = pa.record_batch(list(map(_coded, plain.columns)), plain.schema.names), io.BytesIO()
    with pa.ipc.new_stream(sink, batch.schema, options=_COMPRESSED) as writer:
        writer.write(batch)
    return pa.concat_arrays(
        [pa.array([sink.getvalue()], pa.large_binary()), pa.nulls(len(batch) - 1, pa.large_binary())]
    )


def _coded(values: pa.Array) -> pa.Array:
    if pa.types.is_large_binary(values.type):
        values = pa.array([value and value.hex() for value in values.to_pylist()], pa.string())
    return (values.dictionary_decode() if pa.types.is_dictionary(values.type) else values).dictionary_encode()


def _declare(name: str, columns: str) -> None:
    def of_series(series: pa.ChunkedArray, batches: pa.ChunkedArray, given: pa.ChunkedArray) -> list[dict[str, Any]]:
        try:
            figures = _figures(name, from_arrow(series[0]), from_arrow(batches[0]), _settings(given[0].as_py()))
        except Refusal as refusal:
            # As a value, since DuckDB would wrap an exception in a traceback.
            return [{"problem": "\n".join(refusal.reasons), "figures": []}]
        return [{"problem": None, "figures": figures}]

    of_series.__name__ = f"{name}_of_series"
    arguments = rows("series ubigint, subject varchar"), rows("line bigint, batch blob"), "varchar"
    result = f"struct(problem varchar, figures {rows(f'subject varchar, year integer, {columns}')})"
    # Vectorised, so that it does not take one of the threads that the models' own functions wait for.
    udf(*arguments, returns=result, vectorised=True)(of_series)


for _name, _columns in MACROS.items():
    _declare(_name, _columns)


def _settings(given: str) -> Settings:
    arguments = json.loads(given)
    for name in arguments.keys() - set(ARGUMENTS):
        raise Refusal(f"`{name}` is not an argument. {suggestion(name, [*COLUMNS, 'by', *ARGUMENTS])}")
    try:
        return Settings.model_validate(arguments)
    except ValidationError as invalid:
        raise Refusal(*(explain("the arguments", (), error) for error in invalid.errors())) from None


def _figures(name: str, series: pa.Table, batches: pa.Table, settings: Settings) -> list[dict[str, Any]]:
    if not len(series):
        return []
    with tempfile.TemporaryDirectory() as folder, duckdb.connect() as connection:
        contents = read.stage_sheets([_sheet(series, batches)], _SOURCE, settings, Path(folder), read.Contents())
        register_all(connection, folder=Path(folder, "stored"))
        models = Models(connection, "models", "table_macros")
        study = {"folder": folder, "settings": settings.model_dump_json(), "is_table_macro": True}
        models.give("stg_study", pa.Table.from_pylist([study]))
        export = pa.Table.from_struct_array(to_arrow(vars(contents), arrow_type(CONTENTS)))
        export = export.append_column("file", [[_SOURCE]]).append_column("input_key", [[folder]])
        models.give("stg_export_contents", export)
        try:
            return models.build(name).to_arrow_table().to_pylist()
        except Refusal as refusal:
            raise Refusal(*refusal.reasons, _NO_FILES) from None


def _sheet(series: pa.Table, batches: pa.Table) -> Sheet:
    blobs = batches.sort_by("line")["batch"].to_pylist()

    def joined(start: int) -> pa.RecordBatch:
        """Many batches with one dictionary, or each would cost a dozen calls."""
        own = [
            pa.ipc.open_stream(blob, options=_IN_THIS_THREAD).read_next_batch() for blob in blobs[start : start + 100]
        ]
        return pa.Table.from_batches(own).combine_chunks().to_batches()[0]

    sheet = formats.sheet_of(_SOURCE, pa.ipc.open_stream(blobs[0]).schema.names, map(joined, range(0, len(blobs), 100)))
    subjects = {str(own["series"]): own["subject"] for own in series.to_pylist()}
    return replace(sheet, columns=[sheet.columns[0].mapped(lambda key: subjects.get(key, "")), *sheet.columns[1:]])
