"""Any transformers sequence-to-sequence or causal model, as a writer for gagast's search."""

import inspect
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from torch import Tensor
from transformers.modeling_outputs import BaseModelOutput

from gagast.decoding.search import IMPOSSIBLE, follow
from gagast.english.spelling import modernise
from gagast.errors import GagastError
from gagast.models.hardware import choose_device, choose_dtype
from gagast.models.interface import Prompt
from gagast.models.spelling import BETWEEN, OPENING, Move, moves, token_bytes

# The token that starts Chinese output, and the tokenizer's name for English: NLLB, mBART-50, M2M-100.
_LANGUAGE_CODES = {"zho_Hans": "eng_Latn", "zh_CN": "en_XX", "__zh__": "en"}
_MARIAN_CODE = ">>cmn_Hans<<"
_ENDINGS = {
    mark.encode() for mark in ("\n", "\n\n", ".", ",", "!", "?", "。", "，", "！", "？", "；", "。\n", "。\n\n")
}
_EXAMPLES = "English: The river runs\nChinese: 河水在流淌\n\nEnglish: I will wait for you\nChinese: 我会等着你\n\n"
_FEWEST_CHARACTERS = 20


class HubModel:
    def __init__(self, name: str, device: str = "auto", precision: str = "auto") -> None:
        self.device = choose_device(device)
        transformers.logging.set_verbosity_error()
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            kind = (
                transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
            )
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            dtype = choose_dtype(self.device, precision)
            self.network: Any = kind.from_pretrained(name, dtype=dtype, use_safetensors=True, trust_remote_code=False)
        except (OSError, ValueError, KeyError, RuntimeError, ImportError) as error:
            raise GagastError(f"Cannot load the model {name}: {str(error).strip().splitlines()[0]}") from None
        self.network.to(self.device).eval()
        size = self.network.get_output_embeddings().weight.shape[0]
        pieces = self.tokenizer.convert_ids_to_tokens(list(range(min(size, len(self.tokenizer)))))
        spelt = token_bytes(pieces)
        # Move 0 is the search's idle token, and move 1 ends the line.
        table = [Move(0, "", b"idle", BETWEEN), Move(0, "", BETWEEN, BETWEEN), *moves(spelt)]
        self.texts = [move.text for move in table]
        if len(set("".join(self.texts))) < _FEWEST_CHARACTERS:
            raise GagastError(f"The model {name} cannot write Chinese: its vocabulary has no characters.")
        states = {OPENING: 0, BETWEEN: 1}
        columns = [
            (token, len(text), states.setdefault(before, len(states)), states.setdefault(after, len(states)))
            for token, text, before, after in table
        ]
        self.tokens, self.widths, self.before, self.after = torch.tensor(columns, device=self.device).T.contiguous()
        self.widths[1] = 1
        ends = self.network.generation_config.eos_token_id
        ends = {*(ends if isinstance(ends, list) else [ends]), self.tokenizer.eos_token_id} - {None}
        self.endings = torch.tensor(
            sorted(ends | {i for i, each in enumerate(spelt) if each in _ENDINGS}), device=self.device
        )
        self.rows = 64 if self.device.type == "cpu" else 256
        self._pieces = {piece: token for token, piece in enumerate(pieces)}

    def inputs(self, prompts: Sequence[Prompt]) -> tuple[list[list[int]], list[int]]:
        """What the model reads for each prompt, and the tokens that a sequence-to-sequence decoder starts with."""
        config, tokenizer = self.network.config, self.tokenizer
        lines = [modernise(prompt.english) for prompt in prompts]
        if not config.is_encoder_decoder:
            return [self._causal_input(line, prompt.length) for line, prompt in zip(lines, prompts, strict=True)], []
        start = self.network.generation_config.decoder_start_token_id
        opening = [tokenizer.eos_token_id if start is None else start]
        if code := next((code for code in _LANGUAGE_CODES if code in self._pieces), None):
            tokenizer.src_lang = _LANGUAGE_CODES[code]
            opening.append(self._pieces[code])
        elif _MARIAN_CODE in getattr(tokenizer, "supported_language_codes", ()):
            lines = [f"{_MARIAN_CODE} {line}" for line in lines]
        elif "t5" in config.model_type:
            lines = [f"translate English to Chinese: {line}" for line in lines]
        return tokenizer(lines)["input_ids"], opening

    def _causal_input(self, line: str, length: int) -> list[int]:
        tokenizer = self.tokenizer
        if not tokenizer.chat_template:
            return list(tokenizer(f"{_EXAMPLES}English: {line}\nChinese:")["input_ids"])
        # Hunyuan-MT knows one instruction only, and its template ends by itself.
        hunyuan = "hunyuan" in self.network.config.model_type
        ask = (
            "把下面的文本翻译成中文，不要额外解释。"
            if hunyuan
            else f"把这句英文歌词译成{length}个字的中文歌词，只写译文，不加标点。"
        )
        messages = [{"role": "user", "content": f"{ask}\n\n{line}"}]
        text = tokenizer.apply_chat_template(
            messages, tokenize=False, add_generation_prompt=not hunyuan, enable_thinking=False
        )
        return list(tokenizer(text, add_special_tokens=False)["input_ids"])

    def decoder(self, prompts: Sequence[Prompt]) -> "HubSteps":
        return HubSteps(self, prompts)


