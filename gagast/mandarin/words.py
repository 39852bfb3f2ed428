"""Kinds of character, and the pairs of characters that usually make one word."""

import gzip
from functools import cache
from pathlib import Path

from pypinyin.contrib.tone_convert import to_finals

BOUND_PAIRS = Path(__file__).with_name("bound_pairs.txt.gz")
"""Built by `preprocessing/bound_pairs.py`."""

FUNCTION_CHARACTERS = frozenset(
    "的了着过们么吗呢吧啊呀哦啦之和与及在把被将于而且就也都又还这那个是我你他她它向从对为以所"
)
"""Grammar rather than content: a listener restores them even when the tune distorts their tones."""
FILLERS = frozenset("啊呀哦噢啦哟喔呐哪嘛唉哎嗯")


@cache
def is_closed(pinyin: str) -> bool:
    """Whether its vowel is sung with the mouth nearly shut."""
    return to_finals(pinyin) in ("i", "u", "v", "in", "ing", "vn")


@cache
def bound_pairs() -> frozenset[str]:
    return frozenset(gzip.decompress(BOUND_PAIRS.read_bytes()).decode().split())
