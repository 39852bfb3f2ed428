"""Drawing numbered notation, one picture for each line of bars."""

import itertools
import re
from collections.abc import Iterator
from html import escape

from gagast.errors import GagastError
from gagast.scores import document
from gagast.scores.exporters.numbered import NumberedBar, Sign, numbered_bars
from gagast.scores.exporters.performance import singers_of
from gagast.scores.exporters.sheets import FONTS
from gagast.scores.score import Score

_WIDTH, _MARGIN, _BAR_GAP = 900, 8, 18
_BASELINE, _FIGURE, _LYRIC, _SMALL_LYRIC = 62, 22, 19, 14


def _text(x: float, y: float, text: str, size: float, anchor: str = "middle", fonts: str = FONTS) -> str:
    style = f'font-size="{size}" text-anchor="{anchor}" font-family="{fonts}"'
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(text)}</text>'


def _stroke(path: str, width: float = 1.2) -> str:
    return f'<path d="{path}" fill="none" stroke="black" stroke-width="{width}"/>'


def _dot(x: float, y: float) -> str:
    return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="1.9"/>'


def _size(row: tuple[int, str, int]) -> int:
    return _SMALL_LYRIC if row[2] else _LYRIC


def _span(text: str, size: float) -> float:
    return size * sum(1.0 if ord(character) > 0x2E80 else 0.55 for character in text)


def _lyric_reach(text: str, size: float) -> tuple[float, float]:
    """How far a lyric reaches to the left and right of its figure. Labels and punctuation hang outside."""
    parts = re.fullmatch(r"([\W\d]*)(.*?)(\W*)", text, re.S)
    assert parts is not None
    label, sung, closing = (_span(part, size) for part in parts.groups())
    return label + sung / 2, sung / 2 + closing * 0.7


def _reach(sign: Sign) -> tuple[float, float]:
    reaches = [(10.0 + 8 * bool(sign.accidental), 10.0 + 8 * sign.dots + 6 * (not sign.underlines))]
    reaches += [
        (left + 2, right + 2) for left, right in (_lyric_reach(text, _size(row)) for row, text in sign.words.items())
    ]
    return max(left for left, _ in reaches), max(right for _, right in reaches)


def _bar_width(bar: NumberedBar) -> float:
    return (
        max(sum(map(sum, map(_reach, bar.signs))), _span(bar.heading, 15))
        + _BAR_GAP
        + 12 * (bar.bar.opens + bool(bar.bar.times))
    )


