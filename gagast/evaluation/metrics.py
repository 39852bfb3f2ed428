"""The figures. Each one has counts for every line, and a way to turn their sums into its value.

Unless `readings` is "spoken", characters are read by pypinyin alone, with third-tone sandhi: any
tool can repeat that, and gagast is not marking its own work.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import rjieba
import sacrebleu

from gagast.english.rhyme import rhyme_keys
from gagast.evaluation.systems import Output
from gagast.fit.findings import heard_tones
from gagast.fit.tones import is_contrary, melisma_suits, move_score, suited_moves
from gagast.mandarin.characters import simplified
from gagast.mandarin.reading import Reading, read, spoken_tone
from gagast.mandarin.rhymes import NO_RHYME
from gagast.mandarin.syllables import pinyin_of, tone_of
from gagast.song import words_of

Readings = Literal["pypinyin", "spoken"]
# A figure that is a share: the count, and what it is out of.
SHARES = {
    "complete": "lines",
    "longer": "lines",
    "shorter": "lines",
    "tone_fit": "moves",
    "soft_tone_fit": "moves",
    "contrary": "moves",
    "melisma_fit": "melismas",
    "split_words": "rests",
    "rhyme_kept": "rhymes",
    "repeats": "characters",
    "fresh_pairs": "pairs",
}


@dataclass(frozen=True)
class Metric:
    counts: np.ndarray
    """One row for each line."""
    value: Callable[[np.ndarray], float]
    """Of a sum of rows. NaN if there was nothing to count."""
    signature: str


def _reading(text: str, readings: Readings) -> Reading:
    return read(text) if readings == "spoken" else Reading(text, tuple(rjieba.cut(text)), tuple(pinyin_of(text)))


def line_counts(output: Output, readings: Readings) -> Counter[str]:
    text, tune = output.text, output.tune
    counts: Counter[Any] = Counter(
        lines=1, complete=bool(text), characters=len(text), repeats=len(text) - len(set(text))
    )
    counts.update(longer=len(text) > output.wanted, shorter=0 < len(text) < output.wanted)
    if tune is None:
        return counts
    reading = _reading(text, readings)
    tones, ends = heard_tones(reading, tune), reading.word_ends()
    if readings == "pypinyin":
        written = [tone_of(syllable) for syllable in reading.pinyin]
        tones = [
            spoken_tone("", tone, None if s.rest else after)
            for s, tone, after in zip(tune, written, [*written[1:], None], strict=True)
        ]
    for i, (slot, tone) in enumerate(zip(tune, tones, strict=True)):
        if slot.move is not None:
            move = slot.move, tones[i - 1], tone
            counts.update(moves=1, tone_fit=slot.move in suited_moves(*move[1:]), contrary=is_contrary(*move))
            counts["soft_tone_fit"] += move_score(*move)  # type: ignore[assignment]
        if slot.contour != "level":
            counts.update(melismas=1, melisma_fit=melisma_suits(slot.contour, tone))
        if slot.rest:
            counts.update(rests=1, split_words=i + 1 not in ends)
    return counts


def _count_rhymes(outputs: Sequence[Output], counts: list[Counter[str]], readings: Readings) -> None:
    """Different English words that rhyme by sound, at most two lines apart in one verse."""
    ends = []
    for each in outputs:
        word = words_of(each.case.line.syllables)[-1].lower()
        sounds = rhyme_keys(word, loosely=False)
        rhyme = _reading(each.text, readings).rhyme if each.text else NO_RHYME
        ends.append(((each.case.song, each.case.part, each.case.verse), word, sounds, rhyme))
    for i, (verse, word, sounds, rhyme) in enumerate(ends):
        for other_verse, other_word, other_sounds, other_rhyme in ends[i + 1 : i + 3]:
            if verse == other_verse and word != other_word and sounds & other_sounds:
                counts[i].update(rhymes=1, rhyme_kept=rhyme == other_rhyme != NO_RHYME)


def _count_pairs(outputs: Sequence[Output], counts: list[Counter[str]]) -> None:
    """Diversity: the pairs of neighbouring characters that no earlier line has."""
    seen: set[str] = set()
    for output, tally in zip(outputs, counts, strict=True):
        pairs = [output.text[i : i + 2] for i in range(len(output.text) - 1)]
        tally.update(pairs=len(pairs), fresh_pairs=len(set(pairs) - seen))
        seen.update(pairs)


def _overlap(metric: Any, outputs: Sequence[Output]) -> Metric:
    known = [i for i, each in enumerate(outputs) if each.case.reference]
    # These two methods are how sacrebleu's own significance tests get at the counts.
    rows = metric._extract_corpus_statistics(
        [simplified(outputs[i].text) for i in known], [[simplified(outputs[i].case.reference) for i in known]]
    )
    counts = np.zeros((len(outputs), len(rows[0])))
    counts[known] = rows
    return Metric(
        counts,
        lambda sums: metric._compute_score_from_stats(sums.astype(int).tolist()).score,
        str(metric.get_signature()),
    )


def _share(sums: np.ndarray) -> float:
    return float(sums[0] / sums[1]) if sums[1] else float("nan")


def metrics(outputs: Sequence[Output], readings: Readings = "pypinyin") -> dict[str, Metric]:
    counts = [line_counts(output, readings) for output in outputs]
    _count_rhymes(outputs, counts, readings)
    _count_pairs(outputs, counts)
    found = {
        name: Metric(
            np.array([[each[name], each[total]] for each in counts], float), _share, f"of:{total}|readings:{readings}"
        )
        for name, total in SHARES.items()
    }
    if any(each.case.reference for each in outputs):
        found |= {"bleu": _overlap(sacrebleu.BLEU(tokenize="zh"), outputs), "chrf": _overlap(sacrebleu.CHRF(), outputs)}
    return found
