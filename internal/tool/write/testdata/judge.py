"""Makes a workbook with openpyxl, and checks with it and python-docx what tend wrote."""

import datetime
import sys

import docx
import openpyxl
from openpyxl.chart import BarChart, Reference
from openpyxl.worksheet.table import Table


def make() -> None:
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Q1"
    for row in (["item", "price", "due"], ["rope", 2, None], ["nail", 3, None]):
        sheet.append(row)
    sheet["B3"].number_format = "0.00"
    sheet["E1"] = "=SUM(B2:B9)"
    sheet.add_table(Table(displayName="Stock", ref="A1:C3"))
    chart = BarChart()
    chart.add_data(Reference(sheet, 2, 2, 2, 3))
    sheet.add_chart(chart, "G1")
    book.save("changed.xlsx")


def same(got: object, want: object) -> None:
    assert got == want, f"got {got!r}, want {want!r}"


def check() -> None:
    day = datetime.datetime(2024, 2, 29)
    sheet = openpyxl.load_workbook("changed.xlsx")["Q1"]
    same([cell.value for cell in sheet[2][:3]], ["rope", 10, day])
    same((sheet["B4"].value, sheet["B4"].number_format, sheet.tables["Stock"].ref), (5, "0.00", "A1:C4"))

    sheet = openpyxl.load_workbook("new.xlsx").active
    same([cell.value for cell in sheet[2]], ["007", "=1+1", 2.5, day, "12345678901234567890"])
    same((sheet["B2"].data_type, sheet["A1"].font.b, sheet.freeze_panes), ("s", True, "A2"))
    assert sheet.column_dimensions["E"].width > 20

    letter = docx.Document("letter.docx")
    same([p.style.name for p in letter.paragraphs[:4]], ["Heading 1", "Normal", "List Paragraph", "List Paragraph"])
    same([run.text for run in letter.paragraphs[1].runs if run.bold], ["Oak & Elm"])
    same([cell.text for cell in letter.tables[0].rows[1].cells], ["1", "x|y"])


{"make": make, "check": check}[sys.argv[1]]()
