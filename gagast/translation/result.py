"""A finished translation, and the files that can be made from it."""

from dataclasses import dataclass
from pathlib import Path

from gagast.errors import GagastError
from gagast.files import StrPath, check_suffix, check_writable, write_file
from gagast.mandarin.characters import is_traditional
from gagast.mandarin.dictionary import glosses
from gagast.scores import document
from gagast.scores.exporters import PERFORMED, Sheet, export
from gagast.scores.score import Score, score_of
from gagast.scores.underlay import Underlay, with_underlay
from gagast.translation.given import LEFT_OUT
from gagast.translation.worksheet import Entry, Gloss, Worksheet

REPORTS = (".json", ".html", ".htm")


def check_report(path: Path, overwrite: bool) -> None:
    check_suffix(path, REPORTS)
    check_writable(path, overwrite)


@dataclass(frozen=True)
class Translation:
    score: Score
    worksheet: Worksheet

    @property
    def lines(self) -> list[Entry]:
        return self.worksheet.lines

    @property
    def left_out(self) -> bool:
        """It started from a worksheet with more lines, as when only one verse was chosen."""
        return LEFT_OUT in self.worksheet.notes

    def tree(self, keep_source: bool = False, pinyin: bool = False) -> document.Tree:
        for entry in self.lines:
            if not entry.finished or len(entry.characters) != entry.length:
                raise GagastError(f'"{entry.english}" needs {entry.length} characters, not "{entry.mandarin}".')
        underlays = [
            Underlay(each.part, each.line, each.groups, entry.mandarin, entry.reading().pinyin)
            for verse in self.worksheet.verses()
            for entry, each in verse
        ]
        text = "".join(entry.characters for entry in self.lines)
        return with_underlay(self.score.tree, underlays, is_traditional(text), pinyin, keep_source)

    def save(
        self,
        path: StrPath,
        *,
        keep_source: bool = False,
        pinyin: bool = False,
        sheet: Sheet | None = None,
        overwrite: bool = False,
    ) -> None:
        """Write the score with its Mandarin, in the format that the name's ending says."""
        # A performance shows no pinyin, but takes the readings that a user overrode from that row.
        tree = self.tree(keep_source, pinyin or Path(path).suffix.lower() in PERFORMED)
        export(score_of(tree, self.score.name), path, sheet, overwrite)

    def save_report(self, path: StrPath, *, overwrite: bool = False) -> None:
        """The worksheet as .json, or a page to read as .html."""
        from gagast.translation.report import report_page

        path = Path(path)
        check_report(path, overwrite)
        for entry in self.lines:
            entry.refresh()
            entry.gloss = [
                Gloss(word=word, meaning=meaning) for word, meaning in glosses(entry.reading(), entry.english)
            ]
        if path.suffix.lower() == ".json":
            self.worksheet.save(path)
        else:
            write_file(path, report_page(self.worksheet))
