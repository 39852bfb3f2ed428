import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from gagast.decoding.search import IMPOSSIBLE, search
from gagast.decoding.strategies import Beam, Sampling
from gagast.fit.findings import fit_cost
from gagast.fit.padding import Licence, padding_cost
from gagast.fit.rules import PaperRules, Rules
from gagast.fit.tune import syllable_groups, tune_of
from gagast.mandarin.reading import read
from gagast.models.interface import Prompt
from gagast.song import Line, Note, Syllable
from gagast.translation.guide import Alphabet, FitGuide
from gagast.translation.pools import Request

TEXTS = ["", "天", "河", "水", "唱", "的", "不", "啊", "月亮", "好想你"]
STRICT = Licence(False, False, False)
ALPHABET = Alphabet(TEXTS, torch.device("cpu"))


class Bigrams:
    """A model whose next token depends only on the last one."""

    uniform = False
    widths = torch.tensor([len(text) for text in TEXTS])

    def __init__(self, lengths):
        self.lengths = lengths
        self.table = torch.randn(len(TEXTS), len(TEXTS), generator=torch.Generator().manual_seed(0)).log_softmax(-1)
        self.table[:, 0] = IMPOSSIBLE

    def log_probabilities(self, tokens, left):
        return self.table[tokens]

    def keep(self, parents):
        pass


def run(requests, strategy, rules=None):
    decoder = Bigrams([request.prompt.length for request in requests])
    found = search(decoder, FitGuide(ALPHABET, requests, rules or Rules(), uniform=False), strategy)
    return [[("".join(TEXTS[token] for token in each.tokens), each) for each in line] for line in found]


def tune(melody):
    syllables = (
        Syllable("la", tuple(Note(0, "1", i, length, pitch, i % 2 / 2) for pitch in pitches), rest=rest)
        for i, (pitches, length, rest) in enumerate(melody)
    )
    line = Line(tuple(syllables))
    return tune_of(line, syllable_groups(line))


MELODIES = st.lists(
    st.tuples(
        st.lists(st.integers(60, 67), min_size=1, max_size=3), st.sampled_from([1, 3]), st.sampled_from([0, 0, 1])
    ),
    min_size=1,
    max_size=7,
)


@given(MELODIES, st.sampled_from([Rules(rest=0), PaperRules(rest=0)]))
def test_the_search_charges_what_the_rules_do(melody, rules):
    slots = tune(melody)
    for text, found in run([Request(Prompt("", len(slots)), (slots,), STRICT)], Beam(8), rules)[0]:
        # The search reads each character by itself.
        reading = read(text, {i: read(character).pinyin[0] for i, character in enumerate(text)})
        expected = fit_cost(reading, slots, rules) + padding_cost(text, STRICT)
        assert found.log_probability - found.score == pytest.approx(expected, abs=1e-3)


@given(st.lists(st.integers(1, 9), min_size=1, max_size=4), st.booleans())
def test_every_line_has_its_length(lengths, sampled):
    requests = [Request(Prompt("", length)) for length in sorted(lengths, reverse=True)]
    strategy = Sampling(tuple(range(len(lengths))), 3, pool=5, top_p=0.9) if sampled else Beam(3)
    found = run(requests, strategy)
    assert [{len(text) for text, _ in line} for line in found] == [{request.prompt.length} for request in requests]


def test_a_wide_beam_finds_the_best_line():
    table = Bigrams([]).table
    paths = (path for size in (1, 2, 3) for path in itertools.product(range(1, len(TEXTS)), repeat=size))
    fitting = [path for path in paths if sum(len(TEXTS[token]) for token in path) == 3]
    best = max(fitting, key=lambda path: sum(table[pair] for pair in itertools.pairwise((0, *path))))
    assert run([Request(Prompt("", 3))], Beam(100))[0][0][1].tokens == list(best)


def test_patterns_rhymes_and_bans_hold():
    rhyme = read("唱").rhyme
    found = run([Request(Prompt("", 5, pattern="_水___", rhyme=rhyme), avoid="的天")], Beam(4))[0]
    assert all(text[1] == "水" and read(text[-1]).rhyme == rhyme and not set(text) & set("的天") for text, _ in found)


def test_a_word_is_not_split_by_a_rest():
    slots = tune([([60], 1, 1), ([60], 1, 0)])
    costs = {
        text: each.log_probability - each.score
        for text, each in run([Request(Prompt("", 2), (slots,))], Beam(60), Rules(0, 0, 5, 0, 0))[0]
    }
    assert (costs["月亮"], costs["唱天"]) == pytest.approx((5, 0), abs=1e-4)


def test_samples_depend_on_their_seed_alone():
    request = Request(Prompt("", 6))
    alone = run([request], Sampling((7,), 4, 40))[0]
    assert run([Request(Prompt("", 8)), request], Sampling((1, 7), 4, 40))[1] == alone
    assert run([request], Sampling((8,), 4, 40))[0] != alone


def test_a_narrow_nucleus_is_greedy():
    request = Request(Prompt("", 6))
    assert run([request], Sampling((3,), 1, 40, top_p=0.01))[0][0][0] == run([request], Beam(1))[0][0][0]
