"""Arguments that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import gagast

if TYPE_CHECKING:
    from gagast.scores.exporters import Sheet
    from gagast.scores.score import Score

Add = Callable[..., object]


def add_score_arguments(add: Add, metavar: str = "FILE") -> None:
    add("--score", required=True, type=Path, metavar=metavar, help="MusicXML, ABC, MIDI, MEI, kern or MuseScore")
    add("--english", metavar="FILE", help="verses as text, to set under the tune first")
    add_choices(add)


def add_choices(add: Add) -> None:
    add("--part", action="append", default=[], metavar="ID|NAME", help="only this part; may be given again")
    add("--verse", action="append", default=[], metavar="N", help="only this lyric row; may be given again")
    add("--lines", metavar="FILE", help="corrected line breaks, in the file that inspect -o writes")


def open_score(path: Path, args: argparse.Namespace) -> "Score":
    verses = [verse.strip() for given in args.verse for verse in given.split(",")]
    return gagast.read_score(path, parts=args.part, verses=verses, english=args.english, lines=args.lines)


def add_sheet_arguments(add: Add) -> None:
    add("--jianpu", action="store_true", help="engrave the tune in numbered notation")
    add("--title", default="", help="a Chinese title for the sheet")
    add("--translator", default="", metavar="NAME", help="the translator's credit on the sheet")


def sheet_of(args: argparse.Namespace) -> "Sheet":
    return gagast.Sheet(args.title, args.translator, args.jianpu)
