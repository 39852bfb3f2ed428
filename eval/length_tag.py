"""length_tag.py BENCHMARK: train a small model with the length tag and without, and decode with nothing enforced."""

import sys
from dataclasses import replace

from gagast.evaluation.benchmark import read_benchmark
from gagast.evaluation.comparison import markdown
from gagast.evaluation.probes import free_lengths
from gagast.models.interface import Prompt
from gagast.models.model import Model
from gagast.training.recipes import TrainingRecipe, read_recipe
from gagast.training.train import train

recipe = read_recipe("recipes/length-tag.toml", TrainingRecipe)
lines = [case.line for case in read_benchmark(sys.argv[1]).cases]
rows = [["length tag", "setting", "longer", "shorter", "lines"]]
for name, tag in (("with", True), ("without", False)):
    changes = {"shape": replace(recipe.shape, length_tag=tag), "output": f"{recipe.output}/{name}"}
    model = Model(train(recipe.model_copy(update=changes)))
    for setting in ("syllable", "note"):
        prompts = [Prompt(line.text, len(line.notes if setting == "note" else line.syllables)) for line in lines]
        gaps = [length - prompt.length for length, prompt in zip(free_lengths(model, prompts), prompts, strict=True)]
        rows.append(
            [name, setting, str(sum(gap > 0 for gap in gaps)), str(sum(gap < 0 for gap in gaps)), str(len(gaps))]
        )
print(markdown(rows))
