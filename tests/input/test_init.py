"""What `anchorline init` proposes for the files that it finds."""

import re

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from anchorline.commands import init
from anchorline.commands.proposal.sample import MOST_FILES
from anchorline.settings.load import parse_settings
from support.input_models import InputModels
from support.studies import StudyFolder, simulated_frames

PUPILS = 600
FRAMES = simulated_frames(means=(0, 0.2), pupils=PUPILS)
FIRST = FRAMES[2014]
BACKGROUND = ["pupil_id", "year", "gender"]
NAMES = [f"Kari Hemmelig{chr(97 + n % 26)}{chr(97 + n // 26)}" for n in range(PUPILS)]


def cycle(*values):
    return np.resize(values, PUPILS)


def proposed(study):
    init.run(study.folder)
    text = (study.folder / "anchorline.yml").read_text(encoding="utf-8")
    assert "Hemmelig" not in text and parse_settings(text).publish == "manual"
    return text, parse_settings(text)


def test_a_norwegian_delivery_passes_the_gate(tmp_path):
    study = StudyFolder(tmp_path)
    init.run(tmp_path)
    for year, frame in FRAMES.items():
        extra = {
            "Navn": NAMES,
            "Kontakt": [f"Hemmelig{n}@example.org" for n in range(PUPILS)],
            "Levert": cycle(f"01.09.{year}", f"02.09.{year}"),
            "Ansvarlig": cycle(*NAMES[:4]),
            "Annet": ["Hemmelig er syk", "Hemmelig kom sent"] + [""] * (PUPILS - 2),
            "Sum poeng": frame.iloc[:, 3:].sum(axis=1),
            "oppg1_maks": 1,
        }
        frame = frame.drop(columns="year").rename(columns={"pupil_id": "Elevnr", "gender": "Kjønn"})
        frame = frame.assign(Fylke=cycle("Oslo", "Agder", "Troms"), Innvandrer=cycle(0, 0, 1), Fritak=0, **extra)
        frame.to_csv(study.exports / f"lesing_5_{year}.csv", index=False, sep=";", encoding="cp1252")
    _, settings = proposed(study)
    assert settings.columns == {"pupil_id": ["Elevnr"], "gender": ["Kjønn"], "exempt": ["Fritak"]}
    assert settings.path_pattern == ["{subject}_{grade}_{year}"]
    assert set(settings.group_columns) == {"Fylke", "Innvandrer"} and set(settings.ignore) == set(extra)
    assert InputModels(study).problems() == []


def test_a_long_delivery_passes_the_gate_and_counts_pupils_not_rows(tmp_path):
    headers = {"pupil_id": "Student ID", "year": "School year", "gender": "G"}
    frame = pd.concat(f.assign(Who=cycle(*NAMES[:40]), Region=cycle("N", "S", "W")) for f in FRAMES.values())
    frame = frame.melt([*BACKGROUND, "Who", "Region"], var_name="Question ID", value_name="Points").dropna()
    frame["Strand"] = np.where(frame["Question ID"] < frame["Question ID"].iloc[5000], "algebra", "shape")
    study = StudyFolder(tmp_path, {"all": frame.rename(columns=headers)})
    _, settings = proposed(study)
    assert set(settings.columns) == {*BACKGROUND, "item", "score"} and settings.group_columns == ["Region"]
    assert settings.ignore == ["Who", "Strand"] and InputModels(study).problems() == []


def test_codes_and_weights_are_refused_until_the_user_decides(tmp_path):
    rng = np.random.default_rng(0)
    weights = rng.uniform(5, 30, PUPILS)
    frame = FIRST.assign(W_FSTUWT=weights, **{f"RW{n}": weights * rng.choice([0.5, 1.5], PUPILS) for n in range(1, 9)})
    frame.iloc[:5, 3], frame.iloc[5:9, 4] = 9, -99
    study = StudyFolder(tmp_path, {"sample": frame})
    text, settings = proposed(study)
    assert not (settings.codes.meanings or settings.replicates or settings.columns or settings.ignore)
    assert InputModels(study).problems()
    decided = re.sub(r"(To decide.*\n *)#", r"\1", text)
    assert parse_settings(decided).codes.omitted == ["-99", "9"] and parse_settings(decided).replicates.prefix == "RW"
    (tmp_path / "anchorline.yml").write_text(decided, encoding="utf-8")
    assert InputModels(study).problems() == []


