"""The manual's links, settings, commands and queries. tests/sql runs the examples of docs/dbt-and-sql.md."""

import os
import re
import shlex
import subprocess

import pytest

from anchorline.cli import parser
from anchorline.project import PROJECT
from anchorline.settings.load import parse_settings
from support.studies import PROGRAMS, StudyFolder, simulated_frames

PAGES = {page.name: page for page in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]}


def blocks(language):
    texts = (page.read_text() for name, page in PAGES.items() if name != "dbt-and-sql.md")
    return [block for text in texts for block in re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)]


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    page = PAGES[name]
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]


def test_the_readme_leads_to_every_page():
    assert set(re.findall(r"\(docs/([\w-]+\.md)", PAGES["README.md"].read_text())) == set(PAGES) - {"README.md"}


@pytest.mark.parametrize("block", blocks("yaml"))
def test_settings_are_valid(block):
    assert parse_settings(block).model_fields_set


def test_commands_are_valid():
    pattern = r'^ *(?:\$ )?anchorline (\w[^#"\n]*)("[^"]*")?'
    commands = [found for page in PAGES.values() for found in re.findall(pattern, page.read_text(), re.MULTILINE)]
    parsed = [parser().parse_args([*words.split(), *filter(None, [quoted])]) for words, quoted in commands]
    assert {options.command for options in parsed} >= {"init", "check", "build", "demo"}


@pytest.mark.parametrize("block", [block for block in blocks("sql") if block.startswith("select")])
def test_queries_find_rows(built_study, block):
    assert len(built_study.published(block)) > 0


@pytest.mark.parametrize("name", ["README.md", "tables.md"])
def test_every_published_table_is_listed(built_study, name):
    listed = set(re.findall(r"`(\w+)`", PAGES[name].read_text()))
    assert set(built_study.published("show tables").name) <= listed


def run_scheduled(marker, study, path=os.defpath):
    """The indented example under Scheduling that holds `marker`, with only its two folders changed."""
    section = PAGES["releases.md"].read_text().partition("## Scheduling")[2]
    (example,) = (block for block in re.findall(r"(?m)(?:^    .*\n)+", section) if marker in block)
    command = re.sub(r"^ *(?:[\d*,/-]+ ){5}", "", example)
    command = command.replace("/opt/anchorline/bin", shlex.quote(str(PROGRAMS)))
    command = command.replace("/srv/my-study", shlex.quote(str(study.folder)))
    return subprocess.run(
        ["sh", "-ec", command], cwd=study.folder.parent, env=os.environ | {"PATH": path}, capture_output=True, text=True
    )


@pytest.mark.long
def test_the_scheduling_examples_run(tmp_path):
    study = StudyFolder(tmp_path / "study", simulated_frames(means=(0, 0.2), pupils=600))
    orchestrator = run_scheduled("dbt build", study, f"{PROGRAMS}{os.pathsep}{os.defpath}")
    assert orchestrator.returncode == 0, orchestrator.stdout + orchestrator.stderr
    years = study.published("select year from scale_trends where group_type = 'all' order by year").year
    assert years.tolist() == [2014, 2015]

    (study.folder / "anchorline.yml").write_text("title: Nightly")
    nightly = run_scheduled("* * *", study)
    assert (nightly.returncode, nightly.stdout, nightly.stderr) == (0, "", ""), "cron mails any output"
    assert "Nightly" in (study.folder / "published" / "latest" / "report.html").read_text()
