"""The models at work on a song's pools: proposing candidates and weighing them."""

from collections.abc import Iterable, Sequence

from gagast.mandarin.characters import filled
from gagast.mandarin.rhymes import NO_RHYME
from gagast.models.model import Model
from gagast.translation.options import Options
from gagast.translation.pools import Candidate, Pool, Request
from gagast.translation.searcher import Searcher
from gagast.translation.worksheet import Source


class Bench:
    """`guest` searches a hub model, which then writes in the place of the gagast model."""

    def __init__(self, model: Model, searcher: Searcher, guest: Searcher | None, options: Options) -> None:
        self.model, self.searcher, self.guest, self.options = model, searcher, guest, options
        sampled = options.samples or (20 if options.strategy == "sample-and-rank" else 1)
        self.width = {"beam": options.beam or 10, "greedy": 1}.get(options.strategy, sampled)
        self.explains = options.strategy == "beam" and options.preset != "paper" and "reverse" in model.tasks

    def under(self, options: Options) -> "Bench":
        return Bench(self.model, self.searcher, self.guest, options)

    def propose(self, wanted: Sequence[tuple[Pool, Request]], width: int, source: Source = "model") -> None:
        """Search each request, and add what is found to its pool with its likelihood."""
        if self.guest and source == "model":
            written = self.guest.write([request for _, request in wanted], self.options, width)
            for (pool, _), lines in zip(wanted, written, strict=True):
                for text, likelihood in lines:
                    pool.add(text, "hub", likelihood)
            wanted = [(pool, request) for pool, request in wanted if not pool.candidates]
        written = self.searcher.write([request for _, request in wanted], self.options, width)
        for (pool, request), lines in zip(wanted, written, strict=True):
            # A hint changes the model's probabilities, so such lines are weighed again without it.
            plain = not (request.prompt.pattern or request.prompt.draft) and request.prompt.rhyme == NO_RHYME
            for text, likelihood in lines:
                # The model cannot write a character that is outside its vocabulary.
                pool.add(filled(request.prompt.pattern or text, text), source, likelihood if plain else None)
        self.weigh(dict.fromkeys(pool for pool, _ in wanted))

    def weigh(self, pools: Iterable[Pool]) -> None:
        new = [(pool, each) for pool in pools for each in pool.candidates.values() if each.likelihood is None]
        values = self.model.likelihoods([(pool.entry.english, each.text) for pool, each in new])
        for (_, candidate), value in zip(new, values, strict=True):
            candidate.likelihood = value

    def explain(self, chosen: Iterable[tuple[Pool, Candidate]]) -> None:
        new = [(pool, each) for pool, each in chosen if each.explanation is None and self.explains]
        values = self.model.explanations([(pool.entry.english, each.text) for pool, each in new])
        for (_, candidate), value in zip(new, values, strict=True):
            candidate.explanation = value
