"""A tune in numbered notation (简谱), as signs in bars. `jianpu` draws them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

from gagast.scores import document
from gagast.scores.exporters.sheets import row_order
from gagast.scores.lyrics import read_lyric
from gagast.scores.repeats import Bar, read_bars
from gagast.scores.timeline import Event, Timeline, number, pitch_of
from gagast.song import Verse

_LETTERS, _SHARPS = "CDEFGAB", "FCGDAEB"
_JUMPS = {
    "segno": "\ue047",
    "coda": "\ue048",
    "tocoda": "to \ue048",
    "fine": "Fine",
    "dacapo": "D.C.",
    "dalsegno": "D.S.",
}


@dataclass
class Sign:
    """A figure, or a dash that holds the one before for a beat."""

    figure: str
    beat: int
    """Which beat of the bar it starts in. Underlines join within a beat."""
    accidental: str = ""
    octave: int = 0
    underlines: int = 0
    dots: int = 0
    above: str = ""
    small: bool = False
    tied: bool = False
    """An arc joins it to the figure before."""
    slurs: frozenset[str] = frozenset()
    words: dict[tuple[int, str, int], str] = field(default_factory=dict)


@dataclass
class NumberedBar:
    signs: list[Sign]
    bar: Bar
    heading: str
    """A new key or time."""

    @property
    def jumps(self) -> str:
        return " ".join(text for jump, text in _JUMPS.items() if jump in self.bar.jumps)


def _key_accidental(letter: str, sharps: int) -> int:
    place = _SHARPS.index(letter)
    return (place < sharps) - (6 - place < -sharps)


def _tonic(sharps: int) -> str:
    """Minor keys are written from their relative major, as is the custom."""
    return _SHARPS[(sharps + 1) % 7]


def _key_name(sharps: int) -> str:
    letter = _tonic(sharps)
    return f"1={('', '♯', '♭')[_key_accidental(letter, sharps)]}{letter}"


def _degree(event: Event, sharps: int) -> tuple[int, int] | None:
    """Steps above the tonic nearest middle C, and semitones off the key."""
    top = max(event.chord, key=lambda element: pitch_of(element) or 0).find("pitch")
    if top is None:
        return None
    letter, tonic = (top.findtext("step") or "").strip().upper(), _LETTERS.index(_tonic(sharps))
    steps = 7 * (int(number(top.findtext("octave"), 4)) - 4 + (tonic > 4)) + _LETTERS.index(letter) - tonic
    return steps, round(number(top.findtext("alter"))) - _key_accidental(letter, sharps)


def _lengths(duration: float, rest: bool) -> Iterator[tuple[bool, int, int]]:
    """A length as signs: whether each is a dash, its underlines and its dots."""
    whole = int(duration + 1e-3) if duration > 1.99 else 0
    yield from ((bool(beat) and not rest, 0, 0) for beat in range(whole))
    left = duration - whole
    while left > 0.02:
        underlines = max(0, -math.floor(math.log2(left) + 1e-2))
        dots = next(dots for dots in (2, 1, 0) if (2 - 0.5**dots) * 0.5**underlines <= left * 1.01)
        yield False, underlines, dots
        left -= (2 - 0.5**dots) * 0.5**underlines


def _words(event: Event) -> dict[tuple[int, str, int], str]:
    lyrics = {row_order(row, element): read_lyric(element) for row, element in event.lyrics.items()}
    texts = {row: f"{x.label} {x.opening}{x.text}{x.closing}{'-' * x.goes_on}".strip() for row, x in lyrics.items()}
    return {row: text for row, text in texts.items() if text}


def _signs(event: Event, start: float, beat: float, sharps: int, shift: int, altered: dict[int, int]) -> list[Sign]:
    element, degree = event.element, _degree(event, sharps)
    actual, normal = (
        number(element.findtext(f"time-modification/{kind}-notes"), 1) or 1 for kind in ("actual", "normal")
    )
    lengths = list(_lengths(min(event.note.duration * actual / normal, 32), event.rest)) or [(False, 2, 0)]
    figure = "0" if event.rest else "X" if degree is None else str(degree[0] % 7 + 1)
    octave, first = degree[0] // 7 + shift if degree else 0, int((event.note.onset - start) / beat + 1e-3)
    signs = [
        Sign(
            "–" if dash else figure, first + i, "", octave * (not dash), underlines, dots, tied=not (dash or event.rest)
        )
        for i, (dash, underlines, dots) in enumerate(lengths)
    ]
    head = signs[0]
    head.tied, head.small, head.words = event.tied, event.grace, _words(event)
    head.slurs = frozenset(slur.get("type", "") for slur in element.iterfind("notations/slur"))
    if degree and altered.get(degree[0], 0) != degree[1]:
        altered[degree[0]] = degree[1]
        head.accidental = "♯" if degree[1] > 0 else "♭" if degree[1] < 0 else "♮"
    head.above = "\ue4c0" if event.note.fermata else f"{actual:.0f}" * (actual != normal)
    return signs


def numbered_bars(measures: list[tuple[str, document.Element]], verses: list[Verse]) -> list[NumberedBar]:
    """The voice that sings these verses. Where they move to another voice, the tune moves with them."""
    timeline = Timeline(verses[0].part, measures)
    sung = {syllable.notes[0].index for verse in verses for syllable in verse.syllables}
    by_bar: list[list[Event]] = [[] for _ in measures]
    for event in timeline.events:
        by_bar[event.measure].append(event)
    # Men's voices are written an octave up, as in staff notation.
    pitches = sorted(event.note.pitch or 60 for event in timeline.events if event.note.index in sung)
    shift = int(pitches[len(pitches) // 2] < 60)
    bars, voice, last = [], verses[0].voice, ("", "")
    for place, (events, bar) in enumerate(zip(by_bar, read_bars(measures), strict=True)):
        voices = [event.voice for event in events if event.note.index in sung] or [event.voice for event in events]
        voice = voice if voice in voices or not voices else voices[0]
        (beats, unit), sharps, start = timeline.meters[place], timeline.keys[place], timeline.starts[place]
        altered: dict[int, int] = {}
        beat = 1.5 if unit == 8 and beats % 3 == 0 else 1.0
        signs = [s for e in events if e.voice == voice for s in _signs(e, start, beat, sharps, shift, altered)]
        now = (_key_name(sharps), f"{beats}/{unit}")
        heading = "   ".join(new for new, old in zip(now, last, strict=True) if new != old)
        bars.append(NumberedBar(signs or [Sign("0", 0)], bar, heading))
        last = now
    return bars
