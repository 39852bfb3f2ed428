"""How songs and findings look in a terminal."""

import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gagast.translation.worksheet import Entry, Occurrence, Worksheet


def plain(text: str) -> str:
    """A score's text must not steer the terminal."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", text)


def complain(message: object) -> None:
    print(plain(f"gagast: {message}"), file=sys.stderr)


def _line(entry: "Entry", occurrence: "Occurrence", every_reason: bool) -> Iterator[str]:
    from gagast.fit.findings import SERIOUS

    rows = [entry.english, entry.mandarin + "   (unsure: check the meaning)" * entry.unsure, entry.pinyin]
    mild = []
    for finding in occurrence.findings:
        if every_reason or finding.kind in SERIOUS:
            rows.append(
                f"{'!' if finding.kind in SERIOUS else '~'} bar {finding.bar}, {finding.characters}: {finding.reason}"
            )
        else:
            mild.append(f"{finding.characters} ({finding.kind})")
    if mild:
        rows.append(f"~ mild: {', '.join(mild)}")
    for each in entry.alternatives if occurrence is entry.occurrences[0] else ():
        clashes = ", ".join(f"{finding.characters} ({finding.kind})" for finding in each.findings)
        rows.append(f"or {each.mandarin}  {each.pinyin}  [{clashes or 'no clash'}]")
    first, *rest = filter(None, rows)
    yield f"{occurrence.number:3}  {first}"
    yield from (f"     {row}" for row in rest)


def worksheet_text(worksheet: "Worksheet", every_reason: bool = False) -> str:
    rows = [worksheet.title]
    for verse in worksheet.verses():
        rows += ["", f"Part {verse[0][1].part}, verse {verse[0][1].verse}"]
        rows += [row for entry, occurrence in verse for row in _line(entry, occurrence, every_reason)]
    return plain("\n".join([*rows, "", *(f"Note: {note}" for note in worksheet.notes)]))
