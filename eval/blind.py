"""A blind comparison by a judge, who may be a model.

blind.py sheet BENCHMARK KEY.json SYSTEM...   print 100 random lines, each with the systems' versions shuffled
blind.py tally KEY.json ANSWERS.txt           count the answers

An answer is a line's number, then a grade for each version in order, then the letters from best to worst, with = for a
tie: `12 2 0 1 A C=B`. Grade 2 is faithful and natural, 1 understandable but flawed, and 0 wrong or not Mandarin.
"""

import itertools
import json
import random
import sys
from pathlib import Path
from string import ascii_uppercase

from gagast.evaluation.benchmark import read_benchmark
from gagast.evaluation.systems import load_system


def sheet(folder: str, key: str, *names: str) -> None:
    benchmark, chance = read_benchmark(folder), random.Random(0)
    systems = {name: load_system(name, benchmark).outputs for name in names}
    distinct = {case.line.text.lower(): i for i, case in enumerate(benchmark.cases)}
    orders = []
    for number, i in enumerate(chance.sample(sorted(distinct.values()), 100), 1):
        orders.append(order := chance.sample(names, len(names)))
        before = benchmark.cases[i - 1].line.text if benchmark.cases[i - 1].song == benchmark.cases[i].song else ""
        print(f"{number}. {benchmark.cases[i].line.text}   (after: {before})")
        print(
            "   "
            + "  ".join(
                f"{letter} {systems[name][i].text}" for letter, name in zip(ascii_uppercase, order, strict=False)
            )
        )
    Path(key).write_text(json.dumps(orders))


def tally(key: str, answers: str) -> None:
    orders = json.loads(Path(key).read_text())
    grades: dict[str, list[int]] = {name: [] for name in sorted(orders[0])}
    ranks: dict[str, list[int]] = {name: [] for name in grades}
    for number, *cells in filter(None, map(str.split, Path(answers).read_text().splitlines())):
        order = orders[int(number.rstrip(".")) - 1]
        for letter, name, grade in zip(ascii_uppercase, order, cells, strict=False):
            grades[name].append(int(grade))
            ranks[name].append(next(rank for rank, tied in enumerate(cells[len(order) :]) if letter in tied))
    for name, its in grades.items():
        print(f"{name}: {its.count(2)} faithful and natural, {its.count(1)} flawed, {its.count(0)} wrong")
    for first, second in itertools.permutations(grades, 2):
        better = sum(a < b for a, b in zip(ranks[first], ranks[second], strict=True))
        as_good = sum(a >= b for a, b in zip(grades[first], grades[second], strict=True))
        print(f"{first} against {second}: preferred in {better}, graded at least as well in {as_good}")


if sys.argv[1] == "sheet":
    sheet(*sys.argv[2:])
else:
    tally(*sys.argv[2:])
