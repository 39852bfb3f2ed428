"""strategies.py BENCHMARK: the decoding strategies, without rhyme, and how varied their words are."""

import sys
from typing import get_args

from gagast.evaluation.comparison import compare_on
from gagast.translation.options import Strategy

SYSTEMS = [f"strategy={strategy},rhyme=off" for strategy in get_args(Strategy)]
COLUMNS = "bleu tone_fit contrary fresh_pairs repeats".split()

print(compare_on(sys.argv[1], SYSTEMS).table(COLUMNS, intervals=False))
