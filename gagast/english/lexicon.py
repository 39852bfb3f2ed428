"""What is known of an English word: how common it is, its syllables and its rhymes.

Sounds come from CMUdict (see NOTICE). `preprocessing/english_lexicon.py` builds the file.
"""

import gzip
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

LEXICON = Path(__file__).with_name("lexicon.tsv.gz")


class Entry(NamedTuple):
    commonness: int
    """log2 of its count in about ten million words: 20 for "the", 4 for a rare word, 0 if unknown."""
    syllables: int
    """0 if its sounds are unknown."""
    opens: int
    closes: int
    """log2 of the odds that it is the first word of a line of verse, and the last."""
    rhymes: frozenset[str]


@cache
def _rows() -> dict[str, str]:
    return dict(row.split("\t", 1) for row in gzip.decompress(LEXICON.read_bytes()).decode().splitlines())


@lru_cache(maxsize=1 << 16)
def look_up(word: str) -> Entry:
    common, syllables, opens, closes, rhymes = _rows().get(word.lower(), "0\t0\t-3\t-1\t").split("\t")
    return Entry(int(common), int(syllables), int(opens), int(closes), frozenset(filter(None, rhymes.split("|"))))


def commonness(word: str) -> int:
    return look_up(word).commonness
