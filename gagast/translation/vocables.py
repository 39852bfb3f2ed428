"""Sounds that are sung rather than said (la, oh, hallelujah) stay sounds, in characters."""

import itertools
import re

from gagast.fit.tune import Groups, grouped
from gagast.mandarin.characters import BLANK
from gagast.song import Line, Syllable


def _table(pairs: str) -> dict[str, str]:
    return {sound: pair[-1] for pair in pairs.split() for sound in pair[:-1].split(",")}


_SOUNDS = _table(
    "la,lah,lal啦 fa,fah发 tra特 na,nah呐 da,dah哒 oh,o,ohh,ooh,oo哦 ah,aah,ahh啊 ha哈 ho嗬 hey,heigh嘿 yo哟 yeah耶 "
    "whoa,woah,woh喔 doo,du嘟 dee,di嘀 ba,bah吧 pa啪 dum,dong咚 ding叮 mm,mmm,hm,hmm嗯 loo,lu噜 li哩 sha沙"
)
# Whole words, and the character for each way of spelling their syllables.
_WORDS: tuple[tuple[re.Pattern[str], str, dict[str, str]], ...] = (
    (re.compile("(h?all?e)+lu(j|i|y)ah?"), "哈利路亚", _table("hal,al,ha,a哈 le,e利 lu,lui路 jah,ia,ja,iah,yah,ya亚")),
    (re.compile("amen"), "阿们", {}),
    (re.compile("hosannah?"), "和散那", {}),
)


def usual_characters(word: str) -> str:
    """For a vocable that is a whole word, such as hallelujah; otherwise nothing."""
    return next((characters for spelling, characters, _ in _WORDS if spelling.fullmatch(word)), "")


def _word_sounds(word: list[Syllable]) -> str:
    """One character for each syllable, or nothing if the word is not a vocable."""
    parts = [re.sub("[^a-z]", "", syllable.text.lower()) for syllable in word]
    for spelling, characters, by_syllable in _WORDS:
        if spelling.fullmatch("".join(parts)):
            if len(parts) == len(characters):
                return characters
            if all(part in by_syllable for part in parts):
                return "".join(by_syllable[part] for part in parts)
    # A word of several syllables must have la in it, so that "da-da" and "di-na" stay words.
    if all(part in _SOUNDS for part in parts) and (len(parts) == 1 or "la" in parts):
        return "".join(_SOUNDS[part] for part in parts)
    return ""


def _syllable_sounds(line: Line) -> str:
    ends = [end for end, syllable in enumerate(line.syllables, 1) if not syllable.joined or end == len(line.syllables)]
    words = [list(line.syllables[start:end]) for start, end in itertools.pairwise([0, *ends])]
    sounds = ["", *map(_word_sounds, words), ""]
    pattern = ""
    for i, word in enumerate(words, 1):
        # By itself a syllable must be a cry that is set off or held. In "O Lord" it is grammar.
        held = bool(word[0].closing.strip("'’")) or len(word[0].notes) > 1 or i == len(words)
        cry = word[0].text.lower() in ("oh", "ah", "ooh", "la", "hey", "yeah", "whoa") and held
        stands = len(word) > 1 or len(words) == 1 or cry or sounds[i - 1] or sounds[i + 1]
        pattern += sounds[i] if sounds[i] and stands else BLANK * len(word)
    return pattern


def vocable_pattern(line: Line, groups: Groups) -> str:
    """The line with its vocables written and the rest blank, or nothing if it has none."""
    sounds = _syllable_sounds(line)
    by_note = {
        id(note): sound if not i or sound in (BLANK, "啦", "哦") else "啊"
        for syllable, sound in zip(line.syllables, sounds, strict=True)
        for i, note in enumerate(syllable.notes)
    }
    return "".join(by_note[id(notes[0])] for notes in grouped(line, groups)) if sounds.strip(BLANK) else ""
