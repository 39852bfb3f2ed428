"""Reading tables as a person or a spreadsheet saved them."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence

from gagast.errors import GagastError
from gagast.files import StrPath, read_lines
from gagast.mandarin.characters import han_only

Columns = Mapping[str, Sequence[str]]
"""For each column, the headings that it may have, in lower case."""
PAIR: Columns = {
    "english": ("english", "en", "source", "英文", "英语"),
    "chinese": ("chinese", "mandarin", "zh", "target", "中文", "汉语"),
}
_SEPARATORS = "\t,;|，"


def _cells(line: str, separator: str) -> list[str]:
    """A tab-separated file may have bare quotation marks, so each line is read by itself."""
    try:
        cells = next(csv.reader([line], delimiter=separator, strict=True, skipinitialspace=True), [])
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells]


def named_rows(lines: Sequence[str], needed: Columns) -> list[tuple[int, dict[str, str]]] | None:
    """The numbered rows under the first header that has these columns, or None if there is no such header."""
    names = {heading: name for name, headings in needed.items() for heading in headings}
    for top, line in enumerate(lines[:20]):
        for separator in _SEPARATORS:
            header = [names.get(cell.lower(), cell.lower()) for cell in _cells(line, separator)]
            if needed.keys() <= set(header):
                rows = (
                    (n, _cells(each, separator)) for n, each in enumerate(lines[top + 1 :], top + 2) if each != line
                )
                padding = [""] * len(header)
                return [
                    (n, dict(zip(header, row + padding, strict=False)))
                    for n, row in rows
                    if any(row) and row[0][:1] != "#"
                ]
    return None


def pair_rows(path: StrPath) -> Iterator[dict[str, str]]:
    """Rows with an english and a chinese cell. With no header, each row's cells are told apart by language."""
    lines = read_lines(path)
    if (rows := named_rows(lines, PAIR)) is not None:
        for number, row in rows:
            if han_only(row["chinese"]):
                yield row
            elif han_only(row["english"]):
                raise GagastError(
                    f"Line {number} of {path} has Chinese in its english column, and none in its chinese one."
                )
        return
    separator = max(_SEPARATORS, key=lambda each: sum(each in line for line in lines))
    for cells in (_cells(line, separator) for line in lines if not line.lstrip().startswith("#")):
        if len(cells) > 1 and (chinese := [cell for cell in cells if han_only(cell)]):
            others = ["", "", *(cell for cell in cells if re.search(r"\w", cell) and not han_only(cell))]
            yield {"song": others[-2], "english": others[-1], "chinese": chinese[-1]}


def write_tsv(rows: Sequence[Mapping[str, object]], columns: Sequence[str]) -> str:
    """A cell that a spreadsheet would run as a formula gets a space before it."""

    def cell(value: object) -> str:
        text = " ".join(str(value).split())
        return f" {text}" if isinstance(value, str) and text[:1] in tuple('=+-@"') else text

    return "".join(
        "\t".join(map(cell, row)) + "\n" for row in [columns, *([row[name] for name in columns] for row in rows)]
    )
