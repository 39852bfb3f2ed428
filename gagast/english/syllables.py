"""Cutting typed English into syllables."""

import itertools
import re

from gagast.english.lexicon import look_up

_VOWELS = re.compile(r"(?:(?<!q)u|[aeio]|(?<=[^aeiou\W])y)+y?", re.I)


def _cut(word: str) -> list[str]:
    """The dictionary says how many syllables there are, and the spelling roughly where."""
    letters = re.sub(r"^[\W_]+|[\W_]+$", "", word).lower().replace("’", "'")
    nuclei = [match.span() for match in _VOWELS.finditer(word)]
    silent_end = bool(re.search(r"[^aeiouyl]e$|[^aeiouytd]ed$|[^aeiouyscgh]es$", letters))
    count = look_up(letters).syllables or max(1, len(nuclei) - silent_end)
    while len(nuclei) > count:
        quiet = [span for span in nuclei[1:] if word[slice(*span)].lower() == "e"]
        nuclei.remove((quiet or nuclei)[-1])
    while len(nuclei) < count and (wide := next((span for span in nuclei if span[1] - span[0] > 1), None)):
        nuclei = sorted({*nuclei, (wide[0], wide[0] + 1), (wide[0] + 1, wide[1])} - {wide})
    cuts = [0, *((end + start) // 2 for (_, end), (start, _) in itertools.pairwise(nuclei)), len(word)]
    return [word[start:end] for start, end in itertools.pairwise(cuts)]


def syllables_of(line: str) -> list[tuple[str, bool]]:
    """Each syllable with its punctuation, and whether its word goes on. Hyphens that the user typed win."""
    found: list[tuple[str, bool]] = []
    for word in re.sub("(--|—)", "— ", line).split():
        if re.search(r"[^\W\d_]", word):
            parts = [part for part in word.split("-") if re.search(r"[^\W\d_]", part)] if "-" in word else _cut(word)
            found += [(part, i < len(parts)) for i, part in enumerate(parts, 1)]
    return found
