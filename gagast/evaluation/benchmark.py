"""A benchmark on disk: scores under `songs/`, and `lines.tsv`, which names the lines that are judged."""

import itertools
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gagast.errors import GagastError
from gagast.files import StrPath, read_lines
from gagast.scores.score import Score, read_score
from gagast.song import Line, Song, Syllable
from gagast.tables import named_rows

COLUMNS = ("song", "part", "verse", "first_note", "syllables", "english", "reference")


@dataclass(frozen=True)
class Case:
    """One judged line."""

    song: str
    """Its file's name."""
    part: str
    verse: str
    line: Line
    reference: str = ""

    def sung_in(self, song: Song) -> tuple[Syllable, ...]:
        """What another version of the score sings on this line's notes."""
        notes = {note.index for note in self.line.notes}
        return tuple(each for each in row_syllables(song, self.part, self.verse) if each.notes[0].index in notes)


def row_syllables(song: Song, part: str, row: str) -> list[Syllable]:
    syllables = (s for verse in song.verses if verse.part == part for s in verse.syllables if s.row == row)
    return sorted(syllables, key=lambda syllable: syllable.notes[0].index)


def cases_of(score: Score, language: str) -> list[Case]:
    """Every line of a score, for judging with no benchmark."""
    name = Path(score.name).name
    return [Case(name, verse.part, line.syllables[0].row, line) for verse, line in score.song.lines(language)]


@dataclass(frozen=True)
class Benchmark:
    folder: Path
    cases: list[Case]

    def by_song(self) -> list[tuple[str, list[Case]]]:
        return [(song, list(cases)) for song, cases in itertools.groupby(self.cases, lambda case: case.song)]

    def score_path(self, song: str) -> Path:
        return self.folder / "songs" / song


def read_benchmark(folder: StrPath, column: str = "reference") -> Benchmark:
    """`column` names the one that holds the references."""
    path, benchmark = Path(folder, "lines.tsv"), Benchmark(Path(folder), [])
    rows = named_rows(read_lines(path), {name: (name,) for name in (*COLUMNS[:5], column)})
    if not rows:
        raise GagastError(f"{path} needs rows under the columns {', '.join((*COLUMNS[:5], column))}.")
    song_of = cache(lambda name: read_score(benchmark.score_path(Path(name).name)).song)
    for number, row in rows:
        if not (row["first_note"].isdecimal() and row["syllables"].isdecimal()):
            raise GagastError(f"Line {number} of {path} needs whole numbers for first_note and syllables.")
        syllables = row_syllables(song_of(row["song"]), row["part"], row["verse"])
        sung = [each for each in syllables if each.notes[0].index >= int(row["first_note"])][: int(row["syllables"])]
        if not sung or len(sung) != int(row["syllables"]):
            raise GagastError(f"Line {number} of {path} names syllables that {row['song']} does not have.")
        benchmark.cases.append(Case(row["song"], row["part"], row["verse"], Line(tuple(sung)), row[column]))
    return benchmark
