"""bound_pairs.py CORPORA: rebuild the list of character pairs that mostly stand inside one word."""

import gzip
import sys
from collections import Counter
from pathlib import Path

import rjieba

from gagast.files import text_lines
from gagast.mandarin.characters import HAN
from gagast.mandarin.words import BOUND_PAIRS


def pairs(text: str) -> list[str]:
    return [text[i : i + 2] for i in range(len(text) - 1)]


def main() -> None:
    corpora = Path(sys.argv[1])
    paths = [*corpora.glob("lyrics/zh_*"), *corpora.glob("general/dict_*"), *Path("data/pairs").glob("*.tsv")]
    seen: Counter[str] = Counter()
    inside: Counter[str] = Counter()
    for text in {text for path in paths for line in text_lines(path) for text in HAN.findall(line)}:
        seen.update(pairs(text))
        inside.update(pair for word in rjieba.cut(text) for pair in pairs(word))
    bound = sorted(pair for pair, count in inside.items() if count >= 3 and count > seen[pair] / 2)
    BOUND_PAIRS.write_bytes(gzip.compress("\n".join(bound).encode(), mtime=0))


if __name__ == "__main__":
    main()
