"""A platform's export gives its pupils and items, and names all else."""

import csv

import pytest
import xlsxwriter

from anchorline.exports.part import Part
from anchorline.exports.read import read_export
from anchorline.settings.load import parse_settings

SCORES = [["1", "0", "1"], ["0", "0", "1"], ["1", "1", "0"], ["0", "1", "1"], ["1", "1", "1"]]
ITEMS = ["Q1", "Q2", "Q3"]
TEXTS = ["Year", "Which is the secret,\n" + "long\n" * 70 + "answer?", "Name a secret"]


def pupils(before, after=lambda scores: scores):
    return [[cell.format(n) for cell in before] + after(scores) for n, scores in enumerate(SCORES)]


def import_ids(*names):
    return [f'{{"ImportId":"{name}"}}' for name in names]


QUALTRICS = [
    ["StartDate", "Status", "IPAddress", "Duration (in seconds)", "Finished", "ResponseId", *ITEMS, "SC0"],
    ["Start Date", "Response Type", "IP Address", "Duration (in seconds)", "Finished", "Response ID", *TEXTS, "Score"],
    import_ids("startDate", "status", "ipAddress", "duration", "finished", "_recordId", "QID1", "QID2", "QID3", "SC_a"),
    ["2020-05-04", "Survey Preview", "", "5", "1", "R_x", "1", "1", "1", "3"],
    *pupils(["2020-05-04", "0", "secret", "6{}", "1", "R_{}"], lambda scores: [*scores, "2"]),
]
QUESTIONS = ["Q. 1 /1.00", "Q. 2 /1.00", "Q. 3 /1.00"]
MOODLE = [
    ["Surname", "First name", "Email address", "State", "Time taken", "Grade/10.00", *QUESTIONS],
    *pupils(["Average", "Secret", "secret{}@example.org", "Finished", "5 mins", "6.67"]),
    ["Group average", "", "", "", "", "6.67", "0.60", "0.60", "0.80"],
    ["Overall average", "", "", "", "", "6.67", "1.00", "1.00", "1.00"],
]
FRAGEN = ["F. 1 /1,00", "F. 2 /1,00", "F. 3 /1,00"]
GERMAN = [
    ["Nachname", "Vorname", "E-Mail-Adresse", "Status", "Dauer", "Bewertung/10,00", *FRAGEN],
    *MOODLE[1:-2],
    ["Gruppendurchschnitt", "", "", "", "", "6,67", "0,60", "0,60", "0,80"],
    ["Gesamtdurchschnitt", "", "", "", "", "6,67", "1,00", "1,00", "1,00"],
    *[[""] * 9] * 30,
]
TASKS = ["Sums (11)", "Shapes (12)", "Time (13)"]
GRADEBOOK = [
    ["Student", "ID", "SIS User ID", "Section", *TASKS, "Final Score"],
    ["", "", "", "", "Manual Posting", "", "", ""],
    ["    Points Possible", "", "", "", "1.00", "1.00", "1.00", "(read only)"],
    *pupils(["Secret, Sam", "7{}", "", "5A"], lambda scores: [*scores, "66.67"]),
    ["Student, Test", "99", "", "5A", "1", "1", "1", "100"],
]
PAIRS = [cell for n, text in enumerate(TEXTS) for cell in (f"10{n}: {text}", "1.0")]
EXPORTS = {
    "qualtrics": (QUALTRICS, ITEMS, ["line 2 ", "import ids", "preview", "StartDate, Status", "SC0"]),
    "two rows": (QUALTRICS[:2] + QUALTRICS[3:], ITEMS, ["line 2 ", "Finished"]),
    "legacy": (
        [["V1", "V2", "V3", *ITEMS], ["ResponseID", "IPAddress", "Finished", *TEXTS], *pupils(["R_{}", "secret", "1"])],
        ITEMS,
        ["line 2 ", "ResponseID, IPAddress, Finished"],
    ),
    "texts only": ([["id", *ITEMS], ["Who are you?", *TEXTS], *pupils(["p{}"])], ITEMS, ["line 2 "]),
    "like texts": (
        [["id", "year", *ITEMS], ["Who?", "When?", "Add up", "Add up", "Divide"], *pupils(["p{}", "2020"])],
        ITEMS,
        ["line 2 "],
    ),
    "moodle": (MOODLE, QUESTIONS, ["line 7 ", "line 8 ", "Surname", "Grade/10.00"]),
    "a total too": ([*MOODLE, ["Total", *[""] * 4, "33", "3", "3", "4"]], QUESTIONS, ["line 9 "]),
    "reordered": ([row[:5] + row[6:] + row[5:6] for row in MOODLE], QUESTIONS, ["Grade/10.00"]),
    "german": (GERMAN, FRAGEN, ["line 7 ", "line 8 ", "Nachname"]),
    "with a year": ([["year", *GERMAN[0]], *(["2020", *row] for row in GERMAN[1:8])], FRAGEN, ["line 8 "]),
    "means": ([["id", *ITEMS], *pupils(["p{}"]), ["Snitt", "0.6", "0.6", "0.8"]], ITEMS, ["line 7 "]),
    "points above": ([["", "1", "1", "1"], ["id", *ITEMS], *pupils(["p{}"])], ITEMS, ["line 1 "]),
    "gradebook": (GRADEBOOK, TASKS, ["line 2 ", "line 3 ", "line 9 ", "Student, SIS User ID, Section, Final Score"]),
    "norwegian gradebook": (
        [[cell.replace("Points Possible", "Mulige poeng") for cell in row] for row in GRADEBOOK],
        TASKS,
        ["line 3 "],
    ),
    "analysis": (
        [
            ["name", "id", "attempt", *PAIRS, "n correct", "score"],
            *pupils(["Secret", "7{}", "1"], lambda own: [*(c for score in own for c in ("secret", score)), "2", "2"]),
        ],
        ["100", "101", "102"],
        ["name, attempt, 100 (answers)", "score"],
    ),
}


