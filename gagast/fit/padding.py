"""The ways in which a model fills a syllable without saying anything: stutters, repeats and fillers."""

from gagast.mandarin.words import FILLERS, FUNCTION_CHARACTERS, bound_pairs

STUTTER, REPEAT, FILLER = 6.0, 1.5, 3.0


def repeat_cost(character: str) -> float:
    """For using a character again later in the line."""
    return REPEAT / 3 if character in FUNCTION_CHARACTERS else REPEAT


def padding_cost(text: str, may_repeat: bool, may_exclaim: bool) -> float:
    """`may_repeat` and `may_exclaim` say that the English line does so itself. Doubled words like 轻轻 are free."""
    cost = 0.0 if may_exclaim else FILLER * sum(character in FILLERS for character in text)
    for i, character in enumerate("" if may_repeat else text):
        if i and text[i - 1] == character:
            cost += STUTTER * (character * 2 not in bound_pairs())
        elif character in text[:i]:
            cost += repeat_cost(character)
    return cost
