"""A file as people save it reads as the clean one does, and one that could mislead is refused."""

import gzip
import io
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from anchorline.exports import delimited
from anchorline.exports.cohorts import path_values
from anchorline.exports.part import NO_ROW, Part
from anchorline.exports.read import read_export
from anchorline.settings.load import parse_settings

SAVED = Path(__file__).parent / "saved"
SETTINGS = "columns: {year: År}\ngroups: [municipality]\nignore: [note]"
CLEAN = pd.DataFrame(
    {
        "pupil_id": ["007", "008", "009", "010"],
        "År": [2014, 2014, 2015, 2015],
        "municipality": ["0301", "Tromsø", "Bø, Telemark", "0301"],
        "q1_11": pd.array([1, 0, None, 2], "Int64"),
        "q11_1": pd.array([0, None, 1, 1], "Int64"),
        "q3": pd.array([1, 1, 0, None], "Int64"),
    }
)
WANTED = [
    (2014, "007", "0301", {"q1_11": 1, "q11_1": 0, "q3": 1}),
    (2014, "008", "Tromsø", {"q1_11": 0, "q3": 1}),
    (2015, "009", "Bø, Telemark", {"q11_1": 1, "q3": 0}),
    (2015, "010", "0301", {"q1_11": 2, "q11_1": 1}),
]
FLOATS = CLEAN.astype(dict.fromkeys(["År", "q1_11", "q11_1", "q3"], float))
LONG = CLEAN.melt(["pupil_id", "År", "municipality"], var_name="Question", value_name="Value")


def csv(frame=CLEAN, **options):
    return frame.to_csv(**{"index": False} | options)


def read(folder, name, content=None, text=SETTINGS):
    path = folder / name
    if callable(content):
        content(path)
    elif content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_export(path, name, parse_settings(text), folder)


def pupils(folder, contents):
    found = []
    for about in contents.parts:
        part = Part.read(folder / f"{about['part']}.arrow")
        for row, pupil in enumerate(part.named["pupil_id"].tolist()):
            texts = {item: column.text(row).replace(",", ".") for item, column in part.items.items()}
            scores = {item: float(text) for item, text in texts.items() if text not in ("", NO_ROW)}
            found.append((about["year"], pupil, part.groups["municipality"].text(row), scores))
    return sorted(found)


def workbook(path):
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"Read me": ["Exported in May"]}).to_excel(writer, sheet_name="Notes", index=False)
        for year, frame in CLEAN.groupby("År"):
            frame.to_excel(writer, sheet_name=str(year), index=False, startrow=2, startcol=1)
            writer.sheets[str(year)].write(0, 0, "National tests")


ORDINARY = {
    "semicolons.csv": csv(sep=";"),
    "tabs.txt": csv(sep="\t"),
    "sep_line.csv": "sep=;\r\n" + csv(sep=";"),
    "bom.CSV": csv().encode("utf-8-sig"),
    "utf16.csv": ("sep=\t\n" + csv(sep="\t")).encode("utf-16"),
    "utf16be.csv": ("\ufeff" + csv()).encode("utf-16-be"),
    "windows.csv": csv(sep=";", lineterminator="\r\n").encode("cp1252"),
    "old_mac.csv": csv(lineterminator="\r"),
    "doubled_returns.csv": csv(lineterminator="\r\r\n"),
    "no_last_line_end.csv": csv().rstrip("\n"),
    "packed.csv.gz": gzip.compress(csv().encode()),
    "titles.csv": "National tests, English\nYear,2014\n\n" + csv(),
    "padded_title.csv": "National tests;;;;;\n;;;;;\n" + csv(sep=";") + ";;;;;\n",
    "empty_rows.csv": csv().replace("\n", "\n\n") + " \n,,\n\x1a",
    "empty_columns.csv": "".join(f",{line},,\n" for line in csv().splitlines()),
    "trailing_commas.csv": csv().replace("\n", ",\n").replace(",\n", "\n", 1),
    "r_row_numbers.csv": csv(index=True, na_rep="NA", quoting=2),
    "r_write_table.txt": csv(index=True, index_label=False, sep="\t", na_rep="NA"),
    "space_and_quotes.csv": csv(sep=";", quoting=1).replace(";", "; "),
    "dots.csv": csv(na_rep="."),
    "floats.csv": csv(FLOATS),
    "decimal_commas.csv": csv(FLOATS, sep=";", decimal=","),
    "spaces.csv": csv(sep=";").replace(";", " ;\u00a0"),
    "header_case.csv": csv(CLEAN.rename(columns={"pupil_id": "Pupil ID", "År": "ÅR", "municipality": "MUNICIPALITY"})),
    "school_years.csv": csv(CLEAN.assign(År=["2014/15", "2014-2015", "2015/2016", "2015\u201316"])),
    "notes_with_line_breaks.csv": csv(CLEAN.assign(note=["ill,\nleft early", "", 'said "no"', ""])),
    "long.csv": csv(LONG.dropna().sample(frac=1, random_state=0)),
    "long_with_blanks.csv": csv(LONG),
    "typed.parquet": CLEAN.astype({"municipality": "category"}).to_parquet,
    "floats.parquet": FLOATS.set_axis([5, 3, 9, 9]).to_parquet,
    "sheets.xlsx": workbook,
    "spss.sav": lambda path: pyreadstat.write_sav(FLOATS.rename(columns={"År": "year"}), path),
    "packed.zsav": lambda path: pyreadstat.write_sav(FLOATS.rename(columns={"År": "year"}), path, compress=True),
    **{f"saved.{kind}": (SAVED / f"scores.{kind}").read_bytes() for kind in ("xlsx", "xls", "xlsb", "ods", "sas7bdat")},
    "stata.dta": lambda path: (
        FLOATS.rename(columns={"År": "year"})
        .astype({"municipality": "category"})
        .to_stata(path, write_index=False, version=118)
    ),
    "factors.dta": lambda path: (
        CLEAN.rename(columns={"År": "year"}).astype("category").to_stata(path, write_index=False, version=118)
    ),
    "sas.xpt": lambda path: pyreadstat.write_xport(FLOATS.rename(columns={"År": "year"}), path),
}


