import pytest

from gagast.english.rhyme import rhymes
from gagast.english.spelling import modernise
from gagast.english.syllables import syllables_of
from gagast.english.words import join_words
from gagast.mandarin.dictionary import glosses
from gagast.mandarin.reading import read
from gagast.mandarin.rhymes import rhyme_class_named


@pytest.mark.parametrize(
    ("old", "modern"),
    [
        ("’Tis Thine own heav’nly pow’r;", "It is your own heavenly power"),
        ("He leadeth me o'er the hills,", "He leads me over the hills"),
        ("“Thou art lov'd, and all is thine!”", "you are loved, and all is yours"),
        ("I'd show my teeth in Nazareth?", "I'd show my teeth in Nazareth?"),
    ],
)
def test_poetic_english_is_made_modern(old, modern):
    assert modernise(old) == modern


@pytest.mark.parametrize(
    ("texts", "marked", "joined"),
    [
        ("call ing me", [False, False, None], [True, False, False]),
        ("There was", [True, None], [False, False]),
        ("he art", [False, None], [False, False]),
        ("Wen ces las", [True, True, None], [True, True, False]),
    ],
)
def test_the_dictionary_corrects_joins(texts, marked, joined):
    assert join_words(texts.split(), marked) == joined


def test_english_rhymes():
    assert all(rhymes(*pair) for pair in [("high", "sky"), ("love", "prove"), ("thee", "eternity"), ("pow'r", "hour")])
    assert not any(rhymes(*pair) for pair in [("grace", "grace"), ("home", "night"), ("singing", "walking")])


def test_typed_english_is_cut_into_syllables():
    assert [len(syllables_of(word)) for word in ("beautiful", "grace", "lion", "bless-ed", "loved,")] == [3, 1, 2, 2, 1]


@pytest.mark.parametrize(
    ("text", "tones"),
    [
        ("永远", [2, 3]),
        ("你追我赶", [3, 1, 2, 3]),
        ("不要", [2, 4]),
        ("一天", [4, 1]),
        ("唯一的", [2, 1, 5]),
        ("朋友", [2, 5]),
    ],
)
def test_spoken_tones(text, tones):
    assert read(text).spoken_tones([False] * len(text)) == tones


def test_sandhi_stops_at_a_rest():
    assert read("永远").spoken_tones([True, False]) == [3, 3]


@pytest.mark.parametrize(
    ("text", "place", "pinyin"),
    [("长大", 0, "zhǎng"), ("夜很长", 2, "cháng"), ("轻轻地走", 2, "de"), ("大地", 1, "dì"), ("銀行", 1, "háng")],
)
def test_readings_follow_the_word(text, place, pinyin):
    assert read(text).pinyin[place] == pinyin


def test_rhyme_classes():
    assert read("阳光").rhyme == read("歌唱").rhyme == rhyme_class_named("江阳辙") == rhyme_class_named("ang")
    assert read("天").rhyme != read("光").rhyme


def test_a_gloss_takes_the_sense_that_the_english_bears_out():
    assert dict(glosses(read("我的月亮"), "my moon"))["月亮"] == "the moon"
