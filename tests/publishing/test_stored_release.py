"""format_1_release holds what is carried forward from a release of 2014 and 2015 on a scale with mean 100.

It stands for the releases that users already have, so it is never made again.
"""

import shutil
from pathlib import Path

import pandas as pd

from anchorline.publishing.tables import read_dictionary
from support.processes import start_dbt
from support.studies import StudyFolder

STORED = Path(__file__).with_name("format_1_release")


def test_every_stored_column_is_still_published(built_study):
    def columns(release):
        return {(table.name, c.name, c.data_type) for table in read_dictionary(release) for c in table.columns}

    assert columns(STORED) <= columns(built_study.folder / "published" / "latest")


def test_a_stored_release_holds_back_even_dbt_run_until_it_is_revised(built_study, tmp_path):
    study = StudyFolder(
        shutil.copytree(built_study.folder, tmp_path / "study", ignore=shutil.ignore_patterns("published"))
    )
    releases = shutil.copytree(STORED, study.folder / "published" / "releases" / "00001").parent

    output, _ = start_dbt(study, "run").communicate()
    assert "2014 in the study is final" in output
    assert [folder.name for folder in releases.iterdir()] == ["00001"]

    study.build("--revise", "A new scale")
    history = study.published("from releases")
    assert history.release_id.tolist() == ["00001", "00002"]
    assert history.input_key[0] == pd.read_parquet(STORED / "releases.parquet").input_key[0]
    listed = study.published(
        "from revisions where table_name = 'scale_trends' and group_type = 'all' and measure = 'estimate'"
    )
    assert listed[["year", "old_value", "new_value"]].round(6).to_numpy().tolist() == [[2014, 100, 50]]
