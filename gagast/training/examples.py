"""What the model is asked to do with a row of a corpus.

translate   English to Mandarin
reverse     Mandarin to English, which later tells how well a candidate explains the English
infill      a line with spans masked, to the whole line
repair      English and masked Mandarin, to the whole Mandarin
revise      English and another Mandarin wording of it, to this wording
"""

import numpy as np

from gagast.errors import GagastError
from gagast.mandarin.rhymes import NO_RHYME
from gagast.models.batches import Example
from gagast.models.network import DOMAINS
from gagast.models.vocabulary import END, MASK, source_tokens
from gagast.training.recipes import Stage
from gagast.training.shards import Shard


def masked(tokens: list[int], rate: float, span_length: float, random: np.random.Generator) -> list[int]:
    """Text infilling: spans of Poisson length hide that share of the tokens, with one mask for each span."""
    hidden = [False] * len(tokens)
    wanted = min(len(tokens), max(1, int(rate * len(tokens) + random.random())))
    while (missing := wanted - sum(hidden)) > 0:
        length = min(missing, max(1, int(random.poisson(span_length))))
        start = int(random.integers(len(tokens) - length + 1))
        hidden[start : start + length] = [True] * length
    return [MASK if hidden[i] else token for i, token in enumerate(tokens) if not (i and hidden[i] and hidden[i - 1])]


def check_task(name: str, shard: Shard, task: str) -> None:
    if task != "infill" and len(shard.languages) < 2:
        raise GagastError(f"The corpus {name} has no pairs, so its only task is infill, not {task}.")


def _other_wording(shard: Shard, row: int, english: list[int]) -> list[int]:
    """Wordings of one English line stand next to each other."""
    near = (shard[i] for i in (row - 1, row + 1) if 0 <= i < len(shard))
    return next((other["zh"] for other in near if other["en"] == english), [])


def make_example(
    shard: Shard, row: int, task: str, stage: Stage, rhymes: list[int], length_tag: bool, random: np.random.Generator
) -> Example:
    """`rhymes` has the rhyme class of each Mandarin token."""
    texts = shard[row]
    language = "en" if task == "reverse" or "zh" not in texts else "zh"
    target = texts[language]
    segments = [] if task == "infill" else [texts["zh" if task == "reverse" else "en"]]
    if task in ("infill", "repair"):
        rate = stage.mask_rate if task == "infill" else random.uniform(0.1, 0.8)
        segments.append(masked(target, rate, stage.span_length, random))
    elif task == "revise":
        segments.append(_other_wording(shard, row, texts["en"]))
    rhyme = rhymes[target[-1]] if language == "zh" and random.random() < stage.rhyme_rate else NO_RHYME
    # With no characters left the end is certain, so most tagged lines are spared the cost of predicting it.
    ends = language == "en" or not length_tag or random.random() < 0.1
    return Example(source_tokens(*segments), target + [END] * ends, language, DOMAINS.index(shard.domain), rhyme)
