"""gagast evaluate, gagast benchmark and gagast human-eval"""

import argparse
import json
from pathlib import Path
from typing import Any

from gagast.cli.printing import complain, plain
from gagast.files import check_suffix, check_writable, write_file


def add_to(commands: Any) -> None:
    parser = commands.add_parser("evaluate", help="score one or several systems")
    parser.set_defaults(run=evaluate)
    add = parser.add_argument
    add(
        "systems",
        nargs="+",
        metavar="SYSTEM",
        help="a folder of scores, a text file, a model, or settings like paper,setting=note",
    )
    add("--benchmark", metavar="DIR", help="songs/ and lines.tsv; without it, only the fit of folders is measured")
    add("--reference", default="reference", metavar="COLUMN", help="the column of lines.tsv to compare with")
    add("--setting", choices=("syllable", "note"), default="syllable", help="what length each line should have")
    add(
        "--readings",
        choices=("pypinyin", "spoken"),
        default="pypinyin",
        help="spoken is gagast's own, closer to speech",
    )
    for name, what in (("json", "every figure"), ("tsv", "each line"), ("plot", "a picture (.png, .svg or .pdf)")):
        add(f"--{name}", type=Path, metavar="FILE", help=f"write {what}")
    add("--force", action="store_true", help="overwrite files that exist")

    actions = commands.add_parser("benchmark", help="build a benchmark").add_subparsers(required=True, metavar="ACTION")
    parser = actions.add_parser("build", help="join the lines of scores to translations from elsewhere")
    parser.set_defaults(run=build)
    add = parser.add_argument
    add("--scores", required=True, metavar="DIR")
    add("--translations", required=True, metavar="FILE", help="a table of english and chinese, and song if known")
    add("-o", "--output", required=True, metavar="DIR")
    add("--threshold", type=float, default=0.25, help="the largest normalised Levenshtein distance (default: 0.25)")
    add("--force", action="store_true", help="overwrite a benchmark that exists")

    actions = commands.add_parser("human-eval", help="run a blind study with people").add_subparsers(
        required=True, metavar="ACTION"
    )
    parser = actions.add_parser("export", help="make each rater's sheets, audio and form")
    parser.set_defaults(run=export)
    add = parser.add_argument
    add("systems", nargs="+", metavar="SYSTEM_DIR")
    add("-o", "--output", required=True, metavar="DIR")
    add("--scores", metavar="DIR", help="the English scores, so that raters see what was translated")
    add("--design", choices=("lines", "songs"), default="lines", help="20 random lines, or the first ten of 5 songs")
    add("--raters", type=int, default=5, metavar="N")
    add("--seed", type=int, default=0, metavar="N")
    parser = actions.add_parser("report", help="read the forms and compare the systems")
    parser.set_defaults(run=report)
    parser.add_argument("study", metavar="DIR")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every figure")
    parser.add_argument("--force", action="store_true", help="overwrite that file if it exists")


def _write_json(path: Path | None, figures: dict[str, Any]) -> None:
    if path:
        write_file(path, json.dumps(figures, indent=1, ensure_ascii=False) + "\n")


def evaluate(args: argparse.Namespace) -> None:
    from gagast.evaluation.benchmark import read_benchmark
    from gagast.evaluation.comparison import compare
    from gagast.evaluation.systems import load_system

    for path in filter(None, (args.json, args.tsv, args.plot)):
        check_writable(path, args.force)
    if args.plot:
        check_suffix(args.plot, (".png", ".svg", ".pdf"))
    benchmark = read_benchmark(args.benchmark, args.reference) if args.benchmark else None
    comparison = compare([load_system(name, benchmark, args.setting) for name in args.systems], args.readings)
    print(plain(comparison.table()))
    for test in comparison.figures["paired_tests"]:
        values = ", ".join(f"{name} {p:.3f}" for name, p in test["p"].items() if p is not None)
        print(plain(f"\nPaired p, {' against '.join(test['systems'])}, on {test['lines']} lines: {values}"))
    _write_json(args.json, comparison.figures)
    if args.tsv:
        write_file(args.tsv, comparison.lines_tsv())
    if args.plot:
        comparison.plot(args.plot)


def build(args: argparse.Namespace) -> int:
    from gagast.evaluation.building import build

    built = build(args.scores, args.translations, args.output, args.threshold, args.force)
    for message in built.unreadable:
        complain(message)
    print(f"Matched {len(built.matches)} lines of {len({row['song'] for row in built.matches})} songs: lines.tsv")
    print(f"Near misses, {len(built.near_misses)}: near_misses.tsv\nThe rest, {len(built.unmatched)}: unmatched.tsv")
    return int(bool(built.unreadable) or not built.matches)


def export(args: argparse.Namespace) -> None:
    from gagast.evaluation.study import export_study

    items = export_study(args.systems, args.output, args.scores, args.design, args.raters, args.seed)
    print(f"Wrote {items} items for each rater under {Path(args.output, 'raters')}. Keep key.json from them.")
    if not args.scores:
        print(
            "The sheets show the English only where the scores keep it; give --scores so that raters can judge sense."
        )


def report(args: argparse.Namespace) -> int:
    from gagast.evaluation.ratings import report_study

    if args.json:
        check_writable(args.json, args.force)
    study = report_study(args.study)
    print(plain(study.text()))
    for problem in study.figures["problems"]:
        complain(problem)
    _write_json(args.json, study.figures)
    return int(bool(study.figures["problems"]))
