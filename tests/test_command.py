import os
import subprocess
import sys

import pytest
from scoring import SONGS, musicxml, row_of, sung

from gagast import GagastError
from gagast.files import replacing

SONG = musicxml(sung("Good night, my love"))


def test_translate_prints_and_writes_beside_the_score(command, write):
    path = write("夜 song.musicxml", SONG)
    status, out, _ = command("translate", "--score", path)
    characters = "".join(row_of(path.with_name("夜 song.zh.musicxml")))
    assert status == 0 and len(characters) == 4
    assert "Good night, my love" in out and characters in out


def test_nothing_is_overwritten_without_force(command, write):
    path, old, words = write("a.xml", SONG), write("a.zh.musicxml", "mine"), write("w.txt", "晚安爱人")
    status, _, err = command("translate", "--score", path, "--lyrics", words)
    assert (status, old.read_text()) == (1, "mine") and "--force" in err
    assert command("translate", "--score", path, "--lyrics", words, "--force")[0] == 0
    assert row_of(old) == list("晚安爱人")
    assert command("translate", "--score", path, "-o", path, "--force")[0] == 1
    assert path.read_text() == SONG


def test_one_bad_file_does_not_stop_a_folder(command, write, tmp_path):
    for name, content in {"a.xml": "broken", "b.xml": SONG, "b.musicxml": SONG, "notes.txt": ""}.items():
        write(f"in/{name}", content)
    status, _, err = command("translate", "--score", tmp_path / "in", "-o", tmp_path / "out")
    assert status == 1 and "2 of 3" in err and "would both be written" in err
    assert os.listdir(tmp_path / "out") == ["b.musicxml"]


@pytest.mark.parametrize(
    ("music", "extra", "cause"),
    [
        ("C D E", [], "no lyrics"),
        ("C=Schlafe D=mein E=Kindchen", [], "not English"),
        ("C=晚 D=安", [], "already in Chinese"),
        ("C=night", ["-o", "no/such/folder.xml"], "no folder"),
        ("C=night", ["-o", "a.docx"], "must end in"),
        ("C=night", ["--beam", "0"], "from 1 to"),
        ("C=night", ["--tone-weight", "nan"], "from 0 to"),
        ("C=night", ["--rhyme", "purple"], "rhyme must be"),
        ("C=night", ["--device", "abacus"], "no device"),
        ("C=night", ["--model", "."], "not a model folder"),
        ("C=night", ["--glossary", "missing.csv"], "Cannot read"),
        ("C=night", ["--endpoint", "http://localhost:1/v1"], "--model"),
        ("C=night", ["--jianpu"], "for a sheet"),
    ],
)
def test_bad_input_gets_one_sentence_and_no_file(command, score, tmp_path, monkeypatch, music, extra, cause):
    monkeypatch.chdir(tmp_path)
    status, _, err = command("translate", "--score", path := score(music), *extra)
    assert status == 1 and cause in err and err.count("\n") == 1
    assert list(tmp_path.iterdir()) == [path]


def test_a_failed_write_leaves_the_old_file(write):
    path = write("a.txt", "old")
    with pytest.raises(GagastError, match="No space"), replacing(path) as scratch:
        scratch.write_text("half")
        raise OSError(28, "No space left on device")
    assert [each.read_text() for each in path.parent.iterdir()] == ["old"]


def test_inspect_and_check_load_no_model_and_survive_an_ascii_terminal(score):
    program = (
        "import sys; from gagast.cli.main import main;"
        "sys.exit(main(['inspect', '--score', sys.argv[1]]) or main(['check', '--score', sys.argv[2]])"
        " or 'torch' in sys.modules)"
    )
    arguments = [sys.executable, "-c", program, SONGS / "amazing-grace.musicxml", score("C=晚 D=安")]
    done = subprocess.run(arguments, capture_output=True, text=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0
    assert "A-maz-ing grace! How sweet the sound   (bar 0: 8 syllables, 9 notes)" in done.stdout
    assert "D4 G4 B4~G4 B4" in done.stdout