class HubSteps:
    """Each line has one place more than its characters, for the move that ends it.

    That move is as likely as the model thinks the line complete, so a line that is merely cut short loses.
    """

    uniform = False

    def __init__(self, model: HubModel, prompts: Sequence[Prompt]) -> None:
        self._model, self.widths, self.lengths = model, model.widths, [prompt.length + 1 for prompt in prompts]
        rows, opening = model.inputs(prompts)
        self._seq2seq = bool(opening)
        padding = "right" if self._seq2seq else "left"
        pad = torch.nn.utils.rnn.pad_sequence
        self._mask = pad([torch.ones(len(row), dtype=torch.long) for row in rows], True, 0, padding).to(model.device)
        self._next = pad([torch.tensor(row) for row in rows], True, 0, padding).to(model.device)
        if self._seq2seq:
            with torch.inference_mode():
                self._encoded = model.network.get_encoder()(input_ids=self._next, attention_mask=self._mask)[0]
            self._next = torch.tensor([opening] * len(rows), device=model.device)
        self._cache: Any = None
        self._states = torch.zeros(len(rows), 1, dtype=torch.long, device=model.device)

    def _logits(self) -> Tensor:
        if self._seq2seq:
            inputs = {"encoder_outputs": BaseModelOutput(self._encoded), "decoder_input_ids": self._next}
        else:
            places = (self._mask.cumsum(1) - 1).clamp(min=0)[:, -self._next.shape[1] :]
            inputs = {"input_ids": self._next, "position_ids": places, "logits_to_keep": 1}
        network = self._model.network
        # transformers is renaming this argument, and both names are in use.
        name = "cache" if "cache" in inspect.signature(network.forward).parameters else "past_key_values"
        output = network(**inputs, **{name: self._cache}, attention_mask=self._mask, use_cache=True)
        self._cache = next(value for value in output.values() if isinstance(value, transformers.Cache))
        return output.logits[:, -1]

    def log_probabilities(self, tokens: Tensor, left: Tensor) -> Tensor:
        model = self._model
        if self._cache is not None:
            self._next, self._states = model.tokens[tokens].view(-1, 1), model.after[tokens]
            if not self._seq2seq:
                self._mask = torch.cat([self._mask, torch.ones_like(self._next)], 1)
        theirs = self._logits().log_softmax(-1, torch.float32).view(*tokens.shape, -1)
        ours = theirs[..., model.tokens]
        state, room = self._states[..., None], left[..., None] - 1
        allowed = (model.before == state) | ((state == 0) & (model.before == 1))
        ours.masked_fill_(~allowed | (model.widths + (model.after > 1) > room) | (room == 0), IMPOSSIBLE)
        ours[..., 1] = torch.where(left == 1, theirs[..., model.endings].logsumexp(-1), IMPOSSIBLE)
        return ours

    def keep(self, parents: Tensor) -> None:
        places = torch.arange(self._states.numel(), device=parents.device).view_as(self._states)
        rows = follow(places, parents).flatten()
        self._cache.reorder_cache(rows)
        self._mask = self._mask[rows]
        if self._seq2seq:
            self._encoded = self._encoded[rows]
