import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein
from scoring import SONGS, music_of, musicxml, name_of, row_of, sung

import gagast
from gagast import GagastError, Options
from gagast.mandarin.characters import is_han, simplified
from gagast.models.interface import Prompt
from gagast.translation import worksheet as worksheets
from gagast.translation.glossary import read_glossary
from gagast.translation.pools import Request

VERSE = ("The sun is shin-ing bright", "The riv-er runs a-way", "I dream of you all night", "And wait for you all day")
SCHEMA = Path(worksheets.__file__).with_name("worksheet.schema.json")
STORED = Path(__file__).parent / "stored"


@pytest.fixture
def song(score):
    return score(sung(*VERSE))


def texts(translation):
    return [entry.mandarin for entry in translation.lines]


def rhymes(translation):
    return [entry.reading().rhyme for entry in translation.lines]


def test_the_words_mean_what_the_english_does(translator, score):
    path = score(sung("The moon is in the sky", "I do not know your name"))
    first, second = texts(translator.translate(path, Options("unconstrained")))
    assert "月" in first and "天" in first
    assert "不" in second and "名" in second


def test_the_rules_cut_the_clashes(translator):
    def clashes(preset, **weights):
        lines = translator.translate(SONGS / "twinkle.musicxml", Options(preset, beam=4, weights=weights)).lines
        return sum(f.kind in ("tone", "leap", "contrary") for entry in lines for f in entry.occurrences[0].findings)

    free = clashes("unconstrained")
    assert clashes("melody") < 0.6 * free
    assert clashes("paper", tone=10) < free


@pytest.mark.parametrize(("rhyme", "pairs"), [("auto", [(0, 2), (1, 3)]), ("AABB", [(0, 1), (2, 3)])])
def test_rhymes_are_kept_on_different_characters(translator, song, rhyme, pairs):
    result = translator.translate(song, Options(rhyme=rhyme, weights={"rhyme": 30}))
    assert all(
        rhymes(result)[i] == rhymes(result)[j] and texts(result)[i][-1] != texts(result)[j][-1] for i, j in pairs
    )


def test_a_named_rhyme_class(translator, song):
    assert set(rhymes(translator.translate(song, Options(rhyme="jiangyang")))) == {Options(rhyme="ang").rhyme_class}


def test_the_same_words_are_the_same_in_every_part(translator, score, tmp_path):
    path = score(sung(VERSE[0], VERSE[1], VERSE[0]), sung(VERSE[0].upper(), pitches=(55, 48)))
    translator.translate(path).save(output := tmp_path / "out.xml")
    assert row_of(output)[:6] == row_of(output)[12:] == row_of(output, part="P2")


def test_a_name_stays_the_same(translator, score):
    result = translator.translate(score(sung("I sing to you, my Ma-ry", "Now Ma-ry walks be-side the sea")))
    assert set(result.lines[0].reading().words) & set(result.lines[1].reading().words) - set("我你的")


def test_vocables_stay_vocables(translator, score):
    first, second, third = texts(
        translator.translate(score(sung("Fa-la-la la la", "Sing hal-le-lu-jah", "Oh, come to me")))
    )
    assert (first, second[1:], third[0]) == ("发啦啦啦啦", "哈利路亚", "哦")


@pytest.mark.parametrize("strategy", ["greedy", "sample", "top-k", "nucleus", "sample-and-rank"])
def test_every_strategy_is_exact_and_repeatable(translator, song, strategy):
    options = Options(strategy=strategy, rhyme="off", seed=3, per_token=True)
    found = texts(translator.translate(song, options))
    assert [len(text) for text in found] == [6] * 4
    assert texts(translator.translate(song, options)) == found


def test_alternatives_differ_and_leave_the_choice_alone(translator, song):
    result = translator.translate(song, Options(alternatives=3, rhyme="off"))
    assert texts(result) == texts(translator.translate(song, Options(rhyme="off")))
    for entry in result.lines:
        assert [len(each.mandarin) for each in entry.alternatives] == [6] * 3
        assert all(Levenshtein.distance(each.mandarin, entry.mandarin) >= 2 for each in entry.alternatives)


