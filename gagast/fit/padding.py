"""The ways in which a model fills a syllable without saying anything: stutters, repeats and fillers."""

from typing import NamedTuple

from gagast.mandarin.words import FILLERS, FUNCTION_CHARACTERS, bound_pairs

STUTTER, DOUBLING, REPEAT, FILLER = 8.0, 0.7, 1.5, 3.0


class Licence(NamedTuple):
    """What the English line does itself, and so the Mandarin may."""

    stutter: bool = True
    repeat: bool = True
    exclaim: bool = True


def repeat_cost(character: str) -> float:
    """For using a character again later in the line."""
    return REPEAT / 3 if character in FUNCTION_CHARACTERS else REPEAT


def doubling_cost(character: str) -> float:
    """For singing it twice in a row, which costs little if that makes a word, such as 轻轻."""
    return DOUBLING if character * 2 in bound_pairs() else STUTTER


def padding_cost(text: str, licence: Licence) -> float:
    cost = 0.0 if licence.exclaim else FILLER * sum(character in FILLERS for character in text)
    for i, character in enumerate(text):
        if text[:i].endswith(character):
            cost += (STUTTER if text[:i].endswith(character * 2) else doubling_cost(character)) * (not licence.stutter)
        elif character in text[:i]:
            cost += repeat_cost(character) * (not licence.repeat)
    return cost
