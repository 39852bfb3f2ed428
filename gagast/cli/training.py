"""gagast prepare and gagast train"""

import argparse
from typing import Any


def add_to(commands: Any) -> None:
    for name, run, purpose in (
        ("prepare", prepare, "clean and tokenise text for training"),
        ("train", train, "train a model, or go on with a run that stopped"),
    ):
        parser = commands.add_parser(name, help=purpose)
        parser.add_argument("recipe", metavar="RECIPE.toml")
        parser.set_defaults(run=run)


def prepare(args: argparse.Namespace) -> None:
    from gagast.training.prepare import prepare
    from gagast.training.recipes import DataRecipe, read_recipe

    for corpus in prepare(read_recipe(args.recipe, DataRecipe)):
        dropped = ", ".join(f"{count:,} {reason}" for reason, count in corpus.dropped.items()) or "nothing"
        print(f"{corpus.name}: {corpus.train:,} to train, {corpus.valid:,} to validate; dropped {dropped}")


def _report(record: dict[str, Any]) -> None:
    from tqdm import tqdm

    losses = "".join(f", {name} {loss:.3f}" for name, loss in record["validation"].items())
    tqdm.write(f"{record['stage']} step {record['step']}, {record['seconds']} s: training {record['loss']:.3f}{losses}")


def train(args: argparse.Namespace) -> None:
    from gagast.training.recipes import TrainingRecipe, read_recipe
    from gagast.training.train import train

    print(f"The model is in {train(read_recipe(args.recipe, TrainingRecipe), _report)}")
