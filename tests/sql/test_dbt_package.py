"""Another dbt project, made of the examples in docs/dbt-and-sql.md, with this one as a package from a git URL."""

import copy
import json
import os
import re
import runpy
import shlex
import shutil
import subprocess
from pathlib import Path

import duckdb
import pandas as pd
import pytest

from support.long_tables import long_frame
from support.studies import PROGRAMS, simulated_frames

pytestmark = pytest.mark.long

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "dbt-and-sql.md").read_text()
EXAMPLES = dict(re.findall(r"```\w+\n(?:#|--) (.+)\n((?s:.*?))```", PAGE))
MACRO_MODELS = ["models/means.sql", "models/weakest_and_strongest.sql", "models/share_correct.sql"]


class Project:
    def __init__(self, folder, git_url):
        self.folder = folder
        self._environment = os.environ | {"ANCHORLINE_GIT": git_url}
        self._environment.pop("ANCHORLINE_STUDY", None)
        (folder / "models").mkdir()
        long_frame(simulated_frames()).assign(subject="maths").to_parquet(folder / "responses.parquet")
        self.write("models/responses.sql", "from 'responses.parquet'")
        self.add_examples("packages.yml", "profiles.yml", "dbt_project.yml")

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def add_examples(self, *captions):
        for caption in captions:
            with (self.folder / caption.split(",")[0]).open("a") as file:
                file.write(EXAMPLES[caption])

    def run(self, command, succeeds=True):
        program, *arguments = shlex.split(command)
        done = subprocess.run(
            [PROGRAMS / program, *arguments], cwd=self.folder, env=self._environment, capture_output=True, text=True
        )
        assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
        return done.stdout

    def table(self, query):
        with duckdb.connect(self.folder / "statistics.duckdb", read_only=True) as connection:
            return connection.execute(query).df()


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """The working tree's dbt project, committed, so that edits are tested before they are."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copy(ROOT / "dbt_project.yml", folder)
    for name in ("expectations", "macros", "models", "table_macros"):
        shutil.copytree(ROOT / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for command in (["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Package"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    return folder.as_uri()


@pytest.fixture(scope="module")
def project(tmp_path_factory, git_url):
    """Built on a response table, beside a table and a model that share names with the package's."""
    project = Project(tmp_path_factory.mktemp("project"), git_url)
    project.add_examples("dbt_project.yml, continued", "models/national_means.sql")
    project.write("models/items.sql", "select 'mine' as item")
    (project.folder / "study").mkdir()
    with duckdb.connect(project.folder / "statistics.duckdb") as connection:
        connection.execute("create table forms as select 'mine' as form")
    for command in re.search(r"```sh\n(.*?)```", PAGE, re.DOTALL)[1].splitlines():
        project.run(command)
    return project


@pytest.fixture(scope="module")
def manifest(project):
    return json.loads((project.folder / "target" / "manifest.json").read_text())


@pytest.fixture
def new_project(tmp_path, project, git_url):
    """With the package installed already, and nothing built."""
    shutil.copytree(project.folder / "dbt_packages", tmp_path / "dbt_packages")
    return Project(tmp_path, git_url)


@pytest.fixture
def copied_project(tmp_path, project):
    copied = copy.copy(project)
    copied.folder = shutil.copytree(project.folder, tmp_path / "project", symlinks=True)
    return copied


def assert_same_estimates(ours, theirs):
    assert len(ours) > 0
    pd.testing.assert_series_equal(ours.estimate, theirs.estimate, rtol=0, atol=1e-4)


def is_published(node):
    return node["resource_type"] == "model" and node["path"].startswith("published/")


def test_a_response_table_gives_the_figures_of_the_same_exports(project, built_study):
    expected = built_study.published("from scale_trends where group_type = 'all' order by year")
    assert_same_estimates(project.table("from national_means order by year"), expected)
    assert (project.folder / "study" / "published" / "latest" / "trends.duckdb").is_file()


def test_the_projects_own_tables_are_left_alone(project):
    assert project.table("from main.items, main.forms").to_dict("records") == [{"item": "mine", "form": "mine"}]


def test_the_docs_describe_every_published_column(project, manifest):
    catalog = json.loads((project.folder / "target" / "catalog.json").read_text())["nodes"]
    published = {key: node for key, node in manifest["nodes"].items() if is_published(node)}
    assert "model.anchorline.scale_trends" in published
    for key, node in published.items():
        described = {name for name, column in node["columns"].items() if column["description"]}
        assert node["description"] and described == set(catalog[key]["columns"]), key


