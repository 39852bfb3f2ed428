"""The evidence that a line ends after a syllable, as numbers for the line finder."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Sequence
from statistics import median

import numpy as np

from gagast.english.lexicon import look_up
from gagast.english.rhyme import rhyme_keys
from gagast.song import Syllable

Syllables = Sequence[Syllable]
# A capital on one of these says little about where a line starts.
_ALWAYS_CAPITAL = frozenset(
    "i i'm i'll i've i'd o oh god god's lord jesus christ he him his thee thou thy thine king savior saviour".split()
)


def word_at(syllables: Syllables) -> list[str]:
    """The whole word that each syllable belongs to, in lower case."""
    words: list[str] = []
    start = 0
    for end, syllable in enumerate(syllables, 1):
        if not syllable.joined or end == len(syllables):
            words += ["".join(each.text for each in syllables[start:end]).lower().replace("’", "'")] * (end - start)
            start = end
    return words


def own_cues(syllables: Syllables, sections: Sequence[float]) -> np.ndarray:
    """One row for each syllable: its punctuation, the next one's capital, its length, the words either side."""
    words = word_at(syllables)
    spans = np.log2([max(s.duration + min(s.rest, 4), 0.1) for s in syllables])
    spans -= median(spans)
    around = np.pad(spans, 3, constant_values=-1)
    capitals = [s.text[0].isupper() and word not in _ALWAYS_CAPITAL for s, word in zip(syllables, words, strict=True)]
    marks = [set(s.closing) - set("'’") for s in syllables]
    # How much a missing mark or capital means depends on whether this score uses them.
    habits = [min(1.0, 10 * sum(map(bool, each)) / len(syllables)) for each in (marks, capitals[1:])]
    rows = []
    for i, syllable in enumerate(syllables):
        j = min(i + 1, len(syllables) - 1)
        after, onset = syllables[j], syllables[j].notes[0].onset
        section = bisect_left(sections, syllable.notes[0].onset + 1e-3)
        rows.append(
            [
                bool(marks[i] & set(".!?。！？")),
                bool(marks[i] & set(";:—；：")),
                bool(marks[i] & set(",，、")),
                bool(marks[i] & set('"”)')) or bool(set(after.opening) & set('"“(')),
                capitals[j],
                after.text[0].isupper(),
                *habits,
                look_up(words[i]).closes / 4,
                syllable.rest > 0,
                math.log2(1 + min(syllable.rest, 8)) / 2,
                spans[i] / 2,
                spans[j] / 2,
                around[i + 2] / 2,
                (spans[i] - max(*around[i : i + 3], *around[i + 4 : i + 7])) / 2,
                any(note.fermata for note in syllable.notes),
                section < len(sections) and sections[section] <= onset + 1e-3,
                abs(after.notes[0].beat - syllables[0].notes[0].beat) < 0.01,
                after.notes[0].beat == 0,
                syllable.notes[0].beat == 0,
                look_up(words[j]).opens / 4,
                look_up(words[j]).closes / 4,
                words[i] == words[j],
                syllable.joined,
            ]
        )
    return np.array(rows, np.float32)


def wording_odds(cues: np.ndarray) -> np.ndarray:
    """From the first columns of `own_cues`: for punctuation and a capital, and against ending on "of" or "the"."""
    marked, capital, punctuates, closes = cues[:, :3].max(1), cues[:, 4], cues[:, 6], cues[:, 8]
    return np.asarray((marked - 0.6) * punctuates + capital + 2 * np.minimum(closes + 0.75, 0))


def _elsewhere(keys: list[list[Hashable]], chances: list[np.ndarray]) -> list[np.ndarray]:
    """For each place, how likely a line end is at the other places with its key, from -1 to 1; 0 if there are none."""
    totals: dict[Hashable, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for verse_keys, verse_chances in zip(keys, chances, strict=True):
        for key, chance in zip(verse_keys, verse_chances.tolist(), strict=True):
            totals[key][0] += 2 * chance - 1
            totals[key][1] += 1
    return [
        np.array(
            [(totals[key][0] - 2 * own + 1) / (totals[key][1] - 0.5) for key, own in zip(ks, cs.tolist(), strict=True)]
        )
        for ks, cs in zip(keys, chances, strict=True)
    ]


def _echoes(syllables: Syllables, chances: np.ndarray) -> np.ndarray:
    """Line ends nearby that rhyme with this place, or stand a regular number of bars or syllables from it."""
    words, count = word_at(syllables), len(syllables)
    keys = [rhyme_keys(word) for word in words]
    starts = [round(s.notes[0].onset, 2) for s in syllables]
    at_time = dict(zip(starts, [1.0, *chances[:-1].tolist()], strict=True))
    likely = [i for i in range(count) if chances[i] > 0.15]
    edges = [starts[0], *(starts[i + 1] for i in range(count - 1) if chances[i] > 0.5)]
    period = median(np.diff(edges).tolist() or [0.0])
    rows = []
    for i in range(count):
        near = likely[bisect_left(likely, i - 34) : bisect_left(likely, i + 35)]
        rhyming = [chances[k] for k in near if abs(k - i) > 2 and words[k] != words[i] and keys[k] & keys[i]]
        now = starts[min(i + 1, count - 1)]
        periodic = [at_time.get(round(now + times * period, 2), 0.0) for times in (-2, -1, 1, 2)]
        crowding = [chances[max(i - reach, 0) : i + reach + 1].sum() - chances[i] + (i < reach) for reach in (2, 4)]
        rows.append([max(rhyming, default=0.0), periodic[1] + periodic[2], periodic[0] + periodic[3], *crowding])
    return np.array(rows, np.float32)


def shared_cues(verses: Sequence[Syllables], chances: list[np.ndarray]) -> list[np.ndarray]:
    """What first guesses elsewhere in the part say: other verses on the same note, the same words, the same tune."""
    notes = [[s.notes[-1].index for s in verse] for verse in verses]
    texts = [tuple(s.text.lower() for s in verse) for verse in verses]
    tunes = [tuple((s.notes[0].pitch, s.notes[0].duration) for s in verse) for verse in verses]
    keys: list[list[list[Hashable]]] = [
        [list(verse) for verse in notes],
        [[text[i + 1 : i + 4] for i in range(len(text))] for text in texts],
        [[text[max(i - 2, 0) : i + 1] for i in range(len(text))] for text in texts],
        [[(n, tune[i + 1 : i + 5]) for i in range(len(tune))] for n, tune in enumerate(tunes)],
    ]
    # A verse's first words open a line wherever they return.
    openings = [[any(t[i + 1 : i + 4] == o[:3] for o in texts[:8]) for i in range(len(t))] for t in texts]
    columns = [_elsewhere(each, chances) for each in keys]
    return [
        np.column_stack([*(column[n] for column in columns), openings[n], _echoes(verse, chances[n])])
        for n, verse in enumerate(verses)
    ]
