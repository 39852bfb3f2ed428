"""Whether two English words rhyme, as a singer would count it."""

import re
from functools import lru_cache

from gagast.english.lexicon import look_up
from gagast.english.spelling import modern_word


@lru_cache(maxsize=1 << 14)
def rhyme_keys(word: str, loosely: bool = True) -> frozenset[str]:
    """Words rhyme if they share a key: a sound in capitals, or in lower case a spelling, as in love and prove."""
    word = re.sub(r"^'+|[^a-z']|'+$", "", word.lower().replace("’", "'"))
    if not look_up(word).rhymes and re.fullmatch(r"[a-z]+(?:'[a-z]+)*", word):
        word = modern_word(word).split()[-1]
    entry = look_up(word)
    if not loosely:
        return entry.rhymes
    keys = set(entry.rhymes)
    # Verse lets the last syllable of "eternity" rhyme with "thee".
    if entry.syllables > 2 and any(key.endswith(" IY") for key in keys):
        keys.add("IY")
    ending = r"[aeiouy]+[^aeiouy]+e$|[aeiou]{2}[^aeiouy]+$" if keys else r"[aeiouy]+[^aeiouy]*e?$"
    if (spelling := re.search(ending, word)) and spelling[0] != "ing":
        keys.add(spelling[0])
    return frozenset(keys)


def rhymes(first: str, second: str) -> bool:
    """A word does not rhyme with itself."""
    return first.lower() != second.lower() and not rhyme_keys(first).isdisjoint(rhyme_keys(second))
