"""A line of characters as it is spoken: its words, its readings in context, and its tones after sandhi."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import rjieba
from pypinyin.contrib.tone_convert import to_normal, to_tone

from gagast.errors import GagastError
from gagast.mandarin.characters import simplified
from gagast.mandarin.rhymes import NO_RHYME
from gagast.mandarin.syllables import NEUTRAL, pinyin_of, rhyme_of, tone_of, usual_pinyin

# Words whose second syllable is neutral in the standard language, though pypinyin gives it a tone.
_NEUTRAL_ENDINGS = frozenset(
    """朋友 衣服 时候 喜欢 告诉 明白 漂亮 眼睛 月亮 姑娘 星星 耳朵 头发 石头 木头 骨头 舌头 枕头 念头 丫头 窗户
    先生 学生 事情 消息 休息 名字 认识 意思 麻烦 舒服 清楚 热闹 暖和 凉快 故事 葡萄 玻璃 喇叭 尾巴 嘴巴 衣裳
    妈妈 爸爸 哥哥 姐姐 弟弟 妹妹 爷爷 奶奶 叔叔 娃娃 宝宝 太太 谢谢 丈夫 媳妇 寡妇 亲戚 行李 粮食 庄稼 骆驼
    狐狸 篱笆 灯笼 钥匙 胳膊 指甲 脑袋 力气 脾气 运气 福气 客气 商量 打扮 吩咐 收拾 糊涂 便宜 厉害 记得 觉得
    懂得 晓得 值得 舍得 免得 使得 显得 晚上 早上 东西 地方 多么 什么 怎么 这么 那么 这个 那个 哪个""".split()
)
# Characters that pypinyin misreads when they are a word by themselves, by rjieba's part of speech.
_BY_PART_OF_SPEECH = {("地", "uv"): "de", ("得", "ud"): "de", ("得", "v"): "dé", ("长", "v"): "zhǎng"}
# Words that pypinyin reads in a sense that lyrics seldom mean.
_WORDS = {"落下": ("luò", "xià"), "更深": ("gèng", "shēn"), "大地": ("dà", "dì"), "朝露": ("zhāo", "lù")}
_BEFORE_EARTH = tuple("天全大这那的和与在满遍之此各某美于从到向")


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    words: tuple[str, ...]
    pinyin: tuple[str, ...]
    """With tone marks, before any sandhi."""

    @property
    def rhyme(self) -> int:
        return rhyme_of(self.pinyin[-1])

    def word_ends(self) -> set[int]:
        ends, end = set(), 0
        for word in self.words:
            ends.add(end := end + len(word))
        return ends

    def spoken_tones(self, rests: Sequence[bool]) -> list[int]:
        """`rests` says after which syllables the singer stops, for sandhi does not cross a rest."""
        tones = [tone_of(syllable) for syllable in self.pinyin]
        ends = self.word_ends()
        spoken = []
        for i, (character, tone) in enumerate(zip(self.text, tones, strict=True)):
            following = None if rests[i] or i + 1 == len(tones) else tones[i + 1]
            # 一 keeps its own tone at the end of a longer word, as in 唯一 and 第一.
            closes_word = character == "一" and i + 1 in ends and i > 0 and i not in ends
            spoken.append(tone if closes_word else spoken_tone(character, tone, following))
        return spoken


def spoken_tone(character: str, tone: int, following: int | None) -> int:
    """A tone directly before another: a third before a third is a second, and 不 and 一 have rules of their own."""
    if following is None:
        return tone
    if (character, tone) in (("不", 4), ("一", 1)):
        return 2 if following in ((4,) if character == "不" else (4, NEUTRAL)) else 4
    return 2 if tone == following == 3 else tone


def in_tone(pinyin: str, tone: int) -> str:
    return str(to_normal(pinyin, v_to_u=True) if tone == NEUTRAL else to_tone(f"{to_normal(pinyin)}{tone}"))


def tone_marked(pinyin: str) -> str:
    """A syllable as a user typed it, liao3 or liǎo, with its tone as a mark."""
    typed = unicodedata.normalize("NFC", pinyin.strip().lower())
    marked = str(to_tone(typed.rstrip("05")))
    if not re.fullmatch(r"[^\W\d_]{1,6}", marked) or rhyme_of(marked) == NO_RHYME:
        raise GagastError(f"{pinyin!r} is not one syllable of pinyin, such as liǎo or liao3.")
    return marked


@lru_cache(maxsize=1 << 16)
def _word_pinyin(word: str) -> tuple[str, ...]:
    if len(word) == 1:
        return (usual_pinyin(word),)
    syllables = list(_WORDS.get(word) or pinyin_of(word))
    for i, character in enumerate(word):
        if character in "一不" and tone_of(syllables[i]) != NEUTRAL:
            syllables[i] = usual_pinyin(character)
        elif i and word[i - 1 : i + 1] in _NEUTRAL_ENDINGS:
            syllables[i] = in_tone(syllables[i], NEUTRAL)
        elif i == len(word) - 1 > 1 and character == "地" and (word[i - 1] == word[i - 2] or word[i - 1] == "然"):
            syllables[i] = "de"
        elif character == "长" and _is_long(word):
            syllables[i] = "cháng"
    return tuple(syllables)


def _is_long(word: str) -> bool:
    """长 is zhǎng only in words about growing and elders."""
    return not any(character in word for character in "生成大满出高起着得滋增助老兄师家队船族官者辈子首部校")


def read(text: str, overrides: Mapping[int, str] | None = None) -> Reading:
    """`overrides` gives readings by position from 0. Traditional characters read as their Simplified forms."""
    plain = simplified(text)
    words, pinyin = [], list[str]()
    for word, kind in rjieba.tag(plain if len(plain) == len(text) else text):
        start = len(pinyin)
        if (word, kind) in _BY_PART_OF_SPEECH and 0 < start < len(text) - 1:
            earth = word == "地" and plain[:start].endswith(_BEFORE_EARTH)
            pinyin.append("dì" if earth else _BY_PART_OF_SPEECH[word, kind])
        else:
            pinyin += ("dé",) if word == "得" else _word_pinyin(word)
        words.append(text[start : len(pinyin)])
    for position, syllable in (overrides or {}).items():
        pinyin[position] = syllable
    return Reading(text, tuple(words), tuple(pinyin))
