"""Starting from a pretrained multilingual encoder of BERT's layout, from the hub or a folder."""

import json
from pathlib import Path

import torch
import torch.nn.functional as F
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from gagast.errors import GagastError
from gagast.models.network import Network
from gagast.models.vocabulary import Vocabulary

_LAYER = {
    "qkv": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "out": ("attention.output.dense",),
    "up": ("intermediate.dense",),
    "down": ("output.dense",),
    "attention_norm": ("attention.output.LayerNorm",),
    "feedforward_norm": ("output.LayerNorm",),
}


def encoder_file(encoder: str, name: str) -> Path:
    if (Path(encoder) / name).is_file():
        return Path(encoder) / name
    try:
        return Path(hf_hub_download(encoder, name))
    except (OSError, ValueError) as error:
        raise GagastError(f"Cannot get {name} of the encoder {encoder}: {str(error).splitlines()[0]}") from None


@torch.no_grad()
def start_from_encoder(network: Network, vocabulary: Vocabulary, encoder: str) -> None:
    """Take its embeddings and as many of its lower layers as the network has."""
    theirs = load_file(encoder_file(encoder, "model.safetensors"))
    pieces = json.loads(encoder_file(encoder, "tokenizer.json").read_bytes())["model"]["vocab"]
    row_of = {piece[0]: row for row, piece in enumerate(pieces)}
    try:
        words = theirs["embeddings.word_embeddings.weight"]
        words = words[[row_of.get(piece, row_of["<unk>"]) for piece in vocabulary.pieces]]
        places = theirs["embeddings.position_embeddings.weight"] + theirs["embeddings.token_type_embeddings.weight"][0]
        ours = {"embedding": words, "positions": places[: network.shape.positions]}
        for kind in ("weight", "bias"):
            ours[f"embedding_norm.{kind}"] = theirs[f"embeddings.LayerNorm.{kind}"]
            for i in range(network.shape.encoder_layers):
                for name, parts in _LAYER.items():
                    ours[f"encoder.{i}.{name}.{kind}"] = torch.cat(
                        [theirs[f"encoder.layer.{i}.{part}.{kind}"] for part in parts]
                    )
        network.load_state_dict(ours, strict=False)
    except (KeyError, RuntimeError):
        raise GagastError(f"{encoder} is not a BERT encoder with the recipe's width and enough layers.") from None
    characters = words[: len(vocabulary.mandarin)]
    network.mandarin.mul_(0.2).add_(F.normalize(characters - characters.mean(0)))
