"""The input gate. Each fault has a series of its own in one study, since all problems are listed at once."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from support.input_models import InputModels
from support.studies import SMALL_DESIGN, StudyFolder, simulated_frames

FRAMES = simulated_frames(means=(0, 0.2), pupils=600)
FIRST, LATER = FRAMES[2014], FRAMES[2015]
ANCHORS = [name for name in LATER.columns[3:] if name in FIRST]
OWN = [name for name in LATER.columns[3:] if name not in FIRST]
ITEM = next(name for name in OWN if LATER[name].max() == 1 and LATER[name].notna().all())
PARTIAL_ANCHOR = next(name for name in ANCHORS if LATER[name].max() == 2)


def with_cell(column, value, frame=LATER):
    frame = frame.astype({column: object})
    frame.loc[500, column] = value
    return frame


def shifted(names, by):
    return LATER.assign(**{name: LATER[name] + by for name in names})


def full_width(text):
    return "".join(chr(ord(letter) + 0xFEE0) for letter in text)


def long(frame):
    return frame.melt(["pupil_id", "year", "gender"], var_name="item", value_name="score").dropna()


# subject: the later year's file or files, and what its message says
FAULTS = {
    "fraction": (with_cell(ITEM, 0.5), f"fraction.csv, line 502, item {ITEM}: '0.5' is not a score"),
    "text": (with_cell(ITEM, "ill"), f"text.csv, line 502, item {ITEM}: 'ill' is not a score"),
    "negative": (with_cell(ITEM, -1), "'-1' is not a score"),
    "huge": (with_cell(ITEM, 10**30), "limit of 50"),
    "code": (with_cell(ITEM, 9), f"code.csv, line 502, item {ITEM}: 9 looks like an undeclared code"),
    "over": (with_cell(ITEM, 2), f"over.csv, line 502, item {ITEM}: 2 is above the item's max_score of 1"),
    "ambiguous": (with_cell(ITEM, 6), "6 is the code for not_reached, but could be a score"),
    "options": (shifted(OWN, 1), "like answer options"),
    "one_option": (LATER.assign(choice=np.resize([1, 2, 3, 4], 600)), "item choice: the values run from 1 to 4"),
    "teacher": (
        LATER.assign(teacher="Ms O'Neil {{ x }}"),
        """item teacher: "Ms O'Neil {{ x }}" is not a score, and nor""",
    ),
    "age": (LATER.assign(age=np.resize([10, 11], 600)), "item age: 10 looks like an undeclared code"),
    "room": (LATER.assign(room=np.arange(600) % 30), "item room: 29 is high for a score"),
    "total": (LATER.assign(total=LATER[ANCHORS + OWN].sum(axis=1)), "item total: this column is the total"),
    "twice": (pd.concat([LATER, LATER[3:4]]), "line 602, column pupil_id: 'p2015-3' is also on line 5 of"),
    "no_id": (with_cell("pupil_id", None), "line 502, column pupil_id: a blank is not an id"),
    "copy": ([LATER, LATER[:9]], "(and 8 more) is also on line 2 of exports/copy.csv"),
    "long_copy": ([long(LATER), long(LATER)[:1]], "is also on line 2 of exports/long_copy.csv"),
    "bare_copy": ([LATER.iloc[:, 1:], LATER.iloc[::-1, 1:]], "the same responses as exports/bare_copy.csv"),
    "maximum": (LATER.assign(**{PARTIAL_ANCHOR: LATER[PARTIAL_ANCHOR].clip(upper=1)}), "is 2 in 2014 but 1 in 2015"),
    "stated": (
        [long(LATER[:300]).assign(max_score=2), long(LATER[300:]).assign(max_score=3)],
        "maximum score is 3 in 2015 but 2",
    ),
    "renamed": (
        LATER.assign(
            **dict(
                zip(
                    LATER[ANCHORS].mean().sort_values().index,
                    map(LATER.get, LATER[ANCHORS].mean().sort_values().index[::-1]),
                    strict=True,
                )
            )
        ),
        "look like new items under old names",
    ),
    "unlinked": (LATER.drop(columns=ANCHORS[2:]), "In unlinked, 2015 is not linked: it shares 2 anchor items"),
    "few": (LATER[["pupil_id", "year", *ANCHORS[:2]]], "In few, 2015 has too few items"),
    "nobody": (LATER.assign(exempt=1), "In nobody, 2015 has too few items"),
    "no_base": (LATER, "In no_base, the scale starts in 2013"),
    "zero_weight": (with_cell("weight", 0, LATER.assign(weight=2)), "line 502, column weight: '0' is not a weight"),
    "minus_weight": (with_cell("weight", -2, LATER.assign(weight=2)), "'-2' is not a weight"),
    "some_weights": ([LATER[:300].assign(weight=2), LATER[300:]], "column weight: a blank (and 299 more)"),
    "thousands": (LATER.assign(weight=np.resize(["987", "1,234"], 600)), "thousands separator"),
    "cluster": (with_cell("cluster", None, LATER.assign(cluster="a")), "column cluster: a blank is not a cluster"),
    "replicates": (LATER.assign(weight=1), "`replicates` needs a weight column and the columns rw1"),
    "exempt": (with_cell("exempt", "maybe", LATER.assign(exempt=0)), "'maybe' is neither yes nor no"),
    "joined": (LATER, "is a second score, since items.csv makes this the same item"),
    "names": (LATER.assign(gender=LATER.pupil_id), "'p2015-0' is the label of hardly more than one pupil"),
    "capitals": (LATER.rename(columns={ANCHORS[0]: ANCHORS[0].upper()}), "differ only in letter case"),
    "wide_name": (LATER.rename(columns={ANCHORS[0]: full_width(ANCHORS[0])}), "letter case, width or spacing"),
    "hidden_mark": (LATER.rename(columns={ANCHORS[0]: "\u200b".join(ANCHORS[0])}), "letter case, width or spacing"),
    "dashes": (LATER.assign(gender=np.resize(["a-b", "a\u2013b"], 600)), "differ only in the kind of dash"),
    "apostrophes": (LATER.assign(gender=np.resize(["a'b", "a\u2019b"], 600)), "the kind of dash or apostrophe"),
    "split_series": (LATER, "'split_series' and 'split series' differ only in punctuation"),
    "zeros": (LATER.assign(gender=np.resize(["01", "02"], 600)), "'1' and '01' differ only in leading zeros"),
}
ITEMS_CSV = f"""item,subject,max_score,same_as,use
{ITEM},over,1,,
{ITEM},ambiguous,8,,
{OWN[0]},joined,,{OWN[1]},
typo,text,,,no
{OWN[2]},text,,nowhere,
{OWN[3]},text,1.4,,perhaps
{OWN[3]},text,,,
{OWN[4]},#REF!,2,,
"""


@pytest.fixture(scope="module")
def reasons(tmp_path_factory):
    overrides = [
        {"subject": "ambiguous", "codes": {"not_reached": 6}},
        {"subject": "no_base", "base_year": 2013},
        {"subject": "replicates", "replicates": {"prefix": "rw", "fay": 0.5}},
        {"subject": "enlgish", "blanks": "wrong"},
    ]
    study = StudyFolder(tmp_path_factory.mktemp("faults"), series=overrides, groups=["county"])
    for subject, (files, _) in FAULTS.items():
        first = FIRST.assign(gender=np.resize([1, 2], 600)) if subject == "zeros" else FIRST
        study.add({f"{subject} first": first.assign(subject="split series" if subject == "split_series" else subject)})
        for number, frame in enumerate(files if isinstance(files, list) else [files]):
            study.add({subject + "_again" * number: frame.assign(subject=subject)})
    spss = FIRST.astype(dict.fromkeys(FIRST.columns[3:], float)).assign(subject="spss", tried=np.resize([0, 1, 2], 600))
    pyreadstat.write_sav(spss, study.exports / "spss.sav", missing_ranges={"tried": [2]})
    (study.folder / "items.csv").write_text(ITEMS_CSV)
    (study.folder / "reported.csv").write_text("year;mean;grade\n2014;50,0;\n2015;high;\n2014/15;51;\n2014;5;7")
    (study.exports / "notes.pdf").touch()
    (study.exports / "~$locked.xlsx").touch()
    done = study.run("check")
    assert done.returncode == 3 and "Traceback" not in done.stderr, done.stderr
    assert "reported.csv, line 5, for a subject or grade" in done.stdout
    assert "exports/notes.pdf" in done.stdout and "locked" not in done.stdout + done.stderr
    assert (study.folder / "work" / "data_docs" / "input" / "index.html").exists()
    assert not (study.folder / "published" / "latest").exists()
    # The table macros' way of judging a suite finds just the same.
    assert [f"- {problem}" for problem in InputModels(study).problems()] == done.stderr.splitlines()[1:-1]
    return done.stderr.splitlines()


@pytest.mark.parametrize("subject", FAULTS)
def test_each_fault_is_listed(reasons, subject):
    own = [reason for reason in reasons if f"exports/{subject}" in reason or f"In {subject}," in reason]
    assert any(FAULTS[subject][1] in reason for reason in own), own


@pytest.mark.parametrize(
    "wanted",
    [
        "spss.sav, line 3, item tried: 2 (user-missing) has no meaning yet",
        "items.csv, line 5: no export has an item 'typo'",
        "items.csv, line 6, column same_as: no export has an item 'nowhere'",
        "items.csv, line 7, column max_score: '1.4' is not a number of whole",
        "items.csv, line 7, column use: 'perhaps' is not known",
        f"items.csv, line 8: '{OWN[3]}' is also on line 7",
        "items.csv, line 9, column subject: '#REF!' is what a formula left",
        "reported.csv, line 3, column mean: 'high' is not a number",
        "reported.csv, line 4: '2014' is also on line 2",
        "`series`, entry 4 matches no series",
        "no export has a column county",
    ],
)
def test_faults_beside_the_exports_are_listed(reasons, wanted):
    assert any(wanted in reason for reason in reasons)


def test_an_empty_study_is_refused(tmp_path):
    assert InputModels(StudyFolder(tmp_path, groups=["school"])).problems() == [
        "The study is empty. Put the response files in its folder exports."
    ]


def test_a_year_is_not_called_unlinked_while_the_one_before_cannot_be_read(tmp_path):
    study = StudyFolder(tmp_path, FRAMES, base_year=2014)
    (study.exports / "2014.csv").write_text(FIRST.to_csv(index=False)[:-20])
    (problem,) = InputModels(study).problems()
    assert "2014.csv, line 601" in problem


def test_a_file_copied_to_another_year_is_refused(tmp_path):
    study = StudyFolder(tmp_path, {2014: FIRST.drop(columns="year")}, path_pattern="{year}")
    shutil.copy(study.exports / "2014.csv", study.exports / "2015.csv")
    (problem,) = InputModels(study).problems()
    assert "2015.csv holds the same responses as exports/2014.csv" in problem


def test_awkward_but_sound_data_passes(tmp_path):
    def rare_top(frame, pupils):
        scores = frame[PARTIAL_ANCHOR]
        return frame.assign(**{PARTIAL_ANCHOR: scores.mask((scores == 2) & ((scores == 2).cumsum() > pupils), 1)})

    many = simulated_frames(means=(0, 0), pupils=60, design=replace(SMALL_DESIGN, items=1100, anchors=0))[2014]
    sound = {
        "rare_top": [rare_top(FIRST, 6), rare_top(LATER, 0)],
        "all_right": [FIRST, LATER.assign(**{ITEM: 1, "essay": 2})],
        "backwards": [FIRST, LATER.assign(**{ITEM: 1 - LATER[ITEM]})],
        "no_middle": [FIRST, LATER.assign(**{ITEM: 2 * LATER[ITEM]})],
        "declared": [FIRST, LATER.assign(**{ITEM: 5 * LATER[ITEM]})],
        "unused": [FIRST, with_cell(ITEM, "spoilt")],
        "one_year": [LATER],
        "thousand_items": [many],
        "tiny_files": [FIRST, *(LATER.iloc[n : n + 1, 1:].assign(**{ITEM: 1}) for n in (0, 0, 1)), LATER.iloc[2:, 1:]],
        "pre_post": [
            FIRST.drop(columns="year").assign(occasion="Pre-test"),
            LATER[["pupil_id", *OWN]].assign(occasion="POST"),
        ],
    }
    study = StudyFolder(tmp_path)
    for subject, frames in sound.items():
        study.add({f"{subject}{number}": frame.assign(subject=subject) for number, frame in enumerate(frames)})
    (tmp_path / "items.csv").write_text(
        f"item,subject,max_score,use\n{ITEM},declared,5,\n{ITEM},unused,,no\nnext_year,,2,"
    )
    assert InputModels(study).problems() == []


def test_a_background_column_is_not_taken_for_an_anchor(tmp_path):
    def both(**columns):
        return [frame.assign(**{name: np.resize(v, 600) for name, v in columns.items()}) for frame in (FIRST, LATER)]

    words = {name: "item " + "abcdefghijklmnop"[number] for number, name in enumerate(ANCHORS)}
    refused = {
        "zero_one": both(native=[0, 1, 1]),
        "one_two": both(sex=[1, 2]),
        "melted": map(long, both(native=[0, 1])),
    }
    sound = {
        "listed": both(spelling=[0, 1]),
        "ignored": both(repeater=[0, 1]),
        "lettered": both(anchorX=[0, 1]),
        "marked_essay": both(essay=[0, 1, 2, 3]),
        "once": [FIRST, both(bonus=[0, 1])[1]],
        "named_anchors": [frame.rename(columns=words) for frame in both()],
    }
    study = StudyFolder(tmp_path, ignore=["repeater"])
    for subject, frames in (refused | sound).items():
        study.add({f"{subject}-{number}": frame.assign(subject=subject) for number, frame in enumerate(frames)})
    (tmp_path / "items.csv").write_text("item,use\nspelling,yes")
    problems = InputModels(study).problems()
    assert all("looks like background" in problem for problem in problems)
    assert sorted(problem.partition("-")[0].removeprefix("exports/") for problem in problems) == sorted(refused)


def test_a_pre_post_study_needs_ids_and_one_year_an_occasion(tmp_path):
    files = {
        "first": FIRST.assign(occasion="pre"),
        "later": LATER.assign(occasion="pre"),
        "nameless": LATER.drop(columns="pupil_id").assign(occasion="post"),
    }
    found = " ".join(InputModels(StudyFolder(tmp_path, files)).problems())
    assert "later.csv: there are pre-tests from both 2014 and 2015" in found and "post-tests" not in found
    assert "nameless.csv has no pupil_id" in found
