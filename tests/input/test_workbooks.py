"""A workbook gives the answer of its CSV, also where a formula failed or was never calculated."""

import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
import xlsxwriter

from anchorline.exports.formats import read_sheets
from anchorline.exports.read import read_export
from anchorline.settings.load import parse_settings
from support.input_models import InputModels
from support.studies import StudyFolder

HEADER = ["year", "subject", "gender", "q1", "q2", "q3", "total"]
ROWS = [HEADER, [2014, "maths", "girl", 1, 0, 1, 2], [2014, "maths", "boy", 0, 1, 0, 1]]
ERRORS = ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#N/A"]


def changed(row=2, **cells):
    rows = list(ROWS)
    rows[row] = [cells.get(name, cell) for name, cell in zip(HEADER, ROWS[row], strict=True)]
    return rows


def with_openpyxl(path, rows):
    """From B3, on the second sheet. It stores an error value as one, and a formula with no result."""
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Scores")
    for row, cells in enumerate(rows, start=3):
        for column, cell in enumerate(cells, start=2):
            sheet.cell(row, column, cell)
    book.save(path)
    return path


def with_xlsxwriter(path, rows):
    """It stores 0 as the result of a formula."""
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet()
        sheet = book.add_worksheet("Scores")
        for row, cells in enumerate(rows, start=2):
            sheet.write_row(row, 1, cells)
    return path


def as_csv(path, rows):
    pd.DataFrame(rows).to_csv(path.with_suffix(".csv"), header=False, index=False)
    return path.with_suffix(".csv")


def rewritten(path, *replacements):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in replacements:
        (name,) = (name for name, text in members.items() if old in text)
        members[name] = members[name].replace(old, new)
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return path


def read(path):
    return read_export(path, path.name, parse_settings("ignore: [total]"), path.parent)


def refusal(path):
    (problem,) = read(path).problems
    return problem["message"]


def test_each_error_value_keeps_its_text_and_place(tmp_path):
    path = with_openpyxl(tmp_path / "book.xlsx", [*ROWS, [*ERRORS, "#REF!"]])
    (sheet,), _ = read_sheets(path, path.name, {"year"})
    assert sheet.lines.tolist() == [4, 5, 6]
    assert [column.text(2) for column in sheet.columns] == ["", *ERRORS, "#REF!"]
    assert [column.text(1) for column in sheet.columns] == ["", *map(str, ROWS[2]), ""]


def test_an_error_value_is_not_a_score(tmp_path):
    study = StudyFolder(tmp_path, ignore=["total"])
    with_openpyxl(study.exports / "book.xlsx", [*changed(q1="#N/A", q2="#DIV/0!", total="#REF!"), *ROWS[1:]])
    (problem,) = InputModels(study).problems()
    assert problem.startswith("exports/book.xlsx, sheet Scores, line 5, item q2: '#DIV/0!' is not a score")


@pytest.mark.parametrize("save", [with_openpyxl, as_csv])
@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (changed(subject="#REF!"), "column subject: '#REF!'"),
        (changed(gender="#NAVN?"), "column gender: '#NAVN?'"),
        (changed(0, q2="#REF!"), "the header: '#REF!'"),
    ],
)
def test_an_error_value_is_not_a_name(tmp_path, save, rows, cause):
    assert f"{cause} is a spreadsheet's error value" in refusal(save(tmp_path / "book.xlsx", rows))


@pytest.mark.parametrize("save", [with_openpyxl, with_xlsxwriter])
@pytest.mark.parametrize("column", ["q2", "gender"])
def test_a_formula_that_was_never_calculated_is_refused(tmp_path, save, column):
    message = refusal(save(tmp_path / "book.xlsx", changed(**{column: "=1*1"})))
    assert message.startswith(f"book.xlsx, sheet Scores, line 5, column {column}: this formula has no saved result")


def test_such_a_formula_is_refused_in_a_cell_that_does_not_state_its_place(tmp_path):
    path = rewritten(with_openpyxl(tmp_path / "book.xlsx", changed(q2="=1*1")), ('<c r="F5">', "<c>"))
    assert "has a formula with no saved result" in refusal(path)


def test_a_last_row_of_such_formulas_is_not_lost(tmp_path):
    assert "line 6, column year" in refusal(with_openpyxl(tmp_path / "book.xlsx", [*ROWS, ["=B5"] * 7]))


@pytest.mark.parametrize("save", [with_openpyxl, with_xlsxwriter])
def test_such_a_formula_does_no_harm_in_an_ignored_column(tmp_path, save):
    contents = read(save(tmp_path / "book.xlsx", changed(total="=SUM(E5:G5)")))
    assert (contents.problems, len(contents.tallies)) == ([], 6)


def test_saved_results_are_read_even_if_zero_or_empty(tmp_path):
    path = rewritten(
        with_xlsxwriter(tmp_path / "book.xlsx", changed(q1="=1-1", q2='=""')),
        (' fullCalcOnLoad="1"', ""),
        ('><f>""</f><v>0</v>', ' t="str"><f>""</f><v></v>'),
    )
    contents = read(path)
    assert contents.problems == []
    assert {tally["item"]: tally["text"] for tally in contents.tallies if tally["first_line"] == 5} == {
        "q1": "0",
        "q3": "0",
    }


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (301, "0000", "0301"),
        (11515, "0000", "11515"),
        (301, r"00\.00;@", "03.01"),
        (7, '"S"000', "S007"),
        ("Oslo", "0000", "Oslo"),
        (None, "0000", ""),
        (1, "0.00", "1"),
        (1234, "#,##0", "1234"),
        (0.123456789012345, "General", "0.123456789012345"),
        (1.0000000001, "General", "1.0000000001"),
        (1e-12, "General", "0.000000000001"),
        (0.1 + 0.2, "General", "0.3"),
        ("0.12345678901234567890", "General", "0.12345678901234567890"),
    ],
)
def test_a_number_keeps_its_zeros_and_digits(tmp_path, value, style, text):
    book = openpyxl.load_workbook(path := with_openpyxl(tmp_path / "book.xlsx", changed(gender=value)))
    book["Scores"]["D5"].number_format = style
    book.save(path)
    (sheet,), _ = read_sheets(path, path.name, {"year"})
    assert [column.tolist() for column in sheet.columns[3:5]] == [["girl", text], ["1", "0"]]


def test_leading_zeros_that_cannot_be_read_are_refused(tmp_path):
    path = tmp_path / "book.ods"
    with zipfile.ZipFile(Path(__file__).parent / "saved/scores.ods") as saved, zipfile.ZipFile(path, "w") as copy:
        for name in saved.namelist():
            copy.writestr(name, saved.read(name).replace(b'min-integer-digits="1"', b'min-integer-digits="4"'))
    assert "leading zeros" in refusal(path)
