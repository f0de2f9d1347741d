"""What the release models and operations ask of the study's folders."""

import glob
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from anchorline import sign_off
from anchorline.publishing import drafting, history, ledger, record, release
from anchorline.publishing.draft import Draft
from anchorline.publishing.outcome import Outcome
from anchorline.publishing.tables import Table
from anchorline.refusal import Failure, Refusal
from anchorline.study import Study
from anchorline.udfs.declare import STEP, rows, udf

_RELEASES = rows(", ".join(f"{column.name} {column.data_type}" for column in record.table().columns))


@udf("varchar", returns="varchar")
def released_file(table: str) -> str | None:
    """A pattern for `read_parquet` that matches just this table of the last release, if it has one."""
    return _pattern(history.released_file(Study.from_environment(), table))


@udf("varchar", returns="varchar")
def ledger_file(table: str) -> str | None:
    return _pattern((ledger.tables(Study.from_environment()) or {}).get(table))


@udf(returns=_RELEASES)
def earlier_releases() -> list[record.Row]:
    return record.public(history.History.of(Study.from_environment()).records)


@udf("varchar", returns="varchar")
def public_settings(settings: str) -> str:
    return record.public_settings(settings)


@udf(
    "varchar",
    returns="struct(release_id varchar, is_due boolean, base varchar, work_key varchar, reason varchar, "
    "format_version integer, versions varchar, is_unrecorded boolean, is_behind boolean, "
    f"unrecorded_files {rows('file varchar, first_release integer')})",
)
def plan_release(input_key: str) -> dict[str, Any]:
    return asdict(history.plan_release(Study.from_environment(), input_key))


@udf("varchar", returns="varchar")
def open_draft(draft: str) -> str | None:
    folder = drafting.open_draft(Study.from_environment(), Draft(**json.loads(draft)))
    return None if folder is None else str(folder)


@udf("varchar", "varchar", returns=STEP)
def finish_build(draft: str, tables: str) -> dict[str, Any]:
    """`tables` describes in JSON the Parquet files that are in the folder from `open_draft`."""

    def finish(study: Study) -> Outcome:
        outcome = drafting.finish_build(study, Draft(**json.loads(draft)), Table.list_from_json(tables))
        if outcome.outcome != "unchanged" or not study.outcome.exists():
            study.outcome.write_text(json.dumps(asdict(outcome)), "utf-8")
        return outcome

    return _step(finish)


@udf(returns=STEP)
def settle_releases() -> dict[str, Any]:
    def settle(study: Study) -> Outcome | None:
        study.outcome.unlink(missing_ok=True)
        if outcome := release.settle(study):
            study.outcome.write_text(json.dumps(asdict(outcome)), "utf-8")
            release.deliver(study)  # The rest of the build may be refused.
        return outcome

    return _step(settle)


@udf("varchar", "varchar", "varchar", returns=STEP)
def publish(by: str, at: str | None, table_fingerprint: str | None) -> dict[str, Any]:
    return _step(lambda study: sign_off.publish(study, by, at, table_fingerprint))


@udf("varchar", returns=STEP)
def withdraw(reason: str) -> dict[str, Any]:
    from anchorline.publishing import withdrawal  # It needs all the writers.

    return _step(lambda study: withdrawal.withdraw(study, reason))


def _step(step: Callable[[Study], Outcome | None]) -> dict[str, Any]:
    try:
        outcome = step(Study.from_environment())
    except (Failure, Refusal) as failure:
        return {"message": str(failure), "has_failed": True}
    return {"message": outcome and outcome.message, "has_failed": False}


def _pattern(path: Path | None) -> str | None:
    return None if path is None else glob.escape(str(path))