def read(folder, rows, kind="csv", settings="", delimiter=","):
    path = folder / f"2020.{kind}"
    if kind == "xlsx":
        with xlsxwriter.Workbook(path, {"strings_to_numbers": True}) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    else:
        with path.open("w", newline="") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    return read_export(path, path.name, parse_settings("path_pattern: '{year}'\n" + settings), folder)


def items(folder, contents):
    assert contents.problems == []
    return {name: column.tolist() for name, column in Part.read(folder / "0.arrow").items.items()}


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_reads_as_the_clean_file(tmp_path, name, kind):
    rows, names, named = EXPORTS[name]
    contents = read(tmp_path, rows, kind)
    assert items(tmp_path, contents) == dict(zip(names, map(list, zip(*SCORES, strict=True)), strict=True))
    said = "\n".join(contents.passed_over)
    assert [words for words in named if words not in said] == []
    assert "secret" not in (said + str(contents.headers)).lower()


def test_a_column_that_the_settings_name_is_kept(tmp_path):
    contents = read(tmp_path, QUALTRICS, settings="columns: {pupil_id: ResponseId}\ngroups: [Finished]")
    assert contents.headers == ["Finished", "ResponseId", *ITEMS]


@pytest.mark.parametrize(
    "pupil",
    [
        ["Average", "1", "0", "1"],
        ["Ann", "0.25", "0.75", "0.33"],
        ["Ann", "absent", "absent", "absent"],
        ["p9", "ill", "left early", "late"],
        ["Ann", "-", "-", "-"],
    ],
)
def test_an_odd_pupil_is_still_a_pupil(tmp_path, pupil):
    for rows in ([pupil, *pupils(["p{}"])], [*pupils(["p{}"]), pupil]):
        contents = read(tmp_path, [["id", *ITEMS], *rows])
        assert (contents.parts[0]["pupil_count"], contents.passed_over) == (6, [])


def test_a_row_that_may_be_a_pupil_or_an_average_is_refused(tmp_path):
    (problem,) = read(tmp_path, [row[:2] + row[5:] for row in GERMAN[:6] + GERMAN[7:]]).problems
    assert "line 7 may be Moodle's row of averages" in problem["message"]


def test_a_second_attempt_is_not_another_pupil(tmp_path):
    (problem,) = read(tmp_path, [*MOODLE[:4], MOODLE[2], *MOODLE[4:]]).problems
    assert "line 5 has the e-mail address of line 3" in problem["message"]


@pytest.mark.parametrize(("settings", "text"), [("", ""), ("codes: {omitted: '-'}", "-")])
def test_a_dash_is_a_blank_unless_it_is_a_code(tmp_path, settings, text):
    contents = read(tmp_path, [ITEMS, ["0/10", "0.5", "1.00"], ["-", "-", "-"]], settings=settings)
    assert items(tmp_path, contents) == {"Q1": ["0/10", text], "Q2": ["0.5", text], "Q3": ["1.00", text]}


@pytest.mark.parametrize("kind", ["csv", "txt", "xlsx"])
@pytest.mark.parametrize(
    "rows",
    [
        [["1", "2", "3"], *SCORES],
        [ITEMS, *[["A", "B", "B"], ["C", "B", "A"]] * 3],
        [ITEMS, *[["mass", "red", "two"], ["weight", "red", "two"], ["mass", "blue", "one"]] * 2],
        [ITEMS, *[["20", "0", "20"]] * 4],
    ],
)
def test_a_header_needs_none_of_our_names(tmp_path, kind, rows):
    wanted = {name: list(cells) for name, *cells in zip(*rows, strict=True)}
    assert items(tmp_path, read(tmp_path, rows, kind)) == wanted


def test_decimal_commas_are_not_taken_for_delimiters(tmp_path):
    contents = read(tmp_path, [ITEMS, ["1,0", "0,0", "1,0"], ["0,0", "0,0", "1,0"], ["1,0"] * 3], delimiter=";")
    assert list(items(tmp_path, contents)) == ITEMS


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([["id", "1", "2", "1", "2"], ["p", "1", "0", "0", "1"]], "columns 2 and 4 have the same header"),
        ([["id", "q1", "", "", "", ""], ["p", *"10011"]], "column 3 holds '0' but has no header"),
        ([["id", *ITEMS], ["p", *"100110011"]], "line 2 has 10 cells"),
        ([["p", *"110"], ["id", *ITEMS], ["q", *"101"]], "line 1 holds scores, above the header on line 2"),
        ([["q1"], ["1"], ["0"]], "has only one column"),
    ],
)
def test_a_header_that_is_there_is_not_called_missing(tmp_path, rows, cause):
    assert cause in read(tmp_path, rows).problems[0]["message"]
