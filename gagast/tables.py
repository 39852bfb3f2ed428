"""Reading a two-language table, as a person or a spreadsheet saved it."""

import csv
import re
from collections.abc import Iterator

from gagast.errors import GagastError
from gagast.files import StrPath, read_lines
from gagast.mandarin.characters import han_only

_ENGLISH, _CHINESE = {"english", "en", "source", "英文", "英语"}, {"chinese", "mandarin", "zh", "target", "中文", "汉语"}


def _rows(lines: list[str], separator: str) -> list[list[str]]:
    """A tab-separated file may have bare quotation marks, so each of its lines is read by itself."""
    rows = []
    for line in lines:
        try:
            cells = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True), [])
        except csv.Error:
            cells = line.split(separator)
        rows.append([cell.strip() for cell in cells])
    return rows


def _header(rows: list[list[str]]) -> tuple[int, int, int] | None:
    """The header's row, and its English and Chinese columns."""
    for number, row in enumerate(rows[:20]):
        english, chinese = ([i for i, cell in enumerate(row) if cell.lower() in names] for names in (_ENGLISH, _CHINESE))
        if english and chinese:
            return number, english[0], chinese[0]
    return None


def has_header(path: StrPath) -> bool:
    lines = read_lines(path)[:20]
    return any(_header(_rows(lines, separator)) for separator in "\t,;")


def english_and_chinese(path: StrPath) -> Iterator[tuple[str, str]]:
    """From the columns named english and chinese, or with no header, from each row's two languages."""
    lines = ["" if line.lstrip().startswith("#") else line for line in read_lines(path)]
    for separator in "\t,;|":
        if header := _header(_rows(lines[:20], separator)):
            top, english, chinese = header
            for number, row in enumerate(_rows(lines[top + 1 :], separator), top + 2):
                cells = [*row, *[""] * max(english, chinese), ""]
                if han_only(cells[chinese]) and cells[chinese] not in _CHINESE:
                    yield cells[english], cells[chinese]
                elif han_only("".join(row)) and not _header([row]):
                    raise GagastError(f"Line {number} of {path} has no Chinese in its chinese column.")
            return
    separator = max("\t,;，", key=lambda each: sum(each in line for line in lines))
    for row in _rows(lines, separator):
        if len(row) > 1 and (chinese_cells := [cell for cell in row if han_only(cell)]):
            yield next((cell for cell in row if re.search("[A-Za-z]", cell) and not han_only(cell)), ""), chinese_cells[0]
