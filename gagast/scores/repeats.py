"""Repeat signs, endings and jumps: the order in which a part's bars are sung."""

import re
from dataclasses import dataclass

from gagast.scores.document import Element

_MOST_PASSES = 16


@dataclass(frozen=True, slots=True)
class Bar:
    endings: frozenset[int] = frozenset()
    """The passes that play it, if it stands under a volta."""
    opens: bool = False
    times: int = 0
    """How often the section that it closes is played, or 0 if it has no closing repeat sign."""
    closes_section: bool = False
    """It ends in a double bar, a repeat sign or the like."""
    jumps: frozenset[str] = frozenset()
    """The `<sound>` attributes on it: dacapo, dalsegno, segno, tocoda, coda, fine."""


def read_bars(measures: list[tuple[str, Element]]) -> list[Bar]:
    bars, endings = [], frozenset[int]()
    for _, measure in measures:
        marks = {mark.get("type"): mark for mark in measure.iterfind("barline/ending")}
        if "start" in marks:
            numbers = re.findall(r"\d{1,2}", f"{marks['start'].get('number', '')} {marks['start'].text or ''}")
            endings = frozenset(map(int, numbers))
        signs = {sign.get("direction"): sign.get("times", "") for sign in measure.iterfind("barline/repeat")}
        times = signs.get("backward")
        right = [line for line in measure.iterchildren("barline") if line.get("location", "right") == "right"]
        jumps = {name for sound in measure.iter("sound") for name, value in sound.items() if value != "no"}
        bars.append(
            Bar(
                endings,
                opens="forward" in signs,
                times=0 if times is None else min(int(times), _MOST_PASSES) if re.fullmatch(r"\d{1,3}", times) else 2,
                closes_section=any("-" in (line.findtext("bar-style") or "") for line in right) or times is not None,
                jumps=frozenset(jumps & {"dacapo", "dalsegno", "segno", "tocoda", "coda", "fine"}),
            )
        )
        if "stop" in marks or "discontinue" in marks or times is not None:
            endings = frozenset()
    return bars
