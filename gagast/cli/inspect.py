"""gagast inspect"""

import argparse
from collections.abc import Iterator
from typing import Any

from gagast.cli.printing import plain
from gagast.errors import GagastError
from gagast.song import Note, Song, spelled

_NAMES = "C C# D Eb E F F# G Ab A Bb B".split()
_LANGUAGES = {"en": "", "zh": ", Chinese", "other": ", not English"}


def add_to(commands: Any) -> None:
    parser = commands.add_parser("inspect", help="show the verses, lines, syllables and notes of a score")
    parser.add_argument("--score", required=True, metavar="FILE")
    parser.set_defaults(run=run)


def _name(note: Note) -> str:
    return "x" if note.pitch is None else f"{_NAMES[note.pitch % 12]}{note.pitch // 12 - 1}"


def _rows(song: Song) -> Iterator[str]:
    yield song.title
    for verse in song.verses:
        name = f" ({verse.part_name})" if verse.part_name else ""
        yield f"\nPart {verse.part}{name}, voice {verse.voice}, verse {verse.row}"
        for number, line in enumerate(verse.lines, 1):
            counts = f"{len(line.syllables)} syllables, {len(line.notes)} notes{_LANGUAGES[line.language]}"
            yield f"{number:3}  {spelled(line.syllables, '-')}   (bar {line.notes[0].bar}: {counts})"
            notes = ("~".join(map(_name, s.notes)) + " rest" * bool(s.rest) for s in line.syllables)
            yield f"     {' '.join(notes).removesuffix(' rest')}"


def run(args: argparse.Namespace) -> None:
    from gagast.scores.score import read_score

    song = read_score(args.score).song
    if not song.verses:
        raise GagastError(f"{args.score} has no lyrics under its notes.")
    print(plain("\n".join(_rows(song))))