def _lines(bars: list[NumberedBar]) -> Iterator[list[NumberedBar]]:
    """Lines about equally full, so that the last is not left with a bar or two."""
    room, left = _WIDTH - 2 * _MARGIN, sum(map(_bar_width, bars))
    line, used = list[NumberedBar](), 0.0
    for bar in bars:
        width = _bar_width(bar)
        if line and (used + width > room or used + width / 2 > left / -(-left // (0.92 * room))):
            yield line
            line, used, left = [], 0.0, left - used
        line.append(bar)
        used += width
    yield line


def _sign(sign: Sign, x: float) -> Iterator[str]:
    yield _text(x, _BASELINE - 8 * sign.small, sign.figure, _FIGURE * (0.6 if sign.small else 1), fonts="Gagast Sans")
    if sign.accidental:
        yield _text(x - 11, _BASELINE - 8, sign.accidental, 15, fonts="Gagast Sans")
    for i in range(abs(sign.octave)):
        yield _dot(x, _BASELINE - 22 - 5 * i if sign.octave > 0 else _BASELINE + 6 + 4 * sign.underlines + 5 * i)
    yield from (_dot(x + 12 + 6 * i, _BASELINE - 7) for i in range(sign.dots))
    if sign.above:
        yield _text(x, _BASELINE - 32, sign.above, 12 if sign.above.isdigit() else 22)


def _underlines(placed: list[tuple[Sign, float]]) -> Iterator[str]:
    placed = [(sign, x) for sign, x in placed if not sign.small]
    for level in range(max((sign.underlines for sign, _ in placed), default=0)):
        runs = itertools.groupby(placed, lambda pair, level=level: (pair[0].beat, pair[0].underlines > level))  # type: ignore[misc]
        for xs in ([x for _, x in run] for (_, underlined), run in runs if underlined):
            yield _stroke(f"M{xs[0] - 7:.1f} {_BASELINE + 4 + 4 * level}H{xs[-1] + 7:.1f}")


def _arcs(placed: list[tuple[Sign, float]], tie_follows: bool) -> Iterator[str]:
    """An arc that crosses the end of a line runs to the edge."""
    figures = [(sign, x) for sign, x in placed if sign.figure != "–"]
    spans, opened = [(figures[-1][1], _WIDTH - 2.0)] * tie_follows, None
    for before, (sign, x) in zip([2.0, *(x for _, x in figures)], figures, strict=False):
        spans += [(before, x)] * sign.tied + [(opened or 2.0, x)] * ("stop" in sign.slurs)
        opened = x if "start" in sign.slurs else None if "stop" in sign.slurs else opened
    for start, end in spans + [(opened or 0.0, _WIDTH - 2.0)] * bool(opened):
        top, rise = _BASELINE - 27, min(18, 6 + (end - start) / 6)
        yield _stroke(
            f"M{start + 2:.1f} {top}Q{(start + end) / 2:.1f} {top - rise:.1f} {end - 2:.1f} {top}",
            1,
        )


def _barlines(bar: NumberedBar, left: float, right: float, new_ending: bool) -> Iterator[str]:
    def line(x: float, width: float) -> str:
        return _stroke(f"M{x:.1f} {_BASELINE - 22}V{_BASELINE + 8}", width)

    yield line(right, 3 if bar.bar.closes_section else 1)
    if bar.bar.closes_section:
        yield line(right - 5, 1)
    if bar.bar.opens:
        yield line(left, 3) + line(left + 5, 1)
    for x in [left + 10] * bar.bar.opens + [right - 10] * bool(bar.bar.times):
        yield _dot(x, _BASELINE - 12) + _dot(x, _BASELINE - 2)
    if bar.bar.endings:
        yield _stroke(f"M{left + 2:.1f} {28 if new_ending else 17}V17H{right:.1f}", 1)
        yield _text(left + 6, 29, ", ".join(map(str, sorted(bar.bar.endings))) * new_ending, 12, "start")
    yield _text(left, 14, bar.heading, 15, "start", "Gagast Sans") + _text(right, 30, bar.jumps, 15, "end")


def _picture(height: float, shapes: list[str]) -> str:
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {height}">{"".join(shapes)}</svg>'


def _system(bars: list[NumberedBar], tie_follows: bool) -> str:
    stretch = min(2.0, (_WIDTH - 2 * _MARGIN) / sum(map(_bar_width, bars)))
    rows = sorted({row for bar in bars for sign in bar.signs for row in sign.words})
    depths = dict(zip(rows, itertools.accumulate(1.3 * _size(row) for row in rows), strict=True))
    shapes, everything, left, endings = list[str](), list[tuple[Sign, float]](), float(_MARGIN), frozenset[int]()
    for bar in bars:
        placed, x = [], left + stretch * (_BAR_GAP / 2 + 12 * bar.bar.opens)
        for sign in bar.signs:
            before, after = _reach(sign)
            placed.append((sign, x := x + stretch * before))
            shapes += _sign(sign, x)
            for row, text in sign.words.items():
                shapes.append(
                    _text(
                        x - _lyric_reach(text, _size(row))[0], _BASELINE + 14 + depths[row], text, _size(row), "start"
                    )
                )
            x += stretch * after
        right = left + stretch * _bar_width(bar)
        shapes += [*_underlines(placed), *_barlines(bar, left, right, bar.bar.endings != endings)]
        everything, left, endings = everything + placed, right, bar.bar.endings
    return _picture(_BASELINE + 22 + max(depths.values(), default=0), [*shapes, *_arcs(everything, tie_follows)])


def systems(score: Score) -> list[str]:
    singers, parts, pictures = singers_of(score.song), document.part_measures(score.tree), []
    if not singers:
        raise GagastError(f"{score.name} has no lyrics, so there is no telling which part is the tune.")
    for verses in singers:
        if len(singers) > 1:
            pictures.append(_picture(36, [_text(_MARGIN, 30, verses[0].part_name or verses[0].part, 20, "start")]))
        lines = list(_lines(numbered_bars(parts[verses[0].part], verses)))
        pictures += [
            _system(line, bool(after) and after[0].signs[0].tied)
            for line, after in zip(lines, [*lines[1:], []], strict=True)
        ]
    return pictures
