"""Examples as padded tensors, and the network's scores for their targets. Training and re-ranking share this."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from gagast.models.network import Memory, Network, Tags
from gagast.models.vocabulary import PAD, START


class Example(NamedTuple):
    source: list[int]
    target: list[int]
    language: str
    domain: int
    rhyme: int


def padded(rows: Sequence[Sequence[int]], device: torch.device, value: int = PAD) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([[*row, *[value] * (width - len(row))] for row in rows], device=device)


def encode_distinct(network: Network, sources: Sequence[list[int]], device: torch.device) -> Memory:
    """Each source is encoded once, however many candidates share it."""
    places: dict[tuple[int, ...], int] = {}
    rows = [places.setdefault(tuple(source), len(places)) for source in sources]
    if network.training or len(places) == len(rows):
        return network.encode(padded(sources, device))
    return network.encode(padded(list(places), device)).select(torch.tensor(rows, device=device))


def by_length(examples: Sequence[Example], tokens: int) -> Iterator[list[int]]:
    """Indices of examples of one language and like length, with at most `tokens` in each padded batch.

    A full batch has a round number of rows (32, 48, 64, 96...), because the CPU compiles a kernel for each new shape.
    """
    sizes = [(each.language, len(each.target), len(each.source)) for each in examples]
    # Sources run up and down by turns, so that a batch that spans two target lengths still pads little.
    order = sorted(range(len(sizes)), key=lambda i: (*sizes[i][:2], sizes[i][2] * (-1) ** sizes[i][1]))
    start = 0
    while start < len(order):
        rows, source = 0, 0
        for language, target, length in (sizes[order[i]] for i in range(start, len(order))):
            source = max(source, length)
            if language != sizes[order[start]][0]:
                break
            if rows and (rows + 1) * (source + target) > tokens:
                rows -= rows % (1 << max(rows.bit_length() - 2, 0))
                break
            rows += 1
        yield order[start : start + rows]
        start += rows


def target_losses(network: Network, batch: Sequence[Example], widths: Tensor, smoothing: float = 0.0) -> Tensor:
    """The cross-entropy of each target token, with 0 for padding. `widths` counts each Mandarin token's characters."""
    device, language = widths.device, batch[0].language
    target = padded([each.target for each in batch], device)
    written = widths[target] if language == "zh" else target
    tags = Tags(
        language,
        domain=torch.tensor([[each.domain] for each in batch], device=device),
        place=torch.arange(target.shape[1], device=device),
        left=written.flip(1).cumsum(1).flip(1),
        rhyme=torch.tensor([[each.rhyme] for each in batch], device=device),
    )
    table = network.mandarin_table()
    memory = encode_distinct(network, [each.source for each in batch], device)
    states = network.decode(F.pad(target, (1, -1), value=START), tags, memory, table)
    loss = partial(F.cross_entropy, reduction="none", ignore_index=PAD, label_smoothing=smoothing)
    # With no gradients to keep, a few rows of logits at a time stay in the processor's cache.
    rows = target.numel() if torch.is_grad_enabled() or device.type != "cpu" else 128
    chunks = zip(states.flatten(0, 1).split(rows), target.flatten().split(rows), strict=True)
    return torch.cat([loss(network.logits(x, language, table).float(), y) for x, y in chunks]).view_as(target)