def test_given_lines_are_kept_and_blanks_filled(translator, song, write):
    lyrics = write("words.txt", "\ufeff1. 太阳啊，多明亮！\r\n\r\n小河__远方\r\n_\r\n")
    first, second, *rest = texts(translator.translate(song, lyrics=lyrics))
    assert first == "太阳啊，多明亮！"
    assert is_han(second) and (second[:2], second[4:]) == ("小河", "远方")
    assert [len(text) for text in rest] == [6, 6]


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_lyrics_in_other_encodings_and_under_a_title(song, write, encoding):
    words = ["太阳多么明亮", "河水流向远方", "整夜把你梦见", "整天把你等待"]
    assert (
        texts(gagast.translate(song, lyrics=write("w.txt", "\n".join(["太阳之歌", "", *words]).encode(encoding))))
        == words
    )


def test_a_wrong_count_names_the_line_and_both_numbers(song):
    with pytest.raises(GagastError, match=r'Line 2 .* 4 characters .*"The river runs away" needs 6'):
        gagast.translate(song, lyrics=["太阳多么明亮", "河水流走"])


def test_an_empty_row_that_could_be_a_line_is_refused(song):
    with pytest.raises(GagastError, match="empty row before line 3"):
        gagast.translate(song, lyrics=["太阳多么明亮", "", "整夜把你梦见"])


def test_a_worksheet_is_not_replaced_by_part_of_itself(command, score, write):
    path, words = score("C=Good/Sleep D=night$/well$"), write("w.txt", "晚安\t\n好梦\t")
    assert (
        command("translate", "--score", path, "--lyrics", words, "--report", sheet := path.with_suffix(".json"))[0] == 0
    )
    assert command("translate", "--score", path, "--lyrics", sheet, "--report", sheet, "--verse", 2, "--force")[0] == 1
    assert [entry.mandarin for entry in gagast.load_worksheet(sheet).lines] == ["晚安", "好梦"]


def test_given_lines_get_alternatives_and_glossary_notes(translator, score, write):
    glossary = write("g.csv", "night,夜,always\nO Lord, my God,上帝（不用神）".encode("gb2312"))
    result = translator.translate(score(sung("Good night to you")), Options(alternatives=2), ["祝你晚安"], glossary)
    assert texts(result) == ["祝你晚安"] and "lacks 夜" in result.worksheet.notes[0]
    assert ["夜" in each.mandarin for each in result.lines[0].alternatives] == [True, True]
    assert read_glossary(glossary).terms["o lord, my god"] == ("上帝",)


def test_traditional_words_keep_their_forms_and_readings(score):
    (entry,) = gagast.translate(
        score(sung("I see you in my heart")), lyrics=["心裏看著你們"], script="traditional"
    ).lines
    assert (entry.mandarin, entry.pinyin.split()[3]) == ("心裏看著你們", "zhe")


def test_a_returning_line_may_be_given_other_words(score):
    assert texts(gagast.translate(score(sung("Good night", "Good night")), lyrics=["晚安", "再见"])) == ["晚安", "再见"]


def test_the_model_fills_a_line_without_the_english(translator):
    request = Request(Prompt("", 7, pattern="我永远不会_记"))
    assert translator.bench.searcher.write([request], Options(), 4)[0][0][0] == "我永远不会忘记"


def test_a_glossary_fixes_terms_and_bans_words(translator, song, write):
    glossary = write("terms.csv", "My terms\nEnglish;Chinese\n\nSun;金婕\nriver;长江\n;梦\n")
    found = texts(translator.translate(song, glossary=glossary))
    assert "金婕" in found[0] and "长江" in found[1] and "梦" not in found[2]


@pytest.mark.parametrize(
    ("name", "god", "praise"), [("catholic", "天主", "阿肋路亚"), ("protestant-shangdi", "上帝", "哈利路亚")]
)
def test_the_shipped_glossaries(translator, score, name, god, praise):
    found = texts(translator.translate(score(sung("We praise our God a-bove", "Al-le-lu-ia")), glossary=name))
    assert god in found[0] and found[1] == praise


def test_traditional_characters(song):
    words = ["太阳多么明亮", "河水流向远方", "整夜把你梦见", "整天把你等待"]
    found = texts(gagast.translate(song, lyrics=words, script="traditional"))
    assert found[0] == "太陽多麼明亮" and [simplified(text) for text in found] == words


