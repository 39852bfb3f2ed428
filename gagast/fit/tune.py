"""A line's notes as the rules see them: one slot for each character."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mean, median_low
from typing import Literal

from gagast.song import Line, Note

Contour = Literal["level", "rise", "fall", "dip", "peak"]
Groups = tuple[int, ...]
"""How many notes each character of a line is sung on."""


@dataclass(frozen=True, slots=True)
class Slot:
    pitches: tuple[int, ...]
    bar: str = ""
    move: int | None = None
    """From the slot before: 0 is level, ±1 a step of one or two semitones, ±2 a leap. None after a rest."""
    rest: float = 0.0
    """The silence after it, inside the line."""
    pause: bool = False
    """The singer is likely to breathe after it, though no rest is written."""
    long: bool = False
    strong: bool = False
    high: bool = False

    @property
    def contour(self) -> Contour:
        if not self.pitches or max(self.pitches) - min(self.pitches) <= 1:
            return "level"
        low, high = sorted((self.pitches[0], self.pitches[-1]))
        below, above = low - min(self.pitches), max(self.pitches) - high
        if below or above:
            return "dip" if below >= above else "peak"
        return "rise" if self.pitches[-1] > self.pitches[0] else "fall"


Tune = tuple[Slot, ...]


def move_between(first: int, second: int) -> int:
    size = min(2, (abs(second - first) + 1) // 2)
    return size if second > first else -size


def syllable_groups(line: Line) -> Groups:
    return tuple(len(syllable.notes) for syllable in line.syllables)


def grouped(line: Line, groups: Sequence[int]) -> list[tuple[Note, ...]]:
    notes = iter(line.notes)
    return [tuple(itertools.islice(notes, size)) for size in groups]


def tune_of(line: Line, groups: Sequence[int]) -> Tune:
    sung = grouped(line, groups)
    after = {id(syllable.notes[-1]): syllable for syllable in line.syllables[:-1]}
    durations = [sum(note.duration for note in notes) for notes in sung]
    usual = median_low(durations)
    middle = mean([note.pitch for note in line.notes if note.pitch is not None] or [0])
    slots: list[Slot] = []
    for notes, duration in zip(sung, durations, strict=True):
        pitches = tuple(note.pitch for note in notes if note.pitch is not None)
        linked = slots and pitches and slots[-1].pitches and not slots[-1].rest
        syllable = after.get(id(notes[-1]))
        long = duration >= 2 * usual > 0 or notes[-1].fermata
        slots.append(
            Slot(
                pitches,
                notes[0].bar,
                move=move_between(slots[-1].pitches[-1], pitches[0]) if linked else None,
                rest=syllable.rest if syllable else 0.0,
                pause=bool(syllable and syllable.closing.strip("'’") and duration > usual),
                long=long,
                strong=notes[0].beat == 0,
                high=bool(pitches) and max(pitches) >= middle + 2,
            )
        )
    return tuple(slots)