@pytest.mark.filterwarnings("ignore::pandas.errors.ValueLabelTypeMismatch")
@pytest.mark.parametrize("name", ORDINARY)
def test_an_ordinary_file_reads_as_the_clean_one(tmp_path, name):
    contents = read(tmp_path, name, ORDINARY[name])
    assert contents.problems == []
    assert pupils(tmp_path, contents) == WANTED


REFUSED = {
    "empty.csv": ("", "is empty"),
    "header_only.csv": (csv(CLEAN[:0]), "a header but no pupils"),
    "no_header.csv": ("p1,2014,1,0,1,1\np2,2014,0,0,1,1\n", "line 1 holds scores"),
    "truncated.csv": ("Title\n\n" + csv()[:-6], "line 7 has 3 cells where the header has 6"),
    "ragged.csv": (csv().replace("Tromsø", "Troms,ø"), "line 3 has 7 cells"),
    "truncated.csv.gz": (gzip.compress(csv().encode())[:-12], "truncated"),
    "truncated.parquet": (CLEAN.to_parquet()[:-20], "truncated"),
    "not_a_workbook.xlsx": (csv(), "damaged"),
    "not_spss.sav": (csv(), "damaged"),
    "binary.csv": (CLEAN.to_parquet(), "is not text"),
    "archive.zip": (b"PK", "format that is not read"),
    "open_quote.csv": (
        csv(CLEAN.assign(note=["a", "b", "c", "d"]).drop(index=2)).replace(",a", ',"a'),
        "line 2, column note",
    ),
    "two_headers.csv": (csv().replace("q3", "q1_11"), "columns 4 and 6 have the same header, 'q1_11'"),
    "two_ids.csv": (csv(CLEAN.assign(ID=1)), "pupil_id and ID mean the same"),
    "unnamed.csv": (csv().replace("q11_1", ""), "line 2: column 5 holds '0' but has no header"),
    "no_year.csv": (csv(CLEAN.drop(columns="År")), "no year column"),
    "bad_year.csv": (
        csv(CLEAN.assign(År=["2014", "2014/16", "2015", "15"])),
        "line 3, column År: '2014/16' (and 1 more)",
    ),
    "line_after_break.csv": (csv(CLEAN.assign(note="a\nb", År=[2014, 2014, 2015, 0])), "line 8, column År"),
    "bad_occasion.csv": (csv(CLEAN.drop(columns="År").assign(occasion="mid")), "'mid' (and 3 more) is not an occasion"),
    "half_long.csv": (csv(LONG.rename(columns={"Value": "points"})), "needs both `item` and `score`"),
    "long_twice.csv": (
        csv(pd.concat([LONG, LONG[1:2]])),
        "line 14, column pupil_id: '008' has item q1_11 twice, here and on line 3",
    ),
    "long_unknown.csv": (csv(LONG.assign(school="x")), "column school"),
    "long_conflict.csv": (csv(LONG.assign(municipality=range(12))), "differs from another row of pupil '007'"),
    "names.csv": (
        csv(pd.DataFrame({"year": 2014, "name": range(1000, 1300), "q": 1})),
        "column name: '1000' is one of 300",
    ),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_file_that_could_mislead_is_refused(tmp_path, name):
    content, cause = REFUSED[name]
    message = read(tmp_path, name, content).problems[0]["message"]
    assert message.startswith(name) and cause in message


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_an_error_value_is_found_in_each_kind_of_workbook(tmp_path, kind):
    contents = read(tmp_path, f"book.{kind}", (SAVED / f"failed.{kind}").read_bytes())
    found = [(t["item"], t["text"], t["first_line"]) for t in contents.tallies if not t["text"].isdigit()]
    assert found == [("q11_1", "#DIV/0!", 7)]
    assert contents.passed_over == [f"book.{kind}, sheet Last year"]


@pytest.mark.parametrize(
    "name", ["saved.xls", "saved.xlsb", "saved.ods", "saved.sas7bdat", "packed.zsav", "spss.sav", "sas.xpt"]
)
def test_a_file_that_is_cut_short_loses_no_pupil_in_silence(tmp_path, name):
    read(tmp_path, name, ORDINARY[name])
    whole = (tmp_path / name).read_bytes()
    for size in range(len(whole) // 80 * 80, 0, -40 * (1 + len(whole) // 4000)):
        contents = read(tmp_path, name, whole[:size])
        assert contents.problems or pupils(tmp_path, contents) == WANTED, size


def test_a_missing_letter_of_stata_is_neither_a_group_nor_a_blank_score(tmp_path):
    frame = pd.DataFrame({"year": 2014, "municipality": [301, "a"], "q1": [1, "b"]})
    letters = {"municipality": ["a"], "q1": ["b"]}
    contents = read(tmp_path, "a.dta", lambda path: pyreadstat.write_dta(frame, path, missing_user_values=letters))
    assert [tally["text"] for tally in contents.tallies] == ["1", "b (user-missing)"]
    assert Part.read(tmp_path / "0.arrow").groups["municipality"].tolist() == ["301", ""]


@pytest.mark.parametrize("name", ["README.txt", "codebook.pdf"])
def test_a_file_of_notes_is_named_and_passed_over(tmp_path, name):
    contents = read(tmp_path, name, "Exported in May, by the test office.\nAsk them for more, if needed, in June.\n")
    assert (contents.passed_over, contents.problems, contents.parts) == ([name], [], [])


def test_a_sheet_of_notes_is_named(tmp_path):
    assert read(tmp_path, "book.xlsx", workbook).passed_over == ["book.xlsx, sheet Notes"]


def test_a_late_windows_letter_is_found(tmp_path):
    text = "pupil_id,year,municipality,q\n" + "".join(f"{n},2014,Oslo,1\n" for n in range(9000)) + "x,2014,Bodø,0\n"
    assert pupils(tmp_path, read(tmp_path, "late.csv", text.encode("cp1252")))[-1][2] == "Bodø"


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text("æøåÆØÅéü\u2013 ,;10abc\n", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_text_comes_back_as_it_was_written(text, encoding):
    content = f"id,{text},1\n".encode(encoding)
    assert content.decode(delimited.encoding_of(content)).removeprefix("\ufeff") == f"id,{text},1\n"


@pytest.mark.parametrize(
    ("file", "pattern", "wanted"),
    [
        ("exports/a/social_studies_5_2014.csv.gz", "{subject}_{grade}_{year}", ("social_studies", "5", "2014")),
        ("exports/English_5_2014_15.xlsx", "{subject}_{grade}_{year}", ("English", "5", "2014_15")),
        ("exports/maths (8)/2014-north.csv", "{subject} ({grade})/{year}-*.csv", ("maths", "8", "2014")),
        ("exports/maths_8_2014_2.csv", "{subject}_{grade}_{year}_{part}", ("maths", "8", "2014")),
        ("exports/maths_8_2014 (copy).csv", "{subject}_{grade}_{year}", ()),
    ],
)
def test_a_path_gives_the_cohort(file, pattern, wanted):
    assert tuple(path_values(file, [pattern]).values()) == wanted


def test_input_past_the_limits_is_refused_in_little_memory_and_time(tmp_path):
    (tmp_path / "line.csv").write_text("year,q\n2014," + "1" * 2**21)
    (tmp_path / "columns.csv").write_text(",".join(f"q{n}" for n in range(30_000)) + "\n")
    (tmp_path / "bomb.csv.gz").write_bytes(gzip.compress(b"year,q\n") + gzip.compress(b"2014,1\n" * 2**20) * 2000)
    pd.DataFrame({"id": range(20_000), "year": 2014, "item": range(20_000), "score": 1}).to_csv(tmp_path / "items.csv")
    pd.DataFrame({"subject": np.arange(20_000), "year": 2014, "q": 1}).to_parquet(tmp_path / "cohorts.parquet")
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=9) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(2**28 + 1))
    with pd.ExcelWriter(tmp_path / "far_corner.xlsx", engine="xlsxwriter") as writer:
        CLEAN.to_excel(writer, index=False)
        writer.sheets["Sheet1"].write("XFD1048576", 1)
    script = """
import pathlib, resource, sys
from anchorline.exports.read import read_export
from anchorline.settings.schema import Settings
resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    print(read_export(path, path.name, Settings(), path.parent).problems[0]["message"])
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert ["limit" in message for message in done.stdout.splitlines()] == [True] * 7, done.stdout


def test_no_other_thread_holds_a_file_once_it_is_read(tmp_path, monkeypatch):
    """Such a thread aborts the process if Python exits before it lets go."""
    released_by = []

    class Watched(io.FileIO):
        def __del__(self):
            released_by.append(threading.get_ident())

    monkeypatch.setattr(delimited, "_open", Watched)
    (path := tmp_path / "scores.csv").write_text("year,q\n2014,1\n")
    for _ in range(2000):
        delimited.read_delimited(path, path.name, {"year"})
    assert set(released_by) == {threading.get_ident()}


@pytest.mark.parametrize("kind", ["csv", "csv.gz", "txt", "xlsx", "parquet", "sav", "xpt"])
def test_a_file_of_no_bytes_is_called_empty(tmp_path, kind):
    assert "is empty (0 bytes)" in read(tmp_path, f"a.{kind}", b"").problems[0]["message"]


def municipalities(folder, contents):
    assert contents.problems == []
    return Part.read(folder / "0.arrow").groups["municipality"].tolist()


@pytest.mark.parametrize(("kind", "write"), [("sav", pyreadstat.write_sav), ("dta", pyreadstat.write_dta)])
@pytest.mark.parametrize(
    ("labels", "wanted"),
    [
        ({1: "Herøy", 2: "HERØY ", 3: "Oslo"}, ["Herøy (1)", "HERØY (2)", "Oslo"]),
        ({1: "3", 2: "Oslo"}, ["3 (1)", "Oslo", "3"]),
        ({1: "7", 2: "7", 3: "8"}, ["7 (1)", "7 (2)", "8"]),
    ],
)
def test_codes_with_one_label_stay_apart(tmp_path, kind, write, labels, wanted):
    frame = pd.DataFrame({"year": 2014, "municipality": [1, 2, 3], "q1": 1})
    write(frame, tmp_path / f"a.{kind}", variable_value_labels={"municipality": labels})
    assert municipalities(tmp_path, read(tmp_path, f"a.{kind}")) == wanted


def encoded(path, name, encoding):
    """The writers know only their own encodings, so the name takes the place of as many plain letters."""
    stand_in = "X" * len(name.encode(encoding))
    frame = pd.DataFrame({"year": [2014], "municipality": stand_in, "q1": 1})
    {
        ".csv": lambda: frame.to_csv(path, index=False),
        ".sav": lambda: pyreadstat.write_sav(frame, path),
        ".xpt": lambda: pyreadstat.write_xport(frame, path),
        ".dta": lambda: frame.to_stata(path, write_index=False, version=118 if encoding == "utf-8" else 114),
    }[path.suffix]()
    return path.read_bytes().replace(stand_in.encode(), name.encode(encoding))


@pytest.mark.parametrize("kind", ["csv", "sav", "xpt", "dta"])
@pytest.mark.parametrize(
    ("name", "encoding", "setting"),
    [
        ("Łódź", "cp1250", "cp1250"),
        ("Piešťany", "cp1250", "windows-1250"),
        ("Győr", "latin2", "latin2"),
        ("Bodø", "mac_roman", "mac_roman"),
        ("Łódź", "utf-8", "cp1250"),
    ],
)
def test_the_setting_names_the_encoding_of_what_is_not_unicode(tmp_path, kind, name, encoding, setting):
    content = encoded(tmp_path / f"a.{kind}", name, encoding)
    contents = read(tmp_path, f"a.{kind}", content, f"{SETTINGS}\nencoding: {setting}")
    assert municipalities(tmp_path, contents) == [name]


def test_a_transport_file_may_be_in_windows_1252(tmp_path):
    contents = read(tmp_path, "a.xpt", encoded(tmp_path / "a.xpt", "Bodø", "cp1252"))
    assert municipalities(tmp_path, contents) == ["Bodø"]


@pytest.mark.parametrize("kind", ["csv", "sav", "xpt", "dta"])
def test_a_wrong_encoding_is_refused_with_the_name_of_the_setting(tmp_path, kind):
    contents = read(tmp_path, f"a.{kind}", encoded(tmp_path / f"a.{kind}", "Piešťany", "cp1250"))
    assert "`encoding`" in contents.problems[0]["message"]


def test_so_is_a_late_change_of_encoding(tmp_path):
    content = csv().encode() + b"1,2014,Oslo,1,1,1\n" * 9000 + "2,2014,Bodø,1,1,1\n".encode("cp1252")
    assert "`encoding`" in read(tmp_path, "a.csv", content).problems[0]["message"]