def test_drafts_of_any_length_are_made_to_fit(translator, song, write):
    drafts = write("d.txt", "骄阳多么耀眼 | 太阳照得真亮\n这小溪流向了远方\n整夜梦你\n我整天等着你\n")
    found = texts(translator.translate(song, Options("unconstrained"), drafts=drafts))
    assert found[0] in ("骄阳多么耀眼", "太阳照得真亮") and found[3] == "我整天等着你"
    assert [len(text) for text in found] == [6] * 4
    assert "溪" in found[1] and "梦" in found[2]


def test_a_draft_finds_lines_that_it_breaks_differently(translator, song, write):
    rows = [
        "chinese\tenglish",
        "骄阳多么耀眼溪水流向远方\tThe sun is shining bright, the river runs away!",
        "整夜\tI dream of",
        "把你梦见\tyou all night",
    ]
    result = translator.translate(song, Options("unconstrained"), drafts=write("d.tsv", "\n".join(rows)))
    assert "骄阳" in texts(result)[0] and "溪水" in texts(result)[1] and texts(result)[2] == "整夜把你梦见"
    assert "And wait for you all day" in result.worksheet.notes[0]


def test_a_worksheet_comes_back_whole(translator, song, tmp_path):
    result = translator.translate(song, Options(setting="flexible", alternatives=1, rhyme="off"))
    result.save_report(first := tmp_path / "a.json")
    jsonschema.validate(json.loads(first.read_text()), json.loads(SCHEMA.read_text()))
    gagast.translate(song, lyrics=first, setting="flexible").save_report(second := tmp_path / "b.json")
    assert second.read_text() == first.read_text()


def test_the_schema_is_up_to_date():
    assert json.loads(SCHEMA.read_text()) == worksheets.Worksheet.model_json_schema()


def test_a_worksheet_of_format_1_opens():
    result = gagast.translate(
        gagast.read_score(SONGS / "twinkle.musicxml", verses=["1"]), lyrics=STORED / "worksheet-1.json"
    )
    stored = json.loads((STORED / "worksheet-1.json").read_text())
    assert texts(result) == [line["mandarin"] for line in stored["lines"]]


def test_a_reading_can_be_overridden(score, tmp_path):
    path = score("C=All D=is G=done$")
    gagast.translate(path, lyrics=["事已了"]).save_report(sheet := tmp_path / "a.json")
    sheet.write_text(sheet.read_text().replace('"readings": {}', '"readings": {"了": "liao3"}'))
    result = gagast.translate(path, lyrics=sheet)
    result.save(tmp_path / "a.xml", pinyin=True)
    result.save(tmp_path / "a.ufdata")
    assert result.lines[0].pinyin == "shì yǐ liǎo" == " ".join(row_of(tmp_path / "a.xml", "2"))
    assert ("contrary", "已了") in [(f.kind, f.characters) for f in result.lines[0].occurrences[0].findings]
    assert '"lyric": "liao"' in (tmp_path / "a.ufdata").read_text()


def test_the_page_keeps_text_as_text(score, tmp_path):
    gagast.translate(score("C=Good D=moon$", title="<script>x</script>"), lyrics=["月亮"]).save_report(
        page := tmp_path / "a.html"
    )
    html = page.read_text()
    assert "<script" not in html and "http" not in html
    assert "<svg" in html and "the moon" in html


NOTES = st.lists(
    st.tuples(st.integers(55, 72), st.sampled_from(["love", "night", "sing", "the", None, "rest"])),
    min_size=1,
    max_size=12,
)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(NOTES)
def test_any_score_keeps_its_music_and_translates_alike_in_any_key(translator, write, notes):
    def translated(shift):
        tokens = (
            "r" if word == "rest" else name_of(pitch + shift) + f"={word}" * bool(word)
            for pitch, word in [(60, "sing"), *notes]
        )
        path = write("any.xml", musicxml(" ".join(tokens)))
        translator.translate(path, Options(beam=2)).save(output := path.with_name("out.xml"), overwrite=True)
        assert music_of(output) == music_of(path)
        return row_of(output)

    characters = translated(0)
    assert [len(each) for each in characters if is_han(each)] == [1] * (
        1 + sum(word not in (None, "rest") for _, word in notes)
    )
    assert translated(5) == characters
