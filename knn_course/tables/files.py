"""From a user's file, be it text or a workbook, to separated text."""

import codecs
import csv
import io
import os
import re
import zipfile
from pathlib import Path
from textwrap import shorten
from typing import BinaryIO
from xml.etree import ElementTree

Source = str | os.PathLike[str] | BinaryIO

MAX_BYTES = 200_000_000
MAX_CELLS = 50_000_000
_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_OTHER_FORMAT = re.compile(
    rb"%PDF|\x89PNG|\xff\xd8\xff|GIF8|RIFF|II\*\0|MM\0\*|BM....\0|\0\0\0.ftyp|\x1f\x8b|PAR1\x15"
    rb"""|\s*(\{\s*["'\\]|\[\s*[\[{]|<(!|\?xml|(html|head|body|meta|table|div|svg)\b))"""
    rb"|(\s*%[^\n]*\n)*+\s*@relation\s",
    re.IGNORECASE | re.DOTALL,
)


def read_text(
    source: Source, encoding: str | None, sheet: str | None, decimal: str | None, notes: list[str]
) -> tuple[str, str | None]:
    """The text and its encoding. A workbook has none, and its sheet is written out as CSV."""
    if isinstance(source, str | os.PathLike):
        if not (path := Path(source).expanduser()).is_file():
            raise ValueError(f"There is no file at {path.absolute()}. Check its folder and name.")
        with path.open("rb") as file:
            return read_text(file, encoding, sheet, decimal, notes)
    if not hasattr(source, "read") or isinstance(source, io.TextIOBase):
        raise TypeError(f"Give a path or a binary file object, not a {type(source).__name__}.")
    if source.seekable():
        source.seek(0)  # so that a notebook cell can be run twice
    data = source.read(MAX_BYTES + 1)
    check_size(len(data), MAX_BYTES, "bytes")
    if data.startswith((_ZIP, _OLD_EXCEL)):
        return _sheet_as_csv(data, sheet, decimal, notes), None
    return _decode(data, encoding, notes)


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise ValueError(f"The table is over the limit of {limit:,} {unit}. Save a smaller part.")


def _decode(data: bytes, encoding: str | None, notes: list[str]) -> tuple[str, str]:
    """The text, with no byte-order mark, and its encoding."""
    if _OTHER_FORMAT.match(data.removeprefix(codecs.BOM_UTF8)[:100_000]):
        raise ValueError("The file is not a CSV or a workbook. Export its table as one of those.")
    try:
        # UTF-16 with no byte-order mark passes for UTF-8, but is full of zeros.
        if encoding or data.count(0, 0, 1000) * 4 <= len(data[:1000]):
            found = encoding or ("utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8")
            return data.decode(found).removeprefix("\ufeff"), found
        start = 0
    except (UnicodeError, LookupError) as error:
        if encoding:
            raise ValueError(f'The file is not {found} text. Save it as "CSV UTF-8".') from error
        start = data.rfind(b"\n", 0, max(0, getattr(error, "start", 0) - 1000)) + 1
    import chardet

    if not (guess := chardet.detect(data[start : start + 100_000])["encoding"]):
        raise ValueError('The file is not a CSV or a workbook. Save its table as "CSV UTF-8".')
    if "utf" not in guess.lower():
        notes.append(
            f"The file does not say how it stores letters, and {guess} was the best guess. "
            f'If its accents look right, pass encoding={guess!r}. If not, save it as "CSV UTF-8".'
        )
    return _decode(data, guess, notes)


def _sheet_as_csv(data: bytes, sheet: str | None, decimal: str | None, notes: list[str]) -> str:
    """With `decimal`, numbers are written with that mark, and so as to leave no doubt."""
    import python_calamine as calamine

    merges = b"opendocument" not in data[:100]  # calamine cannot list those of an .ods
    shown = calamine.SheetVisibleEnum.Visible, calamine.SheetTypeEnum.WorkSheet
    try:
        archive = zipfile.ZipFile(io.BytesIO(data)) if data.startswith(_ZIP) else None
        parts = archive.infolist() if archive else []
        check_size(sum(part.file_size for part in parts), MAX_BYTES, "bytes once unpacked")
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        if sheet is not None and sheet not in book.sheet_names:
            raise ValueError(f"There is no sheet {sheet!r}. Choose from {book.sheet_names}.")
        visible = [each.name for each in book.sheets_metadata if (each.visible, each.typ) == shown]
        names = [sheet] if sheet else visible
        pages = [book.get_sheet_by_name(name, load_merged_cells=merges) for name in names]
    except (calamine.CalamineError, zipfile.BadZipFile) as error:
        raise ValueError(
            "The file is not a CSV or a workbook, or is damaged, has a password or has a stray "
            "cell far from the table. Copy the table to a new workbook. If it is a zip, unpack it."
        ) from error
    filled = [(page, page.end) for page in pages if page.end is not None]
    if len(filled) > 1:
        tables = [(page, end) for page, end in filled if page.width > 1 and page.height > 1]
        if len(tables) != 1:
            choices = " or ".join(f"sheet={page.name!r}" for page, _ in tables or filled)
            raise ValueError(f"The workbook has the sheets {names}. Pass {choices}.")
        filled = tables
        notes.append(f"Of the sheets {names}, only {filled[0][0].name!r} holds a table.")
    text = io.StringIO()
    for page, (last_row, last_column) in filled:
        check_size((last_row + 1) * (last_column + 1), MAX_CELLS, "cells")
        rows: list[list] = page.to_python(skip_empty_area=False, preserve_errors=True)
        # A label merged down several rows is stored in the first, but belongs to them all.
        for (top, left), (bottom, right) in page.merged_cell_ranges if merges else ():
            for row in rows[top + 1 : bottom + 1] if left == right <= last_column else ():
                row[left] = rows[top][left]
        csv.writer(text).writerows([_as_text(cell, decimal) for cell in row] for row in rows)
        if hidden := _hidden_rows(archive, book.sheet_names.index(page.name), data):
            which = f" ({shorten(', '.join(hidden), 200)})" if all(hidden) else ""
            notes.append(f"The workbook has hidden or filtered rows{which}, read like the rest.")
    return text.getvalue()


def _hidden_rows(archive: zipfile.ZipFile | None, position: int, data: bytes) -> list[str]:
    """Their numbers, or "" where the format's mark does not give one. Calamine does not tell."""
    if archive is None:  # the ROW records of every sheet: type, size, 12 bytes, then the flags
        return ["" for row in re.findall(rb"(?s)\x08\x02\x10\0(.{13})\x01", data) if row[12] & 0x20]
    if "content.xml" in archive.namelist():
        table = archive.read("content.xml").split(b"<table:table ")[position + 1 : position + 2]
        marks = re.findall(rb'table-row [^>]*visibility="(?:collapse|filter)', b"".join(table))
        return [""] * len(marks)
    if "xl/workbook.xml" not in archive.namelist():
        return []
    sheet = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")[position]
    key = next(value for name, value in sheet.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
    part = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    hidden = rb'[<:]row (?=[^>]*hidden="(?:1|true)")(?:[^>]*\br="(\d+)")?'
    return [number.decode() for number in re.findall(hidden, part)]


def _as_text(cell: object, decimal: str | None) -> str:
    if not isinstance(cell, float):
        return str(getattr(cell, "value", cell))  # an error, such as #DIV/0!, has a value
    text = repr(cell).removesuffix(".0")
    if decimal and re.fullmatch(r"-?\d{1,3}\.\d{3}", text):
        text += "0"  # 1.234 could be taken for 1234
    return text.replace(".", decimal or ".")
