"""systems.py BENCHMARK: no rules, the paper's decoder and ours, in both settings."""

import sys

from gagast.evaluation.comparison import compare_on

SYSTEMS = [
    f"{preset},setting={setting}"
    for setting in ("syllable", "note")
    for preset in ("unconstrained", "paper", "balanced")
]
COLUMNS = "longer shorter bleu chrf tone_fit soft_tone_fit contrary melisma_fit split_words rhyme_kept".split()

print(compare_on(sys.argv[1], SYSTEMS).table(COLUMNS, intervals=False))