def test_the_reports_exposure_lists_the_tables_that_it_reads(manifest):
    source = "".join(path.read_text() for path in (ROOT / "python_udfs/anchorline/report").glob("*.[py][ym]*"))
    read = set(re.findall(r"(?:from |join |changes_since_base\(.|_groupings\(published, series, .)(\w+)", source))
    published = {key for key, node in manifest["nodes"].items() if is_published(node)}
    listed = manifest["exposures"]["exposure.anchorline.report"]["depends_on"]["nodes"]
    assert set(listed) == {key for key in published if key.split(".")[-1] in read}


def test_the_operations_withdraw_and_sign(copied_project):
    project = copied_project

    def releases():
        return pd.read_parquet(project.folder / "study" / "published" / "latest" / "releases.parquet")

    withdraw, publish = (
        re.search(f"dbt run-operation anchorline.{name} .*", PAGE)[0] for name in ("withdraw", "publish")
    )
    assert "Release 00001 is withdrawn" in project.run(withdraw)
    assert "The draft waits" in project.run("dbt build")
    assert "Published release 00003" in project.run(publish)
    assert releases().released_by.fillna("").tolist() == ["", "", "Head of section"]
    assert releases().withdrawn_because.fillna("").tolist() == ["The wrong file was loaded", "", ""]


def test_a_corrected_table_is_read_in_place_and_outdates_the_draft(copied_project):
    project = copied_project
    corrected = "select * replace (if(pupil_id = 'p2016-1', 0, score) as score) from 'responses.parquet'"
    project.write("models/responses.sql", corrected)
    scores = "select pupil_id, score from main_anchorline.pupil_scores order by all"
    built = project.table(scores)
    assert json.loads(project.run("anchorline check . --dbt --json"))["outcome"] == "passed"
    assert project.table(scores).equals(built), "a run that stops halfway must not mix new pupils with old scores"
    said = project.run("dbt run-operation anchorline.publish --args '{by: A}'", succeeds=False)
    assert "changed since the draft was made: anchorline_responses" in said


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--select +national_means", "scale_trends is selected without `release`"),
        ("--sample '3 days'", "`--sample` would release"),
        ("--exclude percentile_trends", "is selected without percentile_trends"),
    ],
)
def test_a_run_that_would_give_wrong_tables_is_refused(copied_project, options, cause):
    assert cause in copied_project.run(f"dbt build {options}", succeeds=False)


def test_a_failing_test_of_the_user_s_blocks_the_release(copied_project):
    (copied_project.folder / "tests").mkdir()
    copied_project.write("tests/no_leap.sql", EXAMPLES["tests/no_leap.sql"].replace("> 8", "> 0.1"))
    (copied_project.folder / "study" / "anchorline.yml").write_text("title: Changed")
    assert re.search(r"SKIP relation \w+\.release ", copied_project.run("dbt build", succeeds=False))
    assert (copied_project.folder / "study" / "published" / "latest").resolve().name == "00001"


def test_an_empty_run_leaves_the_study_alone(copied_project):
    def stored():
        paths = (copied_project.folder / "study").rglob("*")
        return {path: path.read_bytes() for path in paths if path.is_file() and "work" not in path.parts[-5:]}

    before = stored()
    copied_project.run("dbt build --empty")
    assert copied_project.table("from national_means").empty
    assert stored() == before


def test_a_package_of_another_revision_is_refused(copied_project):
    with (copied_project.folder / "dbt_packages" / "anchorline" / "expectations" / "input.yml").open("a") as suite:
        suite.write("# edited")
    assert "is not the revision of the Python package" in copied_project.run("dbt build", succeeds=False)


def test_a_model_that_would_stand_in_for_ours_stops_the_build(new_project):
    new_project.write("dbt_project.yml", re.sub(r" *require_ref.*\n", "", EXAMPLES["dbt_project.yml"]))
    new_project.write("models/items.sql", "select 'mine' as item")
    (new_project.folder / "study").mkdir()
    said = new_project.run("dbt run", succeeds=False)
    assert "model.school_statistics.items has the name" in said


def test_the_macros_need_no_study(new_project, built_study):
    new_project.add_examples("dbt_project.yml, for the macros alone", *MACRO_MODELS)
    new_project.write("profiles.yml", re.sub(r" *config: .*\n", "", EXAMPLES["profiles.yml"]))
    assert "WARNING" not in new_project.run("dbt build")
    for ours, theirs in {
        "means": "scale_trends where group_type = 'all' order by year",
        "weakest_and_strongest": "percentile_trends where group_type = 'all' and percentile in (10, 90) order by all",
        "share_correct": "probability_trends order by year",
    }.items():
        assert_same_estimates(new_project.table(f"from {ours}"), built_study.published(f"from {theirs}"))


def test_the_notebook_example_runs(tmp_path, monkeypatch, built_study):
    Project(tmp_path, "").add_examples("notebook.py")
    monkeypatch.chdir(tmp_path)
    expected = built_study.published("from scale_trends where group_type = 'all' order by year")
    assert_same_estimates(runpy.run_path("notebook.py")["means"], expected)
