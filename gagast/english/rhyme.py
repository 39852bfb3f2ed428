"""Whether two English words rhyme, as a singer would count it."""

import re
from functools import lru_cache

from gagast.english.lexicon import look_up
from gagast.english.spelling import modern_word


@lru_cache(maxsize=1 << 14)
def _sounds(word: str) -> tuple[frozenset[str], str]:
    word = re.sub(r"^'+|[^a-z']|'+$", "", word.lower().replace("’", "'"))
    rhymes = look_up(word).rhymes
    if not rhymes and re.fullmatch(r"[a-z]+(?:'[a-z]+)*", word):
        word = modern_word(word).split()[-1]
        rhymes = look_up(word).rhymes
    # Verse lets a final -y rhyme with "thee", and lets spelling rhyme (love, prove).
    if any(rhyme.endswith(" IY") for rhyme in rhymes) and look_up(word).syllables > 2:
        rhymes |= {"IY"}
    spelling = re.search(r"[aeiouy]+[^aeiouy]+e$|[aeiou]{2}[^aeiouy]+$|[aeiou][^aeiouy]{2}$", word)
    if not rhymes:
        spelling = spelling or re.search(r"[aeiouy]+[^aeiouy]*$", word)
    return rhymes, spelling[0] if spelling and spelling[0] != "ing" else ""


def rhymes(first: str, second: str, by_eye: bool = True) -> bool:
    (sounds, spelling), (other_sounds, other_spelling) = _sounds(first), _sounds(second)
    return not sounds.isdisjoint(other_sounds) or (by_eye and bool(spelling) and spelling == other_spelling)
