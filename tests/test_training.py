import gzip
import itertools
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scoring import sung

import gagast
from gagast import GagastError
from gagast.models.folder import load_model
from gagast.models.vocabulary import MASK, Vocabulary
from gagast.training.examples import masked
from gagast.training.optimisers import learning_rate
from gagast.training.prepare import prepare
from gagast.training.recipes import DataRecipe, TrainingRecipe, read_recipe
from gagast.training.shards import Shard
from gagast.training.train import train

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The tiny recipe with its data prepared, and the model that it makes."""
    folder = tmp_path_factory.mktemp("tiny")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        prepare(read_recipe("preprocessing/tiny.toml", DataRecipe).model_copy(update={"output": str(folder)}))
    recipe = read_recipe(ROOT / "recipes/tiny.toml", TrainingRecipe).model_copy(update={"data": str(folder)})
    return recipe, train(into(recipe, folder / "run"))


def into(recipe, folder, **changes):
    return recipe.model_copy(update={"output": str(folder), **changes})


def weights(folder):
    return load_model(folder)[0].state_dict()


def test_prepare_reports_what_it_drops(write, tmp_path):
    rows = [
        "Good night\t晚安",
        "good night!\t晚安。",
        "月亮來了\tThe moon is here",
        "Привет\t你好",
        "",
        "Secret line\t秘密",
        "Yes\t" + "是" * 30,
    ]
    corpus = {"tsv": [str(write("a.tsv.gz", gzip.compress("\r\n".join(rows).encode())))]}
    settings = {"output": str(tmp_path / "data"), "validation": 0, "exclude": [str(write("test.txt", "SECRET LINE."))]}
    (report,) = prepare(DataRecipe(**settings, vocabulary={"size": 100}, corpora={"mine": corpus}))
    assert report.dropped == {"duplicate": 1, "wrong language": 1, "empty": 1, "in a test set": 1, "length ratio": 1}
    vocabulary, shard = (
        Vocabulary((tmp_path / "data/vocabulary.model").read_bytes()),
        Shard(tmp_path / "data", "mine", "train"),
    )
    assert (len(shard), vocabulary.decode(shard[1]["zh"]), vocabulary.decode(shard[1]["en"]).lower()) == (
        2,
        "月亮来了",
        "the moon is here",
    )


def test_parallel_files_must_match(write, tmp_path):
    corpus = {"english": [str(write("a.en", "one\ntwo\n"))], "chinese": [str(write("a.zh", "一\n"))]}
    with pytest.raises(GagastError, match="different numbers of lines"):
        prepare(DataRecipe(output=str(tmp_path / "data"), corpora={"mine": corpus}))


@given(st.integers(1, 40), st.integers(0, 1000))
def test_infilling_hides_its_share_with_one_mask_a_span(length, seed):
    noised = masked(list(range(10, 10 + length)), 0.3, 3.5, np.random.default_rng(seed))
    kept = [token for token in noised if token != MASK]
    assert kept == sorted(kept) and abs(length - len(kept) - 0.3 * length) <= 1
    assert MASK in noised and (MASK, MASK) not in itertools.pairwise(noised)


def test_the_papers_schedule():
    stage = read_recipe(ROOT / "recipes/paper.toml", TrainingRecipe).stages[0]
    assert [learning_rate(stage, step) for step in (0, 4000, 16000, 10**18)] == pytest.approx(
        [1e-7, 3e-4, 1.5e-4, 1e-9]
    )


def test_every_shipped_recipe_is_valid():
    for folder, kind in (("recipes", TrainingRecipe), ("preprocessing", DataRecipe)):
        assert all(read_recipe(path, kind).output.startswith("runs/") for path in (ROOT / folder).glob("*.toml"))


def test_a_mistake_in_a_recipe_is_named(write):
    with pytest.raises(GagastError, match=r"stages\.0\.stepz"):
        read_recipe(
            write("r.toml", (ROOT / "recipes/tiny.toml").read_text().replace("dropout", "stepz")), TrainingRecipe
        )


def test_a_trained_model_with_subwords_translates(tiny, score):
    history = json.loads((tiny[1].parent / "history.json").read_text())
    assert history[-1]["validation"]["pairs translate"] < history[0]["validation"]["pairs translate"]
    assert (tiny[1].parent / "losses.png").read_bytes().startswith(b"\x89PNG")
    assert max(map(len, load_model(tiny[1])[1].mandarin)) > 1
    assert [
        len(entry.mandarin)
        for entry in gagast.translate(score(sung("I walk a-lone to-night", "Good night")), model=tiny[1]).lines
    ] == [6, 2]


def test_a_stopped_run_resumes_to_the_same_weights(tiny, tmp_path):
    def stop(record):
        if record["step"] == 8:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(into(tiny[0], tmp_path), stop)
    torch.testing.assert_close(weights(train(into(tiny[0], tmp_path))), weights(tiny[1]), rtol=0, atol=0)


def test_a_changed_recipe_does_not_resume_the_old_run(tiny):
    with pytest.raises(GagastError, match="another recipe"):
        train(into(tiny[0], tiny[1].parent, seed=5))


def test_two_processes_match_one(tiny, tmp_path, write):
    text = (ROOT / "recipes/tiny.toml").read_text().replace('"runs/tiny-data"', repr(tiny[0].data))
    recipe = write("r.toml", text.replace('"runs/tiny"', repr(str(tmp_path))))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    subprocess.run(
        [*launch, "-m", "gagast", "train", recipe],
        check=True,
        timeout=300,
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
    )
    torch.testing.assert_close(weights(tmp_path / "pairs"), weights(tiny[1]), rtol=0, atol=1e-3)


def test_fine_tuning_stops_early_at_its_best(tiny, tmp_path):
    stage = tiny[0].stages[1].model_copy(update={"steps": 500, "rate": 0.3, "validate_every": 1, "patience": 2})
    train(into(tiny[0], tmp_path, model=str(tiny[1]), stages=[stage]))
    losses = [record["validation"]["pairs translate"] for record in json.loads((tmp_path / "history.json").read_text())]
    assert len(losses) < 500 and min(losses) == losses[-3]


def test_a_model_refuses_data_in_another_vocabulary(tiny, tmp_path):
    with pytest.raises(GagastError, match="another vocabulary"):
        train(into(tiny[0], tmp_path, model="builtin"))
