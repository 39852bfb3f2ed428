import json

import numpy as np
import openpyxl
import pytest
from scoring import musicxml, sung

import gagast
from gagast.evaluation.statistics import agreement, interval, paired_p

HEADER = "song\tpart\tverse\tfirst_note\tsyllables\tenglish\treference\n"


@pytest.fixture
def benchmark(write):
    write(
        "b/lines.tsv", HEADER + "a.xml\tP1\t1\t0\t3\tSee the light\t看见光\na.xml\tP1\t1\t4\t3\tIn the night\t在夜里\n"
    )
    return write("b/songs/a.xml", musicxml("C=See D=the G=light$ r | C=In r E=the C F=night$")).parent.parent


@pytest.fixture
def systems(benchmark, tmp_path):
    for name, lyrics in (("one", ["看见光", "月亮上"]), ("two", ["天上光", "在夜里"])):
        (tmp_path / name).mkdir()
        gagast.translate(benchmark / "songs/a.xml", lyrics=lyrics).save(tmp_path / name / "a.musicxml")
    return tmp_path / "one", tmp_path / "two"


def test_figures_worked_out_by_hand(command, benchmark, systems, write, tmp_path):
    text = write("other.txt", "看见亮光\n夜里\n")
    files = [tmp_path / name for name in ("f.json", "f.tsv", "f.png")]
    status, out, _ = command(
        "evaluate",
        systems[0],
        text,
        "--benchmark",
        benchmark,
        "--json",
        files[0],
        "--tsv",
        files[1],
        "--plot",
        files[2],
    )
    figures = json.loads(files[0].read_text())
    first, second = (
        {name: each["value"] for name, each in system.items() if isinstance(each, dict)}
        for system in figures["systems"]
    )
    # 看见 steps up against a fall, 见光 leaps as it should, 亮上 leaps up against a fall, and a rest splits 月亮.
    assert (first["tone_fit"], first["contrary"]) == pytest.approx((1 / 3, 2 / 3), abs=1e-3)
    assert first["soft_tone_fit"] == pytest.approx((0.5 + 1 + 0.25) / 3, abs=1e-3)
    assert (first["melisma_fit"], first["split_words"], first["rhyme_kept"]) == (1, 1, 1)
    assert (second["longer"], second["shorter"], second["tone_fit"]) == (0.5, 0.5, None)
    assert status == 0 and "Paired p" in out and "tok:zh" in figures["systems"][0]["bleu"]["signature"]
    assert len(files[1].read_text().splitlines()) == 5 and files[2].stat().st_size > 1000


def test_folders_need_no_benchmark_and_presets_do(command, benchmark, systems):
    assert "0.333" in command("evaluate", *systems)[1]
    assert "--benchmark" in command("evaluate", "paper")[2]
    status, out, _ = command("evaluate", "paper,setting=note,beam=2", "--benchmark", benchmark)
    assert status == 0 and "| 1.000 ±0.000 | 0 | 0 |" in out
    assert "not a folder" in command("evaluate", "papre", "--benchmark", benchmark)[2]


def test_statistics():
    def share(sums):
        return sums[0] / sums[1]

    half, all_hit = np.array([[i % 2, 1] for i in range(100)]), np.ones((100, 2))
    assert interval(half, share) == pytest.approx((0.4, 0.6), abs=0.015)
    assert paired_p(half, half, share) == 1 and paired_p(half, all_hit, share) < 0.01
    assert agreement([[1, 1], [5, 5], [3]]) == 1
    assert agreement([[1, 2], [3, 4]]) == pytest.approx(0.7)


def test_a_benchmark_is_built_through_typos_and_other_line_breaks(command, write, tmp_path):
    lines = (
        "The sun is shin-ing bright",
        "The riv-er runs a-way",
        "Sing it a-gain and a-gain",
        "No one knows this line",
    )
    scores = write("scores/a.xml", musicxml(sung(*lines, lines[2]))).parent
    pairs = [
        "other,The sun is shining bright,别的歌",
        'mine,"The sun is shinning bright, the river",阳光照着河',
        "mine,runs away,流走了",
        "mine,Sing it again and again!,一遍又一遍",
        "mine,Nobody knows the line,无人知道",
    ]
    translations = write("pairs.csv", "\n".join(["Song,English,Chinese", *pairs]))
    assert (
        command("benchmark", "build", "--scores", scores, "--translations", translations, "-o", tmp_path / "b")[0] == 0
    )
    rows = [row.split("\t") for row in (tmp_path / "b/lines.tsv").read_text().splitlines()[1:]]
    assert [(row[3], row[4], row[6]) for row in rows] == [
        ("0", "9", "阳光照着河"),
        ("9", "3", "流走了"),
        ("12", "7", "一遍又一遍"),
        ("24", "7", "一遍又一遍"),
    ]
    assert "No one knows" in (tmp_path / "b/near_misses.tsv").read_text()
    assert command("evaluate", tmp_path / "b/songs", "--benchmark", tmp_path / "b")[2].endswith("that are judged.\n")


@pytest.fixture
def study(command, benchmark, systems, tmp_path):
    assert (
        command(
            "human-eval", "export", *systems, "--scores", benchmark / "songs", "-o", tmp_path / "study", "--raters", 3
        )[0]
        == 0
    )
    return tmp_path / "study"


def test_a_study_is_blind_and_shuffled(study, systems):
    key = json.loads((study / "key.json").read_text())
    files = sorted(path.name for path in (study / "raters/rater1").iterdir())
    assert files[:3] == ["01.pdf", "01.ustx", "01.wav"] and len(files) == 4 * 3 + 2
    assert key["raters"]["rater1"] != key["raters"]["rater2"]
    assert not any(str(systems[0]).encode() in path.read_bytes() for path in study.glob("raters/*/*"))


def test_ratings_are_read_as_spreadsheets_save_them(command, study, systems):
    key = json.loads((study / "key.json").read_text())
    rows = {
        rater: [[number, *[5 if item["system"] == str(systems[0]) else 2] * 4] for number, item in enumerate(items, 1)]
        for rater, items in key["raters"].items()
    }
    header = ["Item", "sense", "style", "listenability", "intelligibility"]
    rows["rater2"][0][1], rows["rater2"][1][2] = 7, ""
    for rater, separator in (("rater1", ","), ("rater2", ";")):
        text = "\r\n".join(separator.join(map(str, row)) for row in [["My form"], header, *rows[rater]])
        (study / "raters" / rater / "ratings.csv").write_bytes(text.encode("utf-8-sig"))
    book = openpyxl.Workbook()
    for row in [header, *rows["rater3"]]:
        book.active.append(row)
    book.save(study / "raters/rater3/ratings.xlsx")
    status, out, err = command("human-eval", "report", study)
    assert status == 1
    assert err.splitlines() == [
        "gagast: rater2, item 1: sense is '7', not from 1 to 5.",
        "gagast: rater2, item 2: style is missing.",
    ]
    assert f"| all songs | {systems[0]} | 5.00 (5.00–5.00) |" in out and "| Krippendorff's alpha | 1.0 |" in out


def test_a_study_is_never_overwritten(command, study, systems):
    assert "already holds a study" in command("human-eval", "export", *systems, "-o", study)[2]
