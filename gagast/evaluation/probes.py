"""Measuring a model by itself, away from any tune."""

import random
from collections.abc import Iterable, Sequence

import torch

from gagast.mandarin.characters import BLANK, han_only
from gagast.mandarin.reading import read
from gagast.models.interface import Prompt
from gagast.models.model import Model
from gagast.models.vocabulary import END, SPECIALS
from gagast.translation.options import Options
from gagast.translation.pools import Request
from gagast.translation.searcher import Searcher


def best_lines(model: Model, prompts: Sequence[Prompt], beam: int = 5) -> list[str]:
    found = Searcher(model).write([Request(prompt) for prompt in prompts], Options("unconstrained"), beam)
    return [lines[0][0] if lines else "" for lines in found]


def refill_rate(model: Model, pairs: Sequence[tuple[str, str]], with_english: bool) -> float:
    """How often one masked word of a line, drawn at random, comes back exactly."""
    chance, prompts = random.Random(0), []
    for english, mandarin in pairs:
        words = list(read(mandarin).words)
        place = chance.randrange(len(words))
        words[place] = BLANK * len(words[place])
        prompts.append(Prompt(english * with_english, len(mandarin), "".join(words)))
    return sum(line == mandarin for line, (_, mandarin) in zip(best_lines(model, prompts), pairs, strict=True)) / len(
        pairs
    )


def copied(lines: Iterable[str], corpus: Iterable[str], least: int = 8) -> tuple[int, int]:
    """How many distinct lines of at least that length stand inside a line of the corpus, and out of how many."""
    long = {line for line in lines if len(line) >= least}
    sizes, found = {len(line) for line in long}, set[str]()
    for text in map(han_only, corpus):
        found |= long.intersection(text[i : i + size] for size in sizes for i in range(len(text) - size + 1))
    return len(found), len(long)


@torch.inference_mode()
def free_lengths(model: Model, prompts: Sequence[Prompt], most: int = 60) -> list[int]:
    """How many characters the model writes, greedily, when nothing but its length tag tells it when to stop."""
    decoder = model.decoder(prompts)
    wanted = torch.tensor(decoder.lengths, device=model.device)[:, None]
    tokens, written, done = torch.zeros_like(wanted), torch.zeros_like(wanted), wanted < 0
    for _ in range(most):
        scores = decoder.scores(tokens, wanted - written)
        scores[..., [token for token in range(len(SPECIALS)) if token != END]] = -torch.inf
        tokens = scores.argmax(-1)
        done |= tokens == END
        written += model.widths[tokens] * ~done
        if done.all():
            break
    return list(written[:, 0].tolist())
