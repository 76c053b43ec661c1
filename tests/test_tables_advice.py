"""The saved files of tests/tables, and every option that a message offers, followed as written."""

import ast
import io
import re
import warnings
from pathlib import Path

import openpyxl
import pytest

from knn_course.tables import TableWarning, read_table

TABLES = Path(__file__).parent / "tables"
OPTION = re.compile(r"\b(\w+)=(\{.*?\}|\[.*?\]|'.*?'|None|\d+)")


def outcome(source, **options):
    """The table's columns (None if it is refused), and all that was said."""
    if isinstance(source, str):
        source = io.BytesIO(source.encode()) if "\n" in source else TABLES / source
    with warnings.catch_warnings(record=True, action="always", category=TableWarning) as said:
        try:
            table = read_table(source, **options)
        except ValueError as error:
            return None, str(error)
    columns = table.astype(object).where(table.notna(), None).to_dict("list")
    return columns, " ".join(str(each.message) for each in said)


def workbook(*names, hide=None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name in names:
        sheet = book.create_sheet(name)
        for row in ["a", "b"], [name, 1], ["z", 2]:
            sheet.append(row)
        sheet.row_dimensions[3].hidden = name == hide
    book.save(file := io.BytesIO())
    return file


MASS = [3750, 3800, 4500, 5700, 3500, 3900]
LENGTH = ["39.1", "39.5", "about 46", "50.2", "46.5", "50.4"]
CAUSE = ["fall", "unknown", "unknown", "fall", "unknown", "burn"]
# A file, the options so far, a column, and that column after each option offered, in order.
ADVICE = [
    ("total-row.csv", {}, "mass_g", [MASS, [*MASS, 25150]]),
    ("summary-rows.csv", {}, "area", [[50, 70, 90, 60], [50, 70, 90, 60, 270, 67.5]]),
    ("word-in-a-number.csv", {}, "length_mm", [[39.1, 39.5, None, 50.2, 46.5, 50.4], LENGTH]),
    ("survey-three-headers.csv", {}, "Q2", [["Yes", "No", "No", "Yes", "Yes"]]),
    ("survey-three-headers.csv", {"header_row": 1}, "Q2", [["Yes", "No", "No", "Yes", "Yes"]]),
    ("unknown-is-a-class.csv", {}, "cause", [CAUSE, CAUSE]),
    ("dots-for-thousands.csv", {}, "price", [[1.2, 950, 12.5, 800], [1200, 950, 12500, 800]]),
    ("decimal-codes.csv", {}, "code", [["250.1", "250.10", "008.45", "038.9"]]),
    ("excel-windows.csv", {}, "mass_g", [MASS]),
    ("a,b\n1.200,x\n950,y\n", {}, "a", [[1.2, 950], [1200, 950]]),
    ("a;b\n1,200;x\n2,500;y\n", {}, "a", [[1200, 2500], [1.2, 2.5]]),
    ("a,a\n1,2\n", {}, "a_2", [[2]]),
    ("a;b\n1.5;x\n2,5;y\n", {}, "a", [["1.5", "2,5"]]),
    ("a,b\n1 mm,007\n2 cm,008\n", {"text": ["b"]}, "b", [["007", "008"]]),
    ("a,b\n1,2\n3\n4,5\n6,7\n8,9\n", {"skip_rows": [5]}, "a", [[1, 4, 8]]),
    ("a,b\n" + "1,x\n1,x\n2\n" * 30, {}, "a", [[1] * 60]),
    ("a,b\nlost,1\n1,gone\n2,3\n", {"missing": ["lost"]}, "a", [[None, 1, 2]] * 2),
    ("a,b\nyes,1\nNA,2\n", {}, "a", [["yes", None]]),
    ("a,b\nlost,1\n1,2\n2,3\n", {"missing": {"b": [3]}}, "b", [[1, 2, None]] * 2),
    ("a,b\nx,1\ny,2\nz,6\n\nDurchschnitt,3\n", {}, "b", [[1, 2, 6], [1, 2, 6, 3]]),
    ("a,b\nx,$1\ny,$2\nMean price,$1.50\n", {}, "b", [[1, 2], [1, 2, 1.5]]),
    ("# a,b\noak,red\nelm,tan\n", {}, "b", [["red", "tan"]]),
    ("5.1,x\n4.9,y\n", {}, 0, [[4.9], [5.1, 4.9]]),
    ("# iris, 1988\n5.1,x\n4.9,y\n", {}, 0, [[4.9], [5.1, 4.9]]),
    ("q1,q2\nAge,Mass\n1,2\n3,5\n", {}, 0, [[1, 3], [1, 3]]),
    ("mass\n1 200\n2 150\n", {"header_row": 1}, "mass", [[200, 150], [1200, 2150]]),
    ("a,b\n250.1,1\n250.10,2\n", {}, "a", [["250.1", "250.10"]]),
    ("a,b\n1,2\n3,4\na,b\n5,6\n", {}, "a", [[1, 3, 5]]),
    ("a,b\nN,1\nN,2\nN Total,3\nS,5\n", {}, "b", [[1, 2, 5], [1, 2, 3, 5]]),
    ("a,b\n1 mm,x\n2,y\n", {}, "a", [["1 mm", "2"]]),
    ("a;b\n1,5;x\n", {"decimal": "."}, "a", [["1,5"]]),
    ("a,b\n1,1\nx,2\ny,3\n", {}, "a", [["1", "x", "y"]]),
    ("5,x\n4,y\n", {"header_row": 0}, 0, [[5, 4]]),
    (workbook("x", "y"), {}, "a", [["x", "z"], ["y", "z"]]),
]


@pytest.mark.parametrize(("source", "given", "column", "results"), ADVICE, ids=range(len(ADVICE)))
def test_each_option_offered_gives_the_right_table(source, given, column, results):
    message = outcome(source, **given)[1]
    for (name, value), expected in zip(OPTION.findall(message), results, strict=True):
        table, said = outcome(source, **given | {name: ast.literal_eval(value)})
        assert table and said != message, said
        assert (list(table.values())[0] if column == 0 else table[column]) == expected


@pytest.mark.parametrize(
    ("text", "case", "expected"),
    [
        ("Title\n5,1\n4,2\n", "If there are none", {"column_1": [5, 4], "column_2": [1, 2]}),
        ("mass\n5,1\n4,2\n", "If row 1 heads", {"mass": [5.1, 4.2]}),
        ("Title\n5;1\n4;2\n", "If they are", {"5": [4], "1": [2]}),
    ],
)
def test_the_advice_for_each_reading_of_a_doubtful_header(text, case, expected):
    advice = outcome(text)[1].split(case)[1].split(". ")[0]
    options = {name: ast.literal_eval(value) for name, value in OPTION.findall(advice)}
    assert outcome(text, **options) == (expected, "")


@pytest.mark.parametrize("sep", ",;\t ")
@pytest.mark.parametrize("headings", [["a", "b"], ["2020", "2021"]])
@pytest.mark.parametrize(
    "comments",
    ["# Plots, 2024\n", "#Source: me, you\n#\n# Mass, in g\n\n", "## a, b, c, d\n" * 20],
    ids=["one", "several", "wide"],
)
def test_comments_above_the_table_are_left_out(comments, headings, sep):
    data = "1,5\n3,4\n".replace(",", sep)
    expected = dict(zip(headings, [[1, 3], [5, 4]], strict=True))
    assert outcome(f"{comments}{sep.join(headings)}\n{data}") == (expected, "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# By me, today\n# of rooms,price\n3,100\n", {"# of rooms": [3], "price": [100]}),
        ("#id,kind\nx,oak\n", {"#id": ["x"], "kind": ["oak"]}),
        ("# tag,n\n# one,5\ntwo,6\n", {"# tag": ["# one", "two"], "n": [5, 6]}),
    ],
)
def test_a_header_may_start_with_a_hash(text, expected):
    assert outcome(text) == (expected, "")


