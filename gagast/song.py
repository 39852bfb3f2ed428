"""A song as gagast understands it, whatever file it came from. Times are in quarter notes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Note:
    """One sung note. Tied notes are one note, and a chord is its top note."""

    index: int
    """Its place among the notes and rests of its part, from 0."""
    bar: str
    onset: float
    duration: float
    pitch: int | None
    """A MIDI number, or None if it is spoken."""
    beat: float = 0.0
    """Its distance from the downbeat, as a share of the bar."""
    fermata: bool = False


@dataclass(frozen=True, slots=True)
class Syllable:
    text: str
    notes: tuple[Note, ...]
    """More than one is a melisma."""
    row: str = "1"
    """The lyric row that it is printed in."""
    joined: bool = False
    """Its word goes on in the next syllable."""
    opening: str = ""
    closing: str = ""
    """The punctuation before and after it."""
    label: str = ""
    """A verse number printed with it."""
    rest: float = 0.0
    """The silence after it."""
    ends_line: bool = False
    """The score says that a line ends here."""

    @property
    def pitches(self) -> tuple[int, ...]:
        return tuple(note.pitch for note in self.notes if note.pitch is not None)

    @property
    def duration(self) -> float:
        return sum(note.duration for note in self.notes)


def spelled(syllables: Sequence[Syllable], hyphen: str = "") -> str:
    return "".join(s.opening + s.text + s.closing + (hyphen if s.joined else " ") for s in syllables).strip()


def letters(text: str) -> str:
    """What two printings of the same words have in common."""
    return re.sub(r"[\W_]", "", text.lower())


def words_of(syllables: Sequence[Syllable]) -> list[str]:
    """Without punctuation. Two words on one note are two words."""
    return "".join(syllable.text + " " * (not syllable.joined) for syllable in syllables).split()


@dataclass(frozen=True, slots=True)
class Line:
    syllables: tuple[Syllable, ...]
    language: str = "en"
    """en, zh, or other."""

    @property
    def text(self) -> str:
        return spelled(self.syllables)

    @property
    def notes(self) -> tuple[Note, ...]:
        return tuple(note for syllable in self.syllables for note in syllable.notes)


@dataclass(frozen=True, slots=True)
class Verse:
    """The words that one voice of one part sings from one lyric row."""

    part: str
    part_name: str
    voice: str
    row: str
    lines: tuple[Line, ...]

    @property
    def syllables(self) -> tuple[Syllable, ...]:
        return tuple(syllable for line in self.lines for syllable in line.syllables)


@dataclass(frozen=True, slots=True)
class Song:
    title: str
    verses: tuple[Verse, ...]

    @property
    def language(self) -> str:
        """The one to sing it in: Mandarin if it has any, else English if it has any."""
        return next((language for language in ("zh", "en") if any(self.lines(language))), "other")

    def lines(self, language: str) -> Iterator[tuple[Verse, Line]]:
        return ((verse, line) for verse in self.verses for line in verse.lines if line.language == language)
