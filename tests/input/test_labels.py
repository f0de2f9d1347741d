"""Labels that read alike are one, wherever they are written."""

import pytest

from anchorline.exports.cohorts import path_values
from anchorline.settings.names import plain_label
from support.input_models import InputModels
from support.studies import StudyFolder, simulated_frames

DISGUISES = {
    "full width": lambda text: "".join("\u3000" if each == " " else chr(ord(each) + 0xFEE0) for each in text),
    "no-break space": lambda text: text.replace(" ", "\u00a0"),
    "two spaces": lambda text: text.replace(" ", "  "),
    "line break": lambda text: text.replace(" ", "\r\n"),
    "zero width": lambda text: "\ufeff" + "\u200b".join(text) + " \u200e",
    "soft hyphen": "\u00ad".join,
    "variation selector": lambda text: text + "\ufe0f",
    "ligature": lambda text: text.replace("fi", "\ufb01"),
}
LABELS = {"subject": "first language", "grade": "5", "form": "form a", "gender": "not specified", "cluster": "7"}


@pytest.mark.parametrize(
    "label", ["m\u00b2", "5\u00ba", "1\u00bd", "O\u00b4Neil", "10\u201314", "\u2116 22", "Bø", "국어"]
)
def test_what_can_be_seen_is_kept(label):
    assert plain_label(label) == label


def test_a_path_gives_the_plain_labels():
    file = "exports/" + DISGUISES["full width"]("first language_2014") + "\u200b.csv"
    assert path_values(file, ["{subject}_{year}"]) == {"subject": "first language", "year": "2014"}


def test_disguised_labels_make_no_series_group_form_or_item_of_their_own(tmp_path):
    frame = simulated_frames(means=(0, 0), pupils=600)[2014].assign(**LABELS, year="2014")
    frame = frame.dropna(axis=1).assign(cluster=[str(row % 2) for row in range(600)])
    items = [name for name in frame.columns[3:] if name not in LABELS]
    wide = DISGUISES["full width"]
    study = StudyFolder(tmp_path, series=[{"subject": wide("first language"), "min_group_size": 3}])
    for number, (name, disguise) in enumerate(DISGUISES.items()):
        rows = frame[number :: len(DISGUISES)]
        columns = {disguise(column): rows[column].map(disguise) for column in ["year", *LABELS]}
        study.add({name: rows[["pupil_id", *items]].assign(**columns).rename(columns={items[0]: items[0] + "\u200b"})})
    (tmp_path / "items.csv").write_text(f"item,subject,max_score\n{items[0]},first\u00a0language,4")
    (tmp_path / "reported.csv").write_text("year,group_type,group_value,mean\n2014,gender,not\u00a0specified,50")
    models = InputModels(study)
    assert models.problems() == []
    assert models.rows("select subject, grade, min_group_size from adm_series") == [("first language", "5", 3)]
    assert models.rows("select labels, took_part from tidy_cells") == [({"gender": "not specified"}, 600)]
    assert models.rows("select form from forms") == [("form a",)]
    assert models.rows("select item from items where max_score = 4") == [(items[0],)]
    assert models.rows("select group_value from tidy_reported_means") == [("not specified",)]