@pytest.mark.parametrize("below", [",m2", "n,m2"])
def test_a_hash_line_that_could_be_the_header_is_not_dropped_in_silence(below):
    assert "Row 1 starts with #" in outcome(f"# of rooms,area\n{below}\n2,200\n3,300\n")[1]


def test_the_advice_for_lookalikes_merges_them():
    with pytest.warns(TableWarning) as said:
        table = read_table(io.BytesIO(b"a,b\nOak.,1\noak,2\nO ak,3\noak,4\nelm,5\n"))
    exec(str(said[0].message).split("use ")[1].removesuffix("."), {"table": table})
    assert table["a"].tolist() == ["oak"] * 4 + ["elm"]


@pytest.mark.parametrize(
    ("name", "options", "shape", "column", "start"),
    [
        ("ticket-codes.csv", {}, (12, 3), "ticket", ["B/7 40112", "KT 20931", "220417"]),
        ("spaces-whole-numbers.txt", {}, (3, 2), "mass", [200, 150, 120]),
        ("spaces-aligned.data", {"header_row": None}, (4, 5), "column_1", [0.125, 2.75, 0.5, 11]),
        ("spaces-then-tab.data", {"header_row": None}, (3, 6), "column_4", [None, 165, 75]),
        ("years-as-headings.csv", {}, (3, 4), "1960", [1.5, 3.5, 4.25]),
        ("lost-and-na.csv", {"missing": ["lost"]}, (7, 3), "result", ["well", "ill", None]),
        ("accounting.csv", {}, (4, 2), "amount", [1200.5, 300, -20, 45.25]),
    ],
)
def test_saved_files(name, options, shape, column, start):
    table, said = outcome(name, **options)
    assert table, said
    assert (len(table[column]), len(table)) == shape
    assert table[column][: len(start)] == start


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("summary-rows.csv", "Total sales.*Average price"),
        ("open-quote.csv", "quotation mark.*row 2"),
        ("records.jsonl", "not a CSV or a workbook"),
        ("% iris\n\n@RELATION iris\n@data\n1,2\n", "not a CSV or a workbook"),
        ("<!DOCTYPE html>\n<p>1,2</p>", "not a CSV or a workbook"),
        ("%PDF-1.4\n1 0 obj\n", "not a CSV or a workbook"),
        ('[\n {"a": 1},\n {"a": 2}\n]', "not a CSV or a workbook"),
    ],
)
def test_refusals_with_no_option(source, message):
    table, said = outcome(source)
    assert table is None and re.search(message, said)


