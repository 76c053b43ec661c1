"""Judging each whole column once: numbers, truth values or labels."""

import re
import unicodedata
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from knn_course.tables import numbers
from knn_course.tables.grid import Column

_LETTERED_CODE = r"[A-Z][^a-z]*\d[^a-z]*|\d+[A-Z]+\d*|\d+[-/]\d+[-/\d]{3,}"
_BARE = "|".join(numbers.DIGITS.values())
_MARKED = r".+[.,].*"


@dataclass
class Judge:
    """What the user and the file's columns of numbers have shown about how values are written."""

    columns: list[Column]
    sep: str
    decimal: str | None
    missing: dict[str, list[str]]
    text: list[str]
    notes: list[str]
    proven: set[str] = field(default_factory=set)  # decimal marks that a column leaves no doubt of
    gaps: set[str] = field(default_factory=set)  # how columns of numbers mark a missing value

    def convert(self) -> pd.DataFrame:
        known = [c.replaced(dict.fromkeys(self.missing.get(c.name, []), "")) for c in self.columns]
        # All the digits come first, as one column may show the mark that another leaves open.
        digits = [None if column.name in self.text else self._digits(column) for column in known]
        judged = {
            column.name: self._as_numbers(*found) if found else self._as_labels(column)
            for column, found in zip(known, digits, strict=True)
        }
        return pd.DataFrame(judged, copy=False)

    def _advise_missing(self, name: str, words: list[str]) -> str:
        """The option that adds these words, for this column alone if another has them too."""
        given, wanted = self.missing.get(name), [*self.missing.get(name, []), *words]
        others = [column for column in self.columns if column.name != name]
        if any(other.among(words) or self.missing.get(other.name) != given for other in others):
            return f"missing={self.missing | {name: wanted}}"
        return f"missing={wanted}"

    def _note(self, column: Column, remark: str) -> None:
        self.notes.append(f"Column {column.name!r} {remark}")

    def _refusal(self, column: Column, cause: str) -> ValueError:
        return ValueError(
            f"Column {column.name!r} holds numbers, but has {cause}. "
            f"If the column is meant to be text, pass text={[*self.text, column.name]}."
        )

    def _digits(self, column: Column) -> tuple[Column, str, list[str]] | None:
        """The cells without their unit, that unit and the decimal marks that fit. None if text."""
        if column.all_match("[^0-9０-９]*") and not column.all_match(""):  # Inf alone is a label.
            return None
        odd = column.without(_BARE)
        dressed = filter(numbers.is_number, odd.matching(numbers.NUMBER_LIKE).different())
        parts = {cell: numbers.split_unit(cell) for cell in dressed}
        gaps = odd.matching(numbers.GAP)
        words = odd.replaced(dict.fromkeys(parts, "")).without(numbers.GAP)
        if self._is_text(column, words, len(column) - len(gaps)):
            return None
        if strays := words.different():
            cure = f", or if no value is known, pass {self._advise_missing(column.name, strays)}"
            cause = f"{words.where()}, which is not a number. Correct the file"
            raise self._refusal(column, cause + cure if len(strays) <= 30 else cause)
        units = {unit: cell for cell, (_, unit) in reversed(parts.items())}
        if units and len(odd) < len(column):
            units[""] = column.matching(_BARE).different()[0]
        if len(units) > 1:
            cells = " and ".join(map(column.where, list(units.values())[:2]))
            raise self._refusal(column, f"{cells}, which are not in the same unit. Use one for all")
        digits = column.replaced({cell: part[0] for cell, part in parts.items()})
        patterns = {mark: f"{numbers.DIGITS[mark]}|{numbers.GAP}" for mark in self.decimal or ".,"}
        if not (marks := [mark for mark in patterns if digits.all_match(patterns[mark])]):
            cells = " and ".join(digits.without(each).where() for each in patterns.values())
            fault = "which have different decimal marks. Use one for all"
            if self.decimal:
                fault = f"whose decimal mark is not {self.decimal!r}. Correct it or the option"
            raise self._refusal(column, f"{cells}, {fault}")
        self.proven.update(marks if len(marks) == 1 else [])
        self.gaps.update(gaps.different())
        self._point_out_errors(gaps)
        return digits, next(iter(units), ""), marks

    def _is_text(self, column: Column, words: Column, filled: int) -> bool:
        """Whether a column with some numbers in it is text all the same."""
        if len(words) > 0.9 * filled:
            return True
        confirm, codes = f"text={[*self.text, column.name]}", words.matching(_LETTERED_CODE)
        if not codes or len(codes) < len(words) / 2:
            codes = column.matching(numbers.CODE)
        if len(words) > filled / 2:
            cause = f"only some of its cells are numbers, and it has {words.where()}"
        elif codes:
            cause = f"it has {codes.where()}, which looks like an id or a code"
        else:
            padded = column.matching(r"\d+\.\d+0").cells.unique()
            if padded and (twins := column.among(pc.utf8_slice_codeunits(padded, 0, -1))):
                pair = f"{twins.where()} and {column.where(f'{twins.cells[0]}0')}"
                self._note(column, f"has {pair}, read as one number. For codes, pass {confirm}.")
            return False
        self._note(column, f"was kept as text, because {cause}. Pass {confirm} to confirm that.")
        return True

    def _point_out_errors(self, gaps: Column) -> None:
        if errors := gaps.matching(numbers.ERROR):
            remark = f"has spreadsheet errors, such as {errors.where()}. They were read as missing."
            self._note(gaps, remark)

    def _as_numbers(self, digits: Column, unit: str, marks: list[str]) -> pd.Series:
        unclear = len(marks) > 1 and digits.matching(_MARKED)
        values = _values(digits, self._choose_mark(digits, unclear, unit) if unclear else marks[0])
        if unit:
            how = "fractions: 50% is 0.5" if unit == "%" else f"numbers, without the {unit!r}"
            self._note(digits, f"was read as {how}.")
        return pd.Series(values / 100 if unit == "%" else values)

    def _choose_mark(self, digits: Column, unclear: Column, unit: str) -> str:
        """For cells such as 1.234, take the decimal mark that the rest of the file shows."""
        dotted = "." in unclear.cells[0].as_py()
        marks = self.proven or ({"."} if dotted and self.sep == "," else set())
        if dotted and marks == {"."}:
            # Money has no third decimal, and who writes 1.200 for 1.2 would write 950.000 too.
            whole = np.nanmax(np.abs(_values(digits.without(_MARKED), ".")), initial=0)
            too_large = 1 if unclear.matching(".*0") else 100
            if re.fullmatch(numbers.CURRENCY, unit) or whole >= too_large:
                marks = set()
        if len(marks) == 1:
            return min(marks)
        point, comma = (_values(unclear, mark)[0] for mark in ".,")
        raise ValueError(
            f"Column {digits.name!r} has {unclear.where()}, which could be {point:g} or {comma:g}, "
            "as its mark may part decimals or thousands. Pass decimal='.' for the first or "
            "decimal=',' for the second."
        )

    def _as_labels(self, column: Column) -> pd.Series:
        if column.name not in self.text and column.all_match("(?i:true|false)"):
            return pc.equal(pc.ascii_lower(column.cells), "true").to_pandas()
        accented = column.matching(r"(?s).*[^\x00-\x{2ff}].*").different()  # é may be e and ´
        column = column.replaced({cell: unicodedata.normalize("NFC", cell) for cell in accented})
        gaps = column.matching(f"{numbers.MARK}|{numbers.ERROR}|")
        self._point_out_errors(gaps)
        marks, blanks = set(gaps.matching(numbers.MARK).different()), set()
        if marks and self.missing.get(column.name) != []:
            others = set(column.different()).difference(gaps.different())
            # Among codes such as EU and APAC, NA is North America.
            if not (others and all(len(label) > 1 and label.isupper() for label in others)):
                blanks = marks & self.gaps
            if kept := sorted(marks - blanks):
                cure = f"a missing value, pass {self._advise_missing(column.name, kept)}"
                self._note(column, f"keeps {kept} among its labels. If that means {cure}.")
        self._point_out_lookalikes(column, gaps.different())
        blank = "|".join(["", numbers.ERROR, *map(re.escape, blanks)])
        labels = column.with_gaps(blank).to_pandas()
        return labels.fillna(np.nan) if labels.dtype == object else labels  # pandas 2 has None

    def _point_out_lookalikes(self, column: Column, gaps: list[str]) -> None:
        shapes = column.shapes.dictionary
        if len(_plain_spelling(shapes).unique()) == len(shapes):
            return
        counts = column.cells.to_pandas().value_counts().drop(gaps)
        labels = counts.sort_index().sort_values(ascending=False, kind="stable").index
        keys = pd.Index(_plain_spelling(pa.array(labels.tolist(), pa.string())).to_pandas())
        alike = keys.duplicated(keep=False)
        if not (groups := list(labels[alike].groupby(keys[alike]).values())):
            return
        shown = "; ".join(" and ".join(map(repr, group)) for group in groups[:10])
        more = f" (and {len(groups) - 10} more)" if len(groups) > 10 else ""
        merges = {rarer: group[0] for group in groups[:10] for rarer in group[1:]}
        self._note(
            column,
            f"has labels that differ only in case, spacing or a full stop: {shown}{more}. "
            "They would count as different labels. To merge them, use "
            f"table[{column.name!r}] = table[{column.name!r}].replace({merges}).",
        )


def _plain_spelling(labels: pa.Array) -> pa.Array:
    lower = pc.utf8_lower(pc.utf8_normalize(labels, "NFKC"))
    return pc.replace_substring_regex(lower, r"\s|\.$", "")


def _values(digits: Column, mark: str) -> np.ndarray:
    cells = digits.with_gaps(numbers.GAP)
    written = bytes(digits.shapes.dictionary.buffers()[2] or b"")
    for old, new in (dict.fromkeys(".,+ '’", "") | {mark: "."}).items():
        if old != new and old.encode() in written:
            cells = pc.replace_substring(cells, old, new)
    return cells.cast("float64").to_numpy(zero_copy_only=False)
