import json
import math

import pytest
from scoring import name_of

import gagast
from gagast.fit.padding import Licence, padding_cost
from gagast.fit.rules import PaperRules
from gagast.fit.tune import Slot, move_between


def kinds(path):
    return [(f.kind, f.characters) for entry in gagast.check(path).lines for f in entry.occurrences[0].findings]


@pytest.mark.parametrize(
    ("pitches", "text", "heard"),
    [
        ("8 15 13 1 10 8", "归来吧归来哟", "guǐ"),
        ("13 15 13 10", "似在眼前", "sǐ"),
        ("8 8 8 13 13 8", "小松树快长大", "shǔ"),
    ],
)
def test_the_known_misheard_lines_are_flagged(score, command, pitches, text, heard):
    notes = (f"{name_of(59 + int(pitch))}={character}" for pitch, character in zip(pitches.split(), text, strict=True))
    status, out, _ = command("check", "--score", score(" ".join(notes) + "$"), "--json")
    contrary = [each for each in json.loads(out)["lines"][0]["findings"] if each["kind"] in ("contrary", "leap")]
    assert status == 0
    assert any(f"may be heard as {heard}" in each["reason"] and each["bar"] == "1" for each in contrary)


def test_a_line_that_suits_its_tune_has_no_findings(score):
    assert kinds(score("G=春 G=天 F=来 C=早$")) == []


def test_each_rule_finds_its_clash(score):
    assert ("rest", "月亮") in kinds(score("C=月 r C=亮$"))
    assert ("melisma", "天") in kinds(score("C=天 G G=空$"))
    assert ("stress", "的") in kinds(score("C=我 E:4=的 E=心$"))
    assert ("vowel", "一") in kinds(score("C=天 C=空 C=唯 A:4=一$"))


def test_two_characters_on_one_note_can_be_checked(score):
    assert gagast.check(score("C=我们 D=唱$")).lines[0].pinyin == "wǒ men chàng"


def test_lyrics_can_be_checked_against_an_english_score(score, write):
    worksheet = gagast.check(score("C=Come D=to G=me$"), write("words.txt", "来找我"))
    assert [(f.kind, f.characters) for f in worksheet.lines[0].occurrences[0].findings] == [("contrary", "找我")]


def test_moves_and_contours():
    assert [move_between(60, pitch) for pitch in (55, 58, 59, 60, 62, 63)] == [-2, -1, -1, 0, 1, 2]
    shapes = [(60, 61), (60, 64), (64, 60), (62, 57, 60), (60, 65, 62)]
    assert [Slot(pitches).contour for pitches in shapes] == ["level", "rise", "fall", "dip", "peak"]


def test_the_papers_costs():
    rules = PaperRules()
    assert rules.move_cost(-1, 4, 1, True) == pytest.approx(-0.5 * math.log(1 - 3 / 4))
    assert rules.move_cost(-2, 4, 1, True) == pytest.approx(-0.5 * math.log(0.01))
    assert [rules.split_cost(Slot((60,), rest=rest)) for rest in (0, 1, 2)] == pytest.approx(
        [0, 1.0397, 6.9078], abs=1e-3
    )


def test_padding_costs_unless_the_english_does_the_same():
    texts = ("我我唱", "轻轻轻", "唱啊", "唱歌唱", "轻轻唱", "唱歌")
    assert [padding_cost(text, Licence(False, False, False)) for text in texts] == [8, 8.7, 3, 1.5, 0.7, 0]
    assert {padding_cost(text, Licence()) for text in texts} == {0}
