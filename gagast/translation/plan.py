"""Choosing one candidate for every line of a song together."""

from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from functools import partial

from gagast.mandarin.rhymes import NO_RHYME
from gagast.translation.pools import Candidate, Pool
from gagast.translation.rhyming import Pair, rhyme_groups

Bond = Callable[[Candidate, Candidate], float]
"""What two lines gain from going together. It is the same either way round."""
_ECHO = 1.5
"""For each character that a returning phrase keeps."""
_SAME_ENDING = 1.0
_DRAFTED_RHYME = 0.6
"""A rhyme is worth less where it would spoil a better translator's line."""


def rhyme_bond(weight: float, wanted: int | None, share: float, first: Candidate, second: Candidate) -> float:
    if first.text[-1] == second.text[-1]:
        return -_SAME_ENDING
    return share * weight * (first.rhyme == second.rhyme != NO_RHYME and wanted in (None, first.rhyme))


def _longest_match(first: Sequence[str], second: Sequence[str]) -> Sequence[str]:
    start, _, size = SequenceMatcher(None, first, second, autojunk=False).find_longest_match()
    return first[start : start + size]


def _echo_bond(most: int, first: Candidate, second: Candidate) -> float:
    kept = (
        n for n in range(most, 1, -1) for i in range(len(first.text) - n + 1) if first.text[i : i + n] in second.text
    )
    return _ECHO * next(kept, 0)


def echoes(pools: Sequence[Pool]) -> Iterator[tuple[Pair, int]]:
    """Lines that share a phrase, with how many syllables it has: three words or more, or the whole of one line."""
    words = {pool: tuple(word.lower() for word in pool.words) for pool in pools}
    hosts: dict[tuple[str, ...], Pool] = {}
    for pool in sorted(pools, key=lambda pool: -len(words[pool])):
        mine = words[pool]
        runs = [mine[i : i + size] for size in (1, 2, 3) for i in range(len(mine) - size + 1)]
        host = next((hosts[run] for run in runs if run in hosts and len(run) == min(3, len(mine))), None)
        for run in runs:
            hosts.setdefault(run, pool)
        if host is not None:
            shared = _longest_match(mine, words[host])
            syllables = round(pool.entry.length * len("".join(shared)) / len("".join(mine)))
            if syllables >= max(2, 0.45 * pool.entry.length):
                yield (pool, host), syllables


class Plan:
    def __init__(self, choices: dict[Pool, list[Candidate]]) -> None:
        self._scores = {pool: [(pool.score(each), each) for each in choices[pool]] for pool in choices}
        self._bonds: dict[Pool, list[tuple[Pool, Bond]]] = {pool: [] for pool in choices}
        self.chosen = {pool: max(scored, key=lambda pair: pair[0])[1] for pool, scored in self._scores.items()}

    def bind(self, pair: Pair, bond: Bond) -> None:
        for pool, other in (pair, pair[::-1]):
            self._bonds[pool].append((other, bond))

    def worth(self, pool: Pool, candidate: Candidate) -> float:
        """Its own score, and its bonds to the lines as they are chosen now."""
        return pool.score(candidate) + sum(bond(candidate, self.chosen[other]) for other, bond in self._bonds[pool])

    def _total(self, group: Sequence[Pool]) -> float:
        inside = set(group)
        return sum(
            pool.score(self.chosen[pool])
            + sum(
                bond(self.chosen[pool], self.chosen[other]) / (1 + (other in inside))
                for other, bond in self._bonds[pool]
            )
            for pool in group
        )

    def _settle(self, group: Sequence[Pool]) -> None:
        for pool in [*group, *group]:
            self.chosen[pool] = max((each for _, each in self._scores[pool]), key=partial(self.worth, pool))

    def _move(self, group: Sequence[Pool], starts: list[dict[Pool, Candidate]]) -> None:
        """Lines that are bound cannot improve one at a time, so each start moves them all at once."""
        best = (self._total(group), {pool: self.chosen[pool] for pool in group})
        for start in starts:
            for order in (group, group[::-1]):
                self.chosen |= start
                self._settle(order)
                if (total := self._total(group)) > best[0] + 1e-6:
                    best = (total, {pool: self.chosen[pool] for pool in group})
        self.chosen |= best[1]

    def _best_in(self, pool: Pool, rhyme: int) -> Candidate:
        return max(self._scores[pool], key=lambda pair: (pair[1].rhyme == rhyme, pair[0]))[1]

    def solve(
        self,
        rhymes: Sequence[Pair],
        bond: Callable[[float, Candidate, Candidate], float],
        phrases: Sequence[tuple[Pair, int]],
    ) -> None:
        for pair in rhymes:
            self.bind(pair, partial(bond, _DRAFTED_RHYME if pair[0].drafts and pair[1].drafts else 1.0))
        for pair, syllables in phrases:
            self.bind(pair, partial(_echo_bond, syllables))
        for group in rhyme_groups(rhymes):
            classes = sorted({each.rhyme for pool in group for _, each in self._scores[pool]})
            self._move(group, [{pool: self._best_in(pool, rhyme) for pool in group} for rhyme in classes])
        guests: dict[Pool, list[Pool]] = {}
        for (pool, host), _ in phrases:
            guests.setdefault(host, []).append(pool)
        for host, pools in guests.items():
            self._move([*pools, host], [{host: each} for _, each in self._scores[host]])
