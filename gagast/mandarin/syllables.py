"""A syllable's tone and rhyme class, read from its pinyin."""

from functools import cache

from pypinyin import Style, lazy_pinyin
from pypinyin.contrib.tone_convert import to_finals, to_tone3

NEUTRAL = 5
"""Tones are numbered 1 to 4, and 5 is the neutral tone."""

RHYME_CLASSES = {
    "fahua": "a ia ua",
    "suobo": "o e uo",
    "miexie": "ie ve",
    "gusu": "u",
    "yiqi": "i v er",
    "huailai": "ai uai",
    "huidui": "ei uei",
    "yaotiao": "ao iao",
    "youqiu": "ou iou",
    "yanqian": "an ian uan van",
    "renchen": "en in uen vn",
    "jiangyang": "ang iang uang",
    "zhongdong": "eng ing ueng ong iong",
}
"""The thirteen classes (十三辙) and their finals. A class's number is its place here."""
NO_RHYME = len(RHYME_CLASSES)
_CLASS_OF = {final: number for number, finals in enumerate(RHYME_CLASSES.values()) for final in finals.split()}

# Where pypinyin's first reading of a lone character is not the one that lyrics mostly mean.
_USUAL = {"长": "cháng", "得": "de", "似": "sì", "朝": "cháo", "子": "zǐ", "佛": "fó"}


@cache
def tone_of(pinyin: str) -> int:
    last = to_tone3(pinyin)[-1:]
    return int(last) if last.isdigit() else NEUTRAL


@cache
def rhyme_of(pinyin: str) -> int:
    return _CLASS_OF.get(to_finals(pinyin), NO_RHYME)


@cache
def usual_pinyin(character: str) -> str:
    """The likeliest reading of a character whose neighbours are not known yet."""
    return _USUAL.get(character) or lazy_pinyin(character, Style.TONE)[0]
