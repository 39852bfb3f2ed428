"""Other ways to share a line's notes among its characters, as human translators do. The tune never changes."""

import itertools
from collections.abc import Sequence

from gagast.fit.tune import Groups, grouped
from gagast.song import Line

Layout = tuple[Groups, ...]
"""The groups of each place where a line is sung."""
_KEPT = 6


def _splits(line: Line, groups: Groups) -> dict[int, tuple[float, Groups]]:
    """A melisma takes two characters. It is cut as evenly as it can be, and long ones are the easiest."""
    found = {}
    for i, notes in enumerate(grouped(line, groups)):
        times = list(itertools.accumulate(note.duration for note in notes))
        if len(notes) > 1:
            shorter, cut = max((min(time, times[-1] - time), cut) for cut, time in enumerate(times[:-1], 1))
            found[i] = (-shorter, (*groups[:i], cut, len(notes) - cut, *groups[i + 1 :]))
    return found


def _merges(line: Line, groups: Groups) -> dict[int, tuple[float, Groups]]:
    """Two notes share a character. Short notes within a bar are the easiest, and a rest rules it out."""
    found = {}
    stops = {id(syllable.notes[-1]) for syllable in line.syllables if syllable.rest}
    for i, (first, second) in enumerate(itertools.pairwise(grouped(line, groups))):
        if id(first[-1]) not in stops:
            awkward = sum(note.duration for note in first + second) + 4 * (first[-1].bar != second[0].bar)
            awkward += first[-1].pitch == second[0].pitch
            found[i] = (awkward, (*groups[:i], groups[i] + groups[i + 1], *groups[i + 2 :]))
    return found


def layouts(lines: Sequence[Line], start: Layout, length: int) -> list[Layout]:
    """The few most natural layouts with `length` characters that every one of these lines allows."""
    found = {start: 0.0}
    for _ in range(abs(length - len(start[0]))):
        edit = _splits if length > len(start[0]) else _merges
        edited: dict[Layout, float] = {}
        for layout, so_far in found.items():
            choices = [edit(line, groups) for line, groups in zip(lines, layout, strict=True)]
            for i in sorted(set(choices[0]).intersection(*choices)):
                edited[tuple(each[i][1] for each in choices)] = so_far + choices[0][i][0]
        found = dict(sorted(edited.items(), key=lambda item: item[1])[:_KEPT])
    return list(found)
