"""Tiny random models with the architectures and tokenizers of real ones."""

import io
import json

import pytest
import sentencepiece
import torch
import transformers as hub
from scoring import sung
from tokenizers import pre_tokenizers

import gagast
from gagast.models.hub import HubModel
from gagast.models.interface import Prompt
from gagast.translation.pools import Request
from gagast.translation.searcher import Searcher

PIECES = [
    "▁",
    "▁我",
    "▁sun",
    *"天河水唱的不月亮好想你我风花雪山海星光歌心爱",
    "月亮",
    "好想你",
    "。",
    *"abcdefghijklmnopqrstuvwxyz",
]
SEQ2SEQ = {
    "d_model": 16,
    "encoder_layers": 1,
    "decoder_layers": 1,
    "encoder_attention_heads": 2,
    "decoder_attention_heads": 2,
}
SEQ2SEQ |= {"encoder_ffn_dim": 16, "decoder_ffn_dim": 16, "init_std": 0.5}
CAUSAL = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
}
CAUSAL |= {"head_dim": 8, "initializer_range": 0.5, "eos_token_id": 0, "pad_token_id": 0}
TEMPLATE = "{{ messages[0].content }}{% if add_generation_prompt %}A:{% endif %}"
TEMPLATE += "{% if enable_thinking is false %}<think></think>{% endif %}"


def marian(folder):
    written = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["the sun is here"]), model_writer=written, model_type="char", minloglevel=2
    )
    (spm := folder / "source.spm").write_bytes(written.getvalue())
    pieces = ["</s>", "<unk>", "<pad>", ">>cmn_Hans<<", *PIECES]
    (vocabulary := folder / "vocab.json").write_text(json.dumps({piece: i for i, piece in enumerate(pieces)}))
    config = hub.MarianConfig(vocab_size=len(pieces), pad_token_id=2, decoder_start_token_id=2, **SEQ2SEQ)
    return hub.MarianTokenizer(str(spm), str(spm), str(vocabulary)), hub.MarianMTModel(config)


def nllb(folder):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", *PIECES, "eng_Latn", "zho_Hans"]
    tokenizer = hub.NllbTokenizer(
        vocab={p: i for i, p in enumerate(pieces)}, merges=[], extra_special_tokens=pieces[-2:]
    )
    return tokenizer, hub.M2M100ForConditionalGeneration(hub.M2M100Config(vocab_size=len(tokenizer), **SEQ2SEQ))


def mbart(folder):
    tokenizer = hub.MBart50Tokenizer(vocab=[(piece, -1.0) for piece in ["<unk>", "<s>", "</s>", *PIECES]])
    return tokenizer, hub.MBartForConditionalGeneration(
        hub.MBartConfig(vocab_size=len(tokenizer), decoder_start_token_id=2, **SEQ2SEQ)
    )


def causal(config, template=None):
    """Its tokens are bytes, so every character takes three."""
    pieces = ["<|endoftext|>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = hub.GPT2Tokenizer(vocab={piece: i for i, piece in enumerate(pieces)}, merges=[])
    tokenizer.chat_template = template
    config.vocab_size = len(pieces)
    return tokenizer, hub.AutoModelForCausalLM.from_config(config)


MAKERS = {
    "marian": marian,
    "nllb": nllb,
    "mbart": mbart,
    "qwen3": lambda _: causal(hub.Qwen3Config(**CAUSAL), TEMPLATE),
    "hunyuan": lambda _: causal(hub.HunYuanDenseV1Config(**CAUSAL), TEMPLATE),
    "gpt2": lambda _: causal(hub.GPT2Config(n_embd=16, n_layer=1, n_head=2, eos_token_id=0, bos_token_id=0)),
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    made = {name: tmp_path_factory.mktemp(name) for name in MAKERS}
    for name, folder in made.items():
        torch.manual_seed(0)
        for each in MAKERS[name](folder):
            each.save_pretrained(folder)
    return made


@pytest.mark.parametrize("name", MAKERS)
def test_lengths_are_exact_alone_and_in_a_batch(folders, name):
    searcher = Searcher(HubModel(str(folders[name]), "cpu", "float32"))
    requests = [Request(Prompt("the sun is here today", 5)), Request(Prompt("sun", 2))]
    found = searcher.write(requests, gagast.Options(), 3)
    assert [{len(text) for text, _ in lines} for lines in found] == [{5}, {2}]
    alone = searcher.write(requests[1:], gagast.Options(), 3)[0]
    assert dict(alone) == pytest.approx(dict(found[1]), abs=1e-2)


@pytest.mark.parametrize(
    ("name", "source", "opening"),
    [
        ("marian", ">>cmn_Hans<<", ["<pad>"]),
        ("nllb", "eng_Latn", ["</s>", "zho_Hans"]),
        ("mbart", "en_XX", ["</s>", "zh_CN"]),
    ],
)
def test_language_codes(folders, name, source, opening):
    model = HubModel(str(folders[name]))
    (row,), start = model.inputs([Prompt("sun", 2)])
    assert model.tokenizer.convert_ids_to_tokens([row[0], *start]) == [source, *opening]


@pytest.mark.parametrize(
    ("name", "ending"), [("qwen3", "sunA:<think></think>"), ("hunyuan", "解释。\n\nsun<think></think>")]
)
def test_chat_templates_have_thinking_off(folders, name, ending):
    model = HubModel(str(folders[name]))
    assert model.tokenizer.decode(model.inputs([Prompt("sun", 2)])[0][0]).endswith(ending)


def test_a_hub_model_writes_the_song(folders, score):
    lines = gagast.translate(
        score(sung("The sun is bright", "all through the night")), model=folders["marian"], beam=2
    ).lines
    assert [(len(entry.mandarin), entry.source) for entry in lines] == [(4, "hub")] * 2
    assert set(lines[0].mandarin) <= set("".join(PIECES))
