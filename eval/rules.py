"""rules.py BENCHMARK: the default preset with each rule switched off."""

import sys

from gagast.evaluation.comparison import compare_on

SYSTEMS = [
    "balanced",
    *(f"balanced,{rule}=0" for rule in ("tone", "melisma", "rest", "stress", "vowel")),
    "balanced,rhyme=off",
]
COLUMNS = "bleu tone_fit contrary melisma_fit split_words rhyme_kept".split()

print(compare_on(sys.argv[1], SYSTEMS).table(COLUMNS, intervals=False))
