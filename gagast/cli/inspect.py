"""gagast inspect"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gagast.cli.arguments import add_score_arguments, open_score
from gagast.cli.printing import plain
from gagast.errors import GagastError
from gagast.files import check_suffix, check_writable, write_file
from gagast.song import Note, Song, spelled

_NAMES = "C C# D Eb E F F# G Ab A Bb B".split()
_LANGUAGES = {"en": "", "zh": ", Chinese", "other": ", not English"}


def add_to(commands: Any) -> None:
    parser = commands.add_parser("inspect", help="show the verses, lines, syllables and notes of a score")
    add_score_arguments(parser.add_argument)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="write the lines as text, to correct for --lines"
    )
    parser.add_argument("--force", action="store_true", help="overwrite that file if it exists")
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
    from gagast.scores.line_breaks import breaks_text

    song = open_score(args.score, args).song
    if not song.verses:
        raise GagastError(f"{args.score} has no lyrics under its notes.")
    if args.output:
        check_suffix(args.output, (".txt",))
        check_writable(args.output, args.force)
        write_file(args.output, breaks_text(song))
    print(plain("\n".join(_rows(song))))
