"""Whatever a person types is used, or stops the run. It is never lost."""

import os
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest

from tests import marking
from tests.homework import edit, read_rows, write_rows
from tests.marking import ESSAY, FIVE, THREE

course = marking.course


@pytest.fixture
def graded(course):
    course.grade({"ann.ipynb": ESSAY, "bob.ipynb": ESSAY, "zoë.ipynb": FIVE, "007.ipynb": THREE})
    return course


@pytest.mark.parametrize(
    ("typed", "first", "then"),
    [
        ("-10%", "4.5", "3.6"),
        ("+2", "7", "6"),
        ("− 1,5", "3.5", "2.5"),
        ("'+4", "8", "8"),
        ("Plus 1", "6", "5"),
    ],
)
def test_an_adjustment_follows_the_sum(graded, typed, first, then):
    graded.type_in("zoë", "total", mark=typed)
    graded.grade()
    assert graded.totals["zoë"] == first
    graded.type_in("zoë", "gap", mark="1")
    graded.grade()
    assert graded.totals["zoë"] == then


def test_a_typed_total_is_flagged_when_its_parts_change(graded):
    graded.type_in("ann", "total", mark="6")
    graded.type_in("ann", "essay", mark="2")
    graded.grade()
    graded.type_in("ann", "total", recheck="")
    graded.grade()
    assert graded.totals["ann"] == "6"
    graded.type_in("ann", "essay", mark="3")
    for _ in range(2):
        assert "changed after you typed this total" in graded.grade()
        assert graded.totals["ann"] is None
    graded.type_in("ann", "total", recheck="")
    graded.grade()
    assert graded.totals["ann"] == "6"


@pytest.mark.parametrize(("saved", "meant"), [("1", "4"), ("2", "5"), ("3", "6"), ("6", "8")])
def test_a_bonus_that_lost_its_sign_is_never_a_final_total(graded, saved, meant):
    graded.type_in("id 007", "total", mark=saved)
    for _ in range(2):
        assert f"type `plus {saved}`" in graded.grade() and graded.totals["id 007"] is None
    graded.type_in("id 007", "total", mark=f"plus {saved}", recheck="")
    graded.grade()
    assert graded.totals["id 007"] == meant


def test_a_mark_over_automatic_stops_the_run_until_it_is_moved(graded):
    graded.type_in("zoë", "gap", automatic="1")
    assert "Move it to `mark`" in graded.grade(fails=True)
    graded.type_in("zoë", "gap", automatic="", mark="1")
    graded.grade()
    assert graded.totals["zoë"] == "4"


def test_a_note_is_kept(graded):
    graded.type_in("zoë", "gap", note="请看")
    assert "moved to the column" in graded.grade() and "moved" not in graded.grade()
    assert graded.row("zoë", "gap")["my notes"] == "请看"


def test_a_note_in_a_copy_is_kept_once_whatever_its_line_ends(graded):
    copy = shutil.copy(graded.marks, graded.out / "bea.csv")
    graded.type_in("zoë", "gap", copy, note="Ask\r\nher")
    assert "moved to the column" in graded.grade() and "moved" not in graded.grade()
    assert graded.row("zoë", "gap")["my notes"] == "Ask\nher"


def test_an_edited_page_stops_the_run(graded):
    [page] = graded.out.glob("feedback/ann*")
    edit(page, "Feedback for", "Well done,")
    assert "`comment`" in graded.grade(fails=True) and "Well done" in page.read_text("utf-8")
    page.unlink()
    graded.type_in("ann", "total", comment="Well done")
    graded.grade()
    assert "Well done" in page.read_text("utf-8")


@pytest.mark.parametrize("by", ["student", "exercise"])
def test_columns_sorted_without_ref_are_refused(graded, by):
    graded.type_in("ann", "essay", mark="1")
    rows = read_rows(graded.marks)
    ordered = sorted(rows, key=lambda row: row[by], reverse=True)
    write_rows(graded.marks, [a | {"ref": b["ref"]} for a, b in zip(ordered, rows, strict=True)])
    assert "sorted" in graded.grade(fails=True)


