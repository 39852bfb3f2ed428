"""Where a finished line fights its tune, and why, in a singer's words."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from gagast.fit.rules import Rules
from gagast.fit.tones import is_contrary, is_stray_leap, suited_moves
from gagast.fit.tune import Tune
from gagast.mandarin.reading import Reading, in_tone
from gagast.mandarin.syllables import NEUTRAL, tone_of
from gagast.mandarin.words import FUNCTION_CHARACTERS, is_closed

Kind = Literal["contrary", "leap", "tone", "melisma", "rest", "breath", "stress", "vowel"]
SERIOUS: tuple[Kind, ...] = ("contrary", "leap", "rest")
"""The kinds that can make a listener hear another word."""

MOVE_KINDS: tuple[Kind, ...] = ("contrary", "leap", "tone")

_MOVES = {-2: "leaps down", -1: "steps down", 0: "stays level", 1: "steps up", 2: "leaps up"}
_CONTOURS = {"rise": "rise", "fall": "fall", "dip": "dip", "peak": "rise and fall"}
_TONES = {1: "stays level", 2: "rises", 3: "dips", 4: "falls", NEUTRAL: "is short and light"}


class Clash(NamedTuple):
    kind: Kind
    start: int
    end: int
    cost: float


@dataclass(frozen=True)
class Finding:
    kind: Kind
    position: int
    """Of its first character in the line, from 1."""
    characters: str
    bar: str
    reason: str


def heard_tones(reading: Reading, tune: Tune, sandhi: bool = True) -> list[int]:
    if sandhi:
        return reading.spoken_tones([bool(slot.rest) for slot in tune])
    return [tone_of(syllable) for syllable in reading.pinyin]


def is_content(character: str, tone: int) -> bool:
    return tone != NEUTRAL and character not in FUNCTION_CHARACTERS


def _move_kind(move: int, first: int, second: int) -> Kind:
    return "contrary" if is_contrary(move, first, second) else "leap" if is_stray_leap(move, first, second) else "tone"


def clashes(reading: Reading, tune: Tune, rules: Rules) -> Iterator[Clash]:
    tones, ends = heard_tones(reading, tune, rules.sandhi), reading.word_ends()
    content = [is_content(character, tone) for character, tone in zip(reading.text, tones, strict=True)]
    for i, (slot, tone) in enumerate(zip(tune, tones, strict=True)):
        if slot.move is not None and (
            cost := rules.move_cost(slot.move, tones[i - 1], tone, content[i - 1] or content[i])
        ):
            yield Clash(_move_kind(slot.move, tones[i - 1], tone), i - 1, i + 1, cost)
        if len(slot.pitches) > 1 and (cost := rules.melisma_cost(slot.contour, tone)):
            yield Clash("melisma", i, i + 1, cost)
        if i + 1 not in ends and (cost := rules.split_cost(slot)):
            yield Clash("rest" if slot.rest else "breath", i, i + 2, cost)
        if tone == NEUTRAL and (cost := rules.weak_cost(slot)):
            yield Clash("stress", i, i + 1, cost)
        if (cost := rules.closed_cost(slot)) and is_closed(reading.pinyin[i]):
            yield Clash("vowel", i, i + 1, cost)


def fit_cost(reading: Reading, tune: Tune, rules: Rules) -> float:
    return sum(clash.cost for clash in clashes(reading, tune, rules))


def _reason(clash: Clash, reading: Reading, tune: Tune, tones: list[int]) -> str:
    i, slot = clash.start, tune[clash.start]
    if clash.kind in MOVE_KINDS:
        move = tune[i + 1].move
        assert move is not None
        spoken = min(suited_moves(tones[i], tones[i + 1]), key=lambda suited: abs(suited - move))
        reason = f"the tune {_MOVES[move]} where speech {_MOVES[spoken]}"
        if clash.kind == "tone":
            return reason
        # The lower of the two notes is what sounds like the low third tone.
        low = i if move > 0 else i + 1
        pinyin = in_tone(reading.pinyin[low], tones[low])
        if tone_of(reading.pinyin[low]) == 3:
            return reason
        return f"{reason}, so {reading.text[low]} ({pinyin}) may be heard as {in_tone(pinyin, 3)}"
    if clash.kind == "melisma":
        return f"its notes {_CONTOURS[slot.contour]} where its tone {_TONES[tones[i]]}"
    if clash.kind in ("rest", "breath"):
        return f"a {clash.kind} cuts the word in two"
    if clash.kind == "stress":
        return f"a light syllable lands on {'a long note' if slot.long else 'the downbeat'}"
    return f"its closed vowel ({reading.pinyin[i]}) is hard to hold on a long high note"


def findings(reading: Reading, tune: Tune) -> list[Finding]:
    """Every clash, whatever weights the line was written under."""
    tones = heard_tones(reading, tune)
    return [
        Finding(c.kind, c.start + 1, reading.text[c.start : c.end], tune[c.start].bar, _reason(c, reading, tune, tones))
        for c in clashes(reading, tune, Rules())
    ]
