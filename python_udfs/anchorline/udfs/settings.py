"""anchorline.yml, for SQL."""

from typing import Any

from anchorline.exports import side_files
from anchorline.settings.load import from_json
from anchorline.study import Study
from anchorline.udfs.declare import rows, udf
from anchorline.udfs.workers import limit_calls

_AS_GIVEN = {
    "blanks": "varchar",
    "absent_when": "varchar",
    "item_model": "varchar",
    "population": "varchar",
    "form_assignment": "varchar",
    "polytomous_model": "varchar",
    "drift": "varchar",
    "anchor_min_years": "integer",
    "anchor_min_items": "integer",
    "percentiles": "double[]",
    "levels": "double[]",
    "min_group_size": "integer",
    "final_through": "integer",
    "scale_grade": "varchar",
    "reference_occasion": "varchar",
    "complexity_factors": "varchar[]",
    "anchors_from_factors": "boolean",
    "plausible_values": "integer",
    "pooled_years": "integer",
}
_PACKING = {"absent_when", "columns", "form_assignment", "groups", "ignore", "registers", "replicates"}
_SERIES_SETTINGS = f"""struct(
    {", ".join(f"{name} {kind}" for name, kind in _AS_GIVEN.items())},
    scale_mean double, scale_sd double, base_years integer[], groups varchar[][],
    codes {rows("code varchar, meaning varchar")}, reading varchar
)"""


@udf(returns="struct(folder varchar, settings varchar)")
def read_settings() -> dict[str, str]:
    study = Study.from_environment()
    return {"folder": str(study.folder), "settings": side_files.read_settings(study).model_dump_json()}


@udf("varchar", returns="bigint")
def share_memory(settings: str) -> int | None:
    """DuckDB's share of any limit. A GiB is for the libraries, and half of the rest for calls of a GiB each."""
    limit = from_json(settings).memory_limit
    half = limit and (limit - 2**30) // 2
    limit_calls(half and max(half // 2**30, 1))
    return half


@udf("varchar", "varchar", "varchar", returns=_SERIES_SETTINGS)
def series_settings(settings: str, subject: str, grade: str) -> dict[str, Any]:
    own = from_json(settings).for_series(subject, grade)
    groups = [("gender",), *(tuple(dict.fromkeys(map(own.group_name, group))) for group in own.groups)]
    return {name: getattr(own, name) for name in _AS_GIVEN} | {
        "scale_mean": own.scale.mean,
        "scale_sd": own.scale.sd,
        "base_years": own.base_year,
        "groups": list(map(list, dict.fromkeys(groups))),
        "codes": [{"code": code, "meaning": meaning} for code, meaning in own.codes.meanings],
        "reading": own.model_dump_json(include=_PACKING),
    }