@pytest.mark.parametrize(
    ("files", "patterns"),
    [
        (["results 2014-15", "results 2015-16"], ["results {year}"]),
        (["trial_pre", "trial_post"], ["trial_{occasion}"]),
        (["{yaer}_2014"], ["*yaer*_{year}"]),
        (["french_2014", "german_2014"], []),
        (["export_2024-03-01"], []),
    ],
)
def test_a_path_pattern_is_set_only_where_it_is_plain(tmp_path, files, patterns):
    assert proposed(StudyFolder(tmp_path, dict.fromkeys(files, FIRST.drop(columns="year"))))[1].path_pattern == patterns


def test_registers_come_in_the_order_of_joining(tmp_path):
    schools = [f"s{n}" for n in range(60)]
    pupils = FIRST[["pupil_id", "year"]].assign(school=cycle(*schools), name=NAMES, language=cycle("nb", "nn"))
    pupils.to_csv(tmp_path / "pupils.csv", index=False)
    owners = pd.DataFrame({"school": schools, "year": 2014, "owner": ["state", "private"] * 30})
    owners.to_csv(tmp_path / "all_schools.csv", index=False)
    (tmp_path / "bank.csv").write_text("id,a,b\nq1,1,0\n")
    (tmp_path / "budget.csv").write_text("year,sum\n2014,100\n")
    _, settings = proposed(StudyFolder(tmp_path, {"2014": FIRST}))
    joins = [(register.file, register.by) for register in settings.registers]
    assert joins == [("pupils.csv", ["pupil_id", "year"]), ("all_schools.csv", ["school", "year"])]
    assert settings.group_columns == ["school", "language", "owner"]


@pytest.mark.parametrize("options", ["ABCD", "1234"])
def test_options_call_for_a_key(tmp_path, options):
    frame = FIRST[BACKGROUND].assign(**{f"q{n}": cycle(*options) for n in range(5)})
    text, settings = proposed(StudyFolder(tmp_path, {"2014": frame}))
    assert "hold options" in text and not (settings.groups or settings.ignore or "To decide" in text)


def test_odd_headers_and_broken_files_leave_settings_that_parse(tmp_path):
    odd = [
        'a "b": #c',
        "two\nlines",
        "{x}, [y]",
        "null",
        "back\\slash",
        "a\u2028b\x85c\x7fd",
        "- *e",
        "~",
        "x " * 200 + "y",
    ]
    study = StudyFolder(tmp_path, {"2014": FIRST.assign(**dict.fromkeys(odd, NAMES))})
    (study.exports / "cut\noff.xlsx").write_bytes(b"PK")
    (study.exports / "unnamed.csv").write_text("id,,q1\n1,Hemmelig,0\n")
    text, settings = proposed(study)
    assert settings.ignore == odd and text.count("could not be read") == 2


def test_edited_settings_are_kept_and_few_files_are_read(tmp_path, capsys):
    study = StudyFolder(tmp_path, {str(n): FIRST[:30].assign(name="x") for n in range(40)}, blanks="wrong")
    init.run(study.folder)
    printed = capsys.readouterr().out
    assert (tmp_path / "anchorline.yml").read_text() == "blanks: wrong\n"
    assert f"{MOST_FILES} of the 40 files" in printed and "  - name" in printed


def test_a_workbook_and_an_spss_file_with_different_headers_pass_the_gate(tmp_path):
    study = StudyFolder(tmp_path)
    first, later = (frame.assign(Skolenavn=cycle("Li skole", "Moen skole", "Vik skole")) for frame in FRAMES.values())
    first = first.rename(columns={"pupil_id": "Student ID", "year": "Skoleår", "gender": "Sex"})
    first.assign(Year=5).to_excel(study.exports / "first.xlsx", index=False)
    later = later.astype(dict.fromkeys(later.columns[3:-1], float)).rename(columns={"year": "År"})
    pyreadstat.write_sav(later.assign(Trinn=5), study.exports / "later.sav")
    _, settings = proposed(study)
    assert settings.columns["grade"] == ["Trinn", "Year"] and settings.group_columns == ["Skolenavn"]
    assert InputModels(study).problems() == []
