"""speed.py BENCHMARK: gagast's search with every rule on, against transformers' generate with none.

The peer is a BART of the same shape and output vocabulary, at the same beam, precision, threads and lengths.
Its weights are random, which makes no difference to its speed.
"""

import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import transformers

from gagast.evaluation.benchmark import read_benchmark
from gagast.fit.padding import Licence
from gagast.fit.tune import syllable_groups, tune_of
from gagast.models.batches import padded
from gagast.models.interface import Prompt
from gagast.models.model import Model
from gagast.translation.options import Options
from gagast.translation.pools import Request
from gagast.translation.searcher import Searcher

BEAM, SONG = 10, "data/songs/twinkle.musicxml"


def seconds(work: Callable[[], object], runs: int = 2) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def bart_like(model: Model) -> Any:
    shape = model.network.shape
    config: Any = transformers.BartConfig()
    config.update({"vocab_size": len(model.texts), "d_model": shape.width, "forced_eos_token_id": None})
    for side in ("encoder", "decoder"):
        sizes = getattr(shape, f"{side}_layers"), getattr(shape, f"{side}_heads"), shape.feedforward
        config.update(dict(zip((f"{side}_layers", f"{side}_attention_heads", f"{side}_ffn_dim"), sizes, strict=True)))
    bart: Any = transformers.BartForConditionalGeneration(config)
    return bart.to(model.device, model.table.dtype).eval()


def generate(bart: Any, model: Model, requests: list[Request]) -> None:
    """Lines of one length go together, so that none is decoded past its end."""
    prompts = sorted((request.prompt for request in requests), key=lambda prompt: prompt.length)
    for length, same in itertools.groupby(prompts, lambda prompt: prompt.length):
        source = padded([model.source(prompt) for prompt in same], model.device)
        inputs = {"input_ids": source % len(model.texts), "attention_mask": source > 0}
        bart.generate(**inputs, num_beams=BEAM, min_new_tokens=length, max_new_tokens=length)


def main() -> None:
    by_song = [
        [
            Request(
                Prompt(line.text, len(line.syllables)),
                (tune_of(line, syllable_groups(line)),),
                Licence(False, False, False),
            )
            for line in (case.line for case in cases)
        ]
        for _, cases in read_benchmark(sys.argv[1]).by_song()
    ]
    print(f"{torch.get_num_threads()} threads")
    for precision in ("bfloat16", "float32"):
        model = Model(precision=precision)
        searcher, bart = Searcher(model), bart_like(model)
        for name, requests in (("one song", by_song[0]), ("all songs", list(itertools.chain(*by_song)))):
            runs = 3 if name == "one song" else 1
            ours = seconds(partial(searcher.write, requests, Options(), BEAM), runs)
            theirs = seconds(partial(generate, bart, model, requests), runs)
            rates = f"{len(requests) / ours:.0f} lines a second against {len(requests) / theirs:.0f}"
            print(f"{model.device.type}, {precision}, {name}: {rates}, {theirs / ours:.1f} times")
    with tempfile.TemporaryDirectory() as folder:
        commands = {
            "import torch": ["-c", "import torch"],
            "inspect": ["-m", "gagast", "inspect", "--score", SONG],
            "translate": ["-m", "gagast", "translate", "--score", SONG, "-o", f"{folder}/out.xml", "--force"],
        }
        for name, command in commands.items():
            run = partial(subprocess.run, [sys.executable, *command], check=True, capture_output=True)
            print(f"from a cold start, {name}: {seconds(run):.2f} s")


if __name__ == "__main__":
    main()
