"""model_card.py BENCHMARK CORPORA OUTPUTS: the built-in model's figures. OUTPUTS holds its translated songs."""

import itertools
import re
import sys
from pathlib import Path

import sacrebleu

from gagast.evaluation.benchmark import read_benchmark
from gagast.evaluation.probes import best_lines, copied, refill_rate
from gagast.evaluation.systems import load_system
from gagast.files import text_lines
from gagast.mandarin.characters import is_han
from gagast.models.interface import Prompt
from gagast.models.model import Model

model, corpora = Model(), Path(sys.argv[2])

rows = [line.split("\t") for line in text_lines(corpora / "test/wmt22.tsv.gz")]
news = [(english, re.sub(r"[\W_]", "", chinese)) for english, chinese in rows]
news = [
    (english, chinese) for english, chinese in news if is_han(chinese) and len(chinese) <= model.network.shape.longest
]
written = best_lines(model, [Prompt(english, len(chinese)) for english, chinese in news])
bleu = sacrebleu.corpus_bleu(written, [[chinese for _, chinese in news]], tokenize="zh").score
print(f"WMT22, the {len(news)} of {len(rows)} sentences that it can write, at the reference's length: BLEU {bleu:.1f}")

pairs = list({case.line.text: case.reference for case in read_benchmark(sys.argv[1]).cases}.items())
for with_english in (True, False):
    rate = refill_rate(model, pairs, with_english)
    print(f"A masked word comes back, {'with' if with_english else 'without'} the English: {rate:.0%} of {len(pairs)}")

paths = [
    path for pattern in ("lyrics/zh_*", "lyric_pairs/amll*", "lyric_pairs/hymns_*") for path in corpora.glob(pattern)
]
texts = (output.text for output in load_system(sys.argv[3], None).outputs)
found, lines = copied(texts, itertools.chain.from_iterable(map(text_lines, paths)))
print(f"Lines of eight or more characters that stand in a training lyric in copyright: {found} of {lines}")
