"""Making drafts sing: the smallest changes that bring them to the right length and to better tones."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from rapidfuzz.distance import LCSseq

from gagast.fit.findings import clashes
from gagast.mandarin.characters import BLANK
from gagast.mandarin.reading import Reading, read
from gagast.mandarin.words import FUNCTION_CHARACTERS
from gagast.translation.bench import Bench
from gagast.translation.pools import Pool
from gagast.translation.worksheet import Source

TRUST = 0.5
_NEW_PAIR, _LOST, _CHANGED, _NEGATION = 0.9, 0.7, 1.2, 4.0
_NEGATIONS = frozenset("不没无别未非莫勿难")
_MOST_EDITS, _WEIGHED, _REPAIRED = 60, 24, 3


def _pairs(text: str) -> set[str]:
    return {f"^{text}$"[i : i + 2] for i in range(len(text) + 1)}


def departure(drafts: Sequence[str], known: set[str], reading: Reading) -> float:
    """The cost of leaving the drafts: for each join that none has, and for what is dropped of the nearest."""
    text = reading.text
    if text in drafts:
        return 0.0
    mine = [c for c in text if c not in FUNCTION_CHARACTERS]
    contents = ([c for c in draft if c not in FUNCTION_CHARACTERS] for draft in drafts)
    lost = min(len(content) - LCSseq.similarity(content, mine) for content in contents)
    flipped = all(_NEGATIONS.isdisjoint(draft) != _NEGATIONS.isdisjoint(text) for draft in drafts)
    return _CHANGED + _NEW_PAIR * len(_pairs(text) - known) + _LOST * lost + _NEGATION * flipped


def _splices(drafts: Sequence[Reading], length: int) -> Iterator[str]:
    """The start of one draft and the end of another, cut between words at about the same place in both."""
    for first, second in itertools.permutations(drafts, 2):
        for cut in sorted(first.word_ends()):
            start = len(second.text) - (length - cut)
            if cut < length and start in second.word_ends() and abs(start - cut) <= 2:
                yield first.text[:cut] + second.text[start:]


def _shortenings(draft: Reading, length: int) -> Iterator[str]:
    """Drop words, or halves of two-character words, grammar first."""
    kept = {"": 0.0}
    for word in draft.words:
        small = sum(c in FUNCTION_CHARACTERS for c in word)
        forms = {word: 0.0, "": len(word) - 0.7 * small}
        if len(word) > 1:
            forms |= {word[1:]: 0.9, word[:-1]: 0.9 - 0.6 * (word[-1] in FUNCTION_CHARACTERS)}
        longer = ((text + form, cost + extra) for text, cost in kept.items() for form, extra in forms.items())
        kept = dict(sorted((pair for pair in longer if len(pair[0]) <= length), key=lambda pair: pair[1])[:600])
    return (text for text in kept if len(text) == length)


def _gaps(draft: Reading, length: int) -> Iterator[str]:
    """Blanks between the words of a short draft."""
    for cut in sorted({0, *draft.word_ends()}):
        yield draft.text[:cut] + BLANK * (length - len(draft.text)) + draft.text[cut:]


def _masks(pool: Pool, bench: Bench) -> Iterator[str]:
    """The best candidates, each with one clashing word blank."""
    for candidate in [each for each in pool.ranked() if len(each.text) == pool.entry.length][:_REPAIRED]:
        found = (
            c for tune in pool.tunes(candidate.layout) for c in clashes(candidate.reading, tune, bench.options.rules)
        )
        clashing = {i for clash in found for i in range(clash.start, clash.end)}
        for start, end in itertools.pairwise(sorted({0, *candidate.reading.word_ends()})):
            if clashing.intersection(range(start, end)):
                yield candidate.text[:start] + BLANK * (end - start) + candidate.text[end:]


def rework(pools: Sequence[Pool], bench: Bench) -> None:
    requests = []
    for pool in pools:
        texts = list(pool.drafts)
        pool.trust = TRUST
        pool.prefer("drafts", partial(departure, texts, set().union(*map(_pairs, texts))))
        drafts = sorted(map(read, texts), key=lambda draft: abs(len(draft.text) - pool.entry.length))
        source: Source = pool.drafts[drafts[0].text]
        for text in texts:
            pool.candidates.pop(text, None)
            pool.add(text, pool.drafts[text])
            pool.favourites.add(text)
        for length in pool.lengths:
            edits = list(itertools.islice(dict.fromkeys(_splices(drafts[:8], length)), _MOST_EDITS))
            for draft in [draft for draft in drafts if len(draft.text) > length][:2]:
                edits += itertools.islice(_shortenings(draft, length), _MOST_EDITS // (2 if len(drafts) < 3 else 10))
            for text in edits:
                pool.add(text, source)
        # The model's opinion is the slow part, so only the cheapest edits get it.
        unweighed = (each for each in pool.candidates.values() if each.likelihood is None and each.text not in texts)
        for each in sorted(unweighed, key=lambda each: each.cost)[_WEIGHED:]:
            del pool.candidates[each.text]
        requests += [(pool, pool.request(draft=draft.text)) for draft in drafts[:2]]
        if len(drafts[0].text) < pool.entry.length and not pool.pattern:
            requests += [(pool, pool.request(pattern=pattern)) for pattern in _gaps(drafts[0], pool.entry.length)]
    bench.propose(requests, min(bench.width, 4), "draft")
    for pool in pools:
        if fitting := [each for each in pool.candidates.values() if each.text in pool.drafts]:
            pool.ceiling = max(map(pool.likelihood, fitting))
    masked = [(pool, pool.request(pattern=pattern)) for pool in pools for pattern in dict.fromkeys(_masks(pool, bench))]
    bench.propose(masked, min(bench.width, 2), "draft")
