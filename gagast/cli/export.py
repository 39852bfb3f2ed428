"""gagast export"""

import argparse
from pathlib import Path
from typing import Any

import gagast
from gagast.cli.arguments import add_choices, add_sheet_arguments, open_score, sheet_of


def add_to(commands: Any) -> None:
    parser = commands.add_parser("export", help="make sheet music, a lyric sheet or a synthesiser's file from a score")
    parser.add_argument("score", metavar="SCORE")
    formats = ".pdf .svg .png .musicxml .mxl .mid .wav .ustx .ufdata .txt .lrc"
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FILE", help=f"ending in one of {formats}")
    parser.add_argument("--force", action="store_true", help="overwrite the file if it exists")
    add_choices(parser.add_argument)
    add_sheet_arguments(parser.add_argument)
    parser.set_defaults(run=run, english=None)


def run(args: argparse.Namespace) -> None:
    gagast.export(open_score(args.score, args), args.output, sheet_of(args), args.force)
    print(f"Wrote {args.output}")
