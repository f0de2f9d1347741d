"""One gate's run in Great Expectations, on pandas frames: its SQL datasource does not work on DuckDB."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import (
    DataContextConfig,
    InMemoryStoreBackendDefaults,
    ProgressBarsConfig,
)
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration


def validate(checks: list[dict[str, Any]], profiles: dict[str, Any], docs: Path) -> Iterator[list[list[int]]]:
    """Yields the numbers of the rows that fail each check, and then writes Data Docs to `docs`."""
    validation = _Validation(docs)
    yield validation.failing_rows(checks, profiles)
    try:
        validation.write_docs()
    except Exception as error:
        # The verdict stands, and the next gate still needs this process.
        print(f"The Data Docs in {docs} could not be written: {error}")


class _Validation:
    def __init__(self, docs: Path) -> None:
        site = {
            "class_name": "SiteBuilder",
            "show_how_to_buttons": False,
            "store_backend": {"class_name": "TupleFilesystemStoreBackend", "base_directory": str(docs)},
            "site_index_builder": {"class_name": "DefaultSiteIndexBuilder"},
        }
        config = DataContextConfig(
            store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
            data_docs_sites={docs.name: site},
            progress_bars=ProgressBarsConfig(globally=False),
            analytics_enabled=False,
        )
        self._context = gx.get_context(config, mode="ephemeral")
        self._source = self._context.data_sources.add_pandas(docs.name)

    def failing_rows(self, checks: list[dict[str, Any]], profiles: dict[str, list[dict[str, Any]]]) -> list[list[int]]:
        failing: dict[int, list[int]] = {}
        for name in dict.fromkeys(check["profile"] for check in checks):
            own = {number: check for number, check in enumerate(checks) if check["profile"] == name}
            for result in self._run(name, own, pd.DataFrame(profiles[name])).results:
                number = result.expectation_config.meta["check"]
                failing[number] = [] if result.success else result.result.get("unexpected_index_list")
                if not result.success and not failing[number]:
                    raise ValueError(f"{checks[number]} cannot be judged row by row: {result.exception_info}")
        return [failing[number] for number in range(len(checks))]

    def write_docs(self) -> None:
        self._context.build_data_docs()

    def _run(self, name: str, checks: dict[int, dict[str, Any]], frame: pd.DataFrame) -> Any:
        expectations = [
            ExpectationConfiguration(check["expectation"], check["arguments"], meta={"check": number})
            for number, check in checks.items()
        ]
        suite = self._context.suites.add(gx.ExpectationSuite(name, expectations=expectations))
        batch = self._source.add_dataframe_asset(name).add_batch_definition_whole_dataframe(name)
        definition = self._context.validation_definitions.add(
            gx.ValidationDefinition(name=name, data=batch, suite=suite)
        )
        return definition.run(batch_parameters={"dataframe": frame}, result_format="COMPLETE")