def test_hidden_rows_of_the_sheet_are_mentioned():
    book = workbook("x", "y", hide="y")
    assert outcome(book, sheet="x")[1] == ""
    table, said = outcome(book, sheet="y")
    assert table["b"] == [1, 2] and "hidden or filtered rows (3)" in said


def test_a_column_is_judged_by_all_of_its_rows():
    ids = [f"id{row}" for row in range(6000)]
    table, said = outcome("\n".join(["a,b", "ID7,5", *(f"{i},12" for i in ids), "x,007"]))
    assert table["b"][-1] == "007" and "'ID7' and 'id7'" in said


@pytest.mark.parametrize("codes", [["C536379"], ["A/5 21171", "LINE"], ["STON/O2. 31", "PC 175"]])
def test_even_one_lettered_code_makes_a_column_text(codes):
    tickets = [*map(str, range(113803, 113830)), *codes]
    table, said = outcome("ticket,fare\n" + "".join(f"{each},7\n" for each in tickets))
    assert table["ticket"] == tickets and repr(codes[0]) in said


def test_labels_are_the_same_however_their_accents_are_stored():
    assert outcome("cafe\u0301,b\nRos\xe9,1\nRose\u0301,2\n") == (
        {"café": ["Rosé"] * 2, "b": [1, 2]},
        "",
    )
