"""Chinese characters as text: which they are, and their two scripts."""

import re
from functools import cache
from typing import Any

HAN = re.compile("[\u3400-\u9fff\U00020000-\U0003134f〇]+")


def is_han(text: str) -> bool:
    return HAN.fullmatch(text) is not None


def han_only(text: str) -> str:
    return "".join(HAN.findall(text))


@cache
def _converter(direction: str) -> Any:
    import opencc

    return opencc.OpenCC(direction)


def simplified(text: str) -> str:
    return str(_converter("t2s").convert(text))


def traditional(text: str) -> str:
    """In the forms that Taiwan prints, a character for a character."""
    return str(_converter("s2tw").convert(text))
