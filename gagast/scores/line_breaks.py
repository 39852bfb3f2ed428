"""A song's lines as a text file, in which a user can move the breaks."""

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace

from gagast.errors import GagastError
from gagast.scores.lines import lines_of
from gagast.song import Song, Verse, letters

_HELP = "# gagast lines, format 1. Move the line breaks, change no word, and give this file to --lines."
_HEADING = re.compile(r"\s*\[(part .*)\]\s*", re.I)


def _heading(verse: Verse) -> str:
    return f"part {verse.part}, voice {verse.voice}, verse {verse.row}"


def breaks_text(song: Song) -> str:
    verses = ("\n".join([f"[{_heading(verse)}]", *(line.text for line in verse.lines)]) for verse in song.verses)
    return "\n\n".join([_HELP, *verses]) + "\n"


def _rebroken(verse: Verse, rows: list[tuple[int, str]], name: str) -> Verse:
    syllables = verse.syllables
    sung = [letters(syllable.text) for syllable in syllables]
    whole, counts = "".join(sung), {total: count for count, total in enumerate(itertools.accumulate(map(len, sung)), 1)}
    ends, done = [], 0
    for number, text in rows:
        if not whole.startswith(text, done):
            expected = " ".join(syllable.text for syllable in syllables[counts.get(done, 0) :][:6])
            raise GagastError(
                f'Line {number} of {name} is not the score\'s next words ("{expected}"); move only the breaks.'
            )
        if (done := done + len(text)) not in counts:
            raise GagastError(f"Line {number} of {name} ends in the middle of a note's syllable.")
        ends.append(counts[done])
    if done < len(whole):
        raise GagastError(f"In {name}, [{_heading(verse)}] lacks its last words; move only the breaks.")
    return replace(verse, lines=lines_of(syllables, ends))


def with_breaks(song: Song, lines: Sequence[str], name: str) -> Song:
    """A verse that the file leaves out keeps the lines that were found."""
    known = {_heading(verse).lower(): verse for verse in song.verses}
    sections: dict[str, list[tuple[int, str]]] = {}
    rows: list[tuple[int, str]] = []
    for number, line in enumerate(lines, 1):
        if heading := _HEADING.fullmatch(line):
            if (key := " ".join(heading[1].lower().split())) not in known:
                raise GagastError(f"Line {number} of {name} names {heading[1]}, which the score does not have.")
            sections[key] = rows = []
        elif letters(line) and not line.lstrip().startswith("#"):
            rows.append((number, letters(line)))
    if not sections:
        raise GagastError(f"{name} has no [part ...] heading; start from the file that gagast inspect -o writes.")
    return replace(
        song, verses=tuple(_rebroken(v, sections[key], name) if key in sections else v for key, v in known.items())
    )
