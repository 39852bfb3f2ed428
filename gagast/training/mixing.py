"""A stage's endless stream of batches, which depends on nothing but the seed and can start at any place."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gagast.errors import GagastError
from gagast.models.batches import Example, by_length
from gagast.models.network import Network
from gagast.training.examples import check_task, make_example
from gagast.training.recipes import Stage
from gagast.training.shards import Shard

Batch = list[Example]
Place = tuple[int, int]
"""A pool of examples, and a batch within it."""

_VALIDATION_ROWS = 600


def shuffled_rows(draws: range, rows: int, seed: list[int]) -> Iterator[int]:
    """These draws from endless passes over the rows, each pass in another order.

    A stride with no factor in common with the count visits every row once, and needs no table in memory.
    """
    for number, same_pass in itertools.groupby(draws, lambda draw: draw // rows):
        random = np.random.default_rng([*seed, number])
        stride = next(
            each for each in itertools.count(int(rows * random.uniform(0.3, 0.7))) if math.gcd(each, rows) == 1
        )
        start = int(random.integers(rows))
        yield from ((start + draw * stride) % rows for draw in same_pass)


class Mixer:
    def __init__(self, data: Path, stage: Stage, network: Network, seed: list[int]) -> None:
        self._data, self._stage, self._seed = data, stage, seed
        self._shape, self._rhymes = network.shape, network.token_rhyme.tolist()
        self._shards = {name: Shard(data, name, "train") for name in stage.mix}
        for name, tasks in stage.mix.items():
            if not len(self._shards[name]):
                raise GagastError(f"The corpus {name} has no rows to train on.")
            for task in tasks:
                check_task(name, self._shards[name], task)

    def _batches(self, rows: list[tuple[Shard, int, str]], random: np.random.Generator) -> list[Batch]:
        examples = [make_example(*row, self._stage, self._rhymes, self._shape.length_tag, random) for row in rows]
        examples = [each for each in examples if len(each.source) <= self._shape.positions]
        if rows and not examples:
            raise GagastError(f"Every example is longer than the model's {self._shape.positions} positions.")
        return [[examples[i] for i in batch] for batch in by_length(examples, self._stage.batch_tokens)]

    def _pool(self, number: int) -> list[Batch]:
        """Enough examples that sorting them by length leaves little padding."""
        shares = [(name, task, share) for name, tasks in self._stage.mix.items() for task, share in tasks.items()]
        per_share = 24 * self._stage.batch_tokens / sum(share for *_, share in shares)
        rows = []
        for index, (name, task, share) in enumerate(shares):
            shard = self._shards[name]
            draws = range(int(number * share * per_share), int((number + 1) * share * per_share))
            rows += [(shard, row, str(task)) for row in shuffled_rows(draws, len(shard), [*self._seed, index])]
        random = np.random.default_rng([*self._seed, number, 1])
        batches = self._batches(rows, random)
        return [batches[i] for i in random.permutation(len(batches))]

    def stream(self, place: Place) -> Iterator[tuple[Batch, Place]]:
        """Each batch from `place` on, with the place of the one after it."""
        first_pool, skipped = place
        for number in itertools.count(first_pool):
            for after, batch in enumerate(self._pool(number)[skipped:], skipped + 1):
                yield batch, (number, after)
            skipped = 0

    def validation(self) -> dict[str, list[Batch]]:
        sets = {}
        for name, tasks in (self._stage.validation or self._stage.mix).items():
            shard = Shard(self._data, name, "valid")
            for task in tasks if len(shard) else ():
                check_task(name, shard, task)
                rows = range(0, len(shard), math.ceil(len(shard) / _VALIDATION_ROWS))
                sets[f"{name} {task}"] = self._batches([(shard, row, task) for row in rows], np.random.default_rng(0))
        return sets