@pytest.mark.parametrize("names", [("marks (1).csv", "bea.csv"), ("marks.csv", "marks.csv")])
def test_two_assistants_copies_are_both_read(graded, names):
    blank = graded.marks.read_bytes()
    for name, student, mark in zip(names, ("ann", "bob"), "12", strict=True):
        (graded.out / name).write_bytes(blank)
        graded.type_in(student, "essay", graded.out / name, mark=mark)
        graded.type_in("zoë", "gap", graded.out / name, mark=mark)
        said = graded.grade()
    assert graded.totals == {"ann": "6", "bob": "7", "id 007": "3", "zoë": None}
    assert f"zoë, gap: Conflict: the mark is 2 in {names[1]}, but 1 was typed too" in said
    graded.type_in("zoë", "gap", mark="1.5", recheck="")
    graded.type_in("ann", "essay", mark="")
    for _ in range(2):
        graded.grade()
        assert graded.totals == {"ann": None, "bob": "7", "id 007": "3", "zoë": "4.5"}


def test_an_older_workbook_is_read(graded):
    graded.type_in("ann", "essay", mark="2.5")
    rows, book = read_rows(graded.marks), openpyxl.Workbook()
    for row in [list(rows[0]), *(list(one.values()) for one in rows)]:
        book.active.append(row)
    book.save(graded.out / "marks.xlsx")
    os.utime(graded.out / "marks.xlsx", (0, 0))
    graded.type_in("ann", "essay", mark="")
    graded.grade()
    assert graded.totals["ann"] == "7.5"


def test_deleted_rows_come_back(graded):
    graded.type_in("ann", "essay", mark="1", comment="Fine")
    graded.grade()
    saved = graded.marks.read_bytes()
    write_rows(graded.marks, read_rows(graded.marks)[1:])
    graded.grade()
    assert graded.marks.read_bytes() == saved


@pytest.mark.slow
def test_the_sheet_survives_libreoffice(graded):
    if not shutil.which("soffice"):
        assert not os.environ.get("KNN_COURSE_REQUIRE_TOOLS"), "LibreOffice is missing."
        pytest.skip("This needs LibreOffice.")
    graded.type_in("ann", "essay", mark="2.50", comment="Two lines,\nand ½ a “quote”")
    graded.type_in("ann", "total", mark="-10%")
    graded.type_in("bob", "essay", mark="0")
    graded.type_in("bob", "total", mark="'+1")
    graded.type_in("zoë", "total", mark="+2")
    graded.type_in("id 007", "total", mark="plus 2")
    # Numbers and percentages are recognised, as they are when typed.
    options = "44,34,76,1,,1033,false,true"
    command = ["soffice", f"-env:UserInstallation={(graded.root / 'profile').as_uri()}"]
    command += ["--headless", f"--infilter=CSV:{options}"]
    command += ["--convert-to", f"csv:Text - txt - csv (StarCalc):{options},true"]
    command += ["--outdir", graded.root, graded.marks]
    subprocess.run(command, check=True, capture_output=True, timeout=300)
    (graded.root / "marks.csv").replace(graded.marks)
    assert graded.row("zoë", "total")["mark"] == "2"
    assert "saves +2 as 2" in graded.grade()
    assert graded.totals == {"ann": "6.75", "bob": "6", "id 007": "5", "zoë": None}
    assert graded.row("ann", "essay")["comment"] == "Two lines,\nand ½ a “quote”"
    assert "my notes" not in graded.row("ann", "essay")


def test_an_adjustment_that_a_workbook_holds_as_text_is_no_percentage(course):
    course.grade({"a.ipynb": FIVE})
    course.type_in("a", "total", mark="-1")
    course.grade()
    sheet = pd.DataFrame(read_rows(course.marks))
    sheet.to_excel(course.out / "marks.xlsx", index=False)
    course.grade()
    assert course.totals == {"a": "4"}
    sheet.replace({"mark": {"'-1": -0.1}}).to_excel(course.out / "marks.xlsx", index=False)
    assert "stores a percentage" in course.grade(fails=True)
