"""Lyric sheets: plain text by verse, and LRC timed as the first voice sings."""

from collections.abc import Sequence

from gagast.mandarin.characters import han_only
from gagast.scores.exporters.performance import Performance, Tone
from gagast.song import Syllable, spelled


def _written(syllables: Sequence[Syllable]) -> str:
    text = spelled(syllables)
    return text.replace(" ", "") if han_only(text) else text


def write_text(performance: Performance) -> bytes:
    """Parts that sing the same words are printed once."""
    song, language = performance.song, performance.song.language
    verses = (
        "\n".join(_written(line.syllables) for line in verse.lines if line.language == language)
        for verse in song.verses
    )
    return ("\n\n".join([f"# {song.title}", *dict.fromkeys(filter(None, verses))]) + "\n").encode()


def write_lrc(performance: Performance) -> bytes:
    lines: list[list[Tone]] = [[]]
    for tone in (tone for tone in performance.voices[0].tones if tone.syllable):
        lines[-1].append(tone)
        lines += [[]] * tone.ends_line
    plain = str.maketrans("[]", "()")
    rows = [f"[ti:{performance.song.title.translate(plain)}]"]
    for line in filter(None, lines):
        minutes, hundredths = divmod(round(100 * performance.seconds(line[0].start)), 6000)
        words = _written([tone.syllable for tone in line if tone.syllable]).translate(plain)
        rows.append(f"[{minutes:02}:{hundredths / 100:05.2f}]{words}")
    return ("\n".join(rows) + "\n").encode()


WRITERS = {".txt": write_text, ".lrc": write_lrc}
