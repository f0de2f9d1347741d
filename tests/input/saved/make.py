"""Saves the invented rows of test_formats.py in the formats that no dependency writes.

Needs LibreOffice (`soffice`), ReadStat (`readstat`) and the Python package pyxlsbwriter.
"""

import subprocess
import tempfile
from pathlib import Path

import openpyxl
import pandas as pd
import pyreadstat
from pyxlsbwriter import XlsbWriter

HERE = Path(__file__).parent
HEADER = ["pupil_id", "year", "municipality", "q1_11", "q11_1", "q3"]
ROWS = [
    ["007", 2014, "0301", 1, 0, 1],
    ["008", 2014, "Tromsø", 0, None, 1],
    ["009", 2015, "Bø, Telemark", None, 1, 0],
    ["010", 2015, "0301", 2, 1, None],
]

with tempfile.TemporaryDirectory() as scratch:
    book = openpyxl.Workbook()
    for row in [[], ["National tests"], HEADER, *ROWS]:
        book.active.append(row)
    book.active["D4"], book.active["E5"], book.active["D6"], book.active["F6"] = "=2-1", "=NA()", '=""', "=1-1"
    hidden = book.create_sheet("Last year")
    hidden.append(HEADER)
    hidden.append(ROWS[0])
    hidden.sheet_state = "hidden"
    book.save(f"{scratch}/scores.xlsx")
    book.active["E7"] = "=1/0"
    book.save(f"{scratch}/failed.xlsx")
    for kind in ("xlsx", "xls", "ods"):
        books = [f"{scratch}/scores.xlsx", f"{scratch}/failed.xlsx"]
        subprocess.run(["soffice", "--headless", "--convert-to", kind, "--outdir", HERE, *books], check=True)

    pyreadstat.write_sav(pd.DataFrame(ROWS, columns=HEADER), f"{scratch}/scores.sav")
    subprocess.run(["readstat", "-f", f"{scratch}/scores.sav", HERE / "scores.sas7bdat"], check=True)

with XlsbWriter(str(HERE / "scores.xlsb")) as writer:
    writer.add_sheet("Sheet")
    writer.write_sheet([HEADER, *ROWS])
    writer.add_sheet("Last year", hidden=True)
    writer.write_sheet([HEADER, ROWS[0]])
