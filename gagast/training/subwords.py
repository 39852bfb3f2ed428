"""Making a vocabulary: new BPE pieces, or a pretrained encoder's pieces cut down to those in use."""

import io
import string
from collections import Counter
from collections.abc import Iterable
from typing import Any

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from gagast.errors import GagastError
from gagast.mandarin.characters import is_han
from gagast.models import vocabulary as vocabularies
from gagast.models.folder import model_folder
from gagast.models.vocabulary import SPECIALS, Vocabulary
from gagast.training.pretrained import encoder_file
from gagast.training.recipes import VocabularyRecipe


def _ordered(model: Any, scores: dict[str, float]) -> Vocabulary:
    """The same kind of sentencepiece model with these pieces, in the order that `Vocabulary` needs."""
    del model.pieces[:]
    kinds = ModelProto.SentencePiece
    for piece in SPECIALS:
        model.pieces.add(piece=piece, type=kinds.UNKNOWN if piece == "<unk>" else kinds.CONTROL)
    for piece in sorted(scores, key=lambda piece: not is_han(piece)):
        model.pieces.add(piece=piece, score=scores[piece])
    # The text is clean already, and Mandarin has no space before it.
    model.normalizer_spec.Clear()
    model.normalizer_spec.add_dummy_prefix = model.normalizer_spec.remove_extra_whitespaces = False
    return Vocabulary(model.SerializeToString())


def _scores(model: Any) -> dict[str, float]:
    return {piece.piece: piece.score for piece in model.pieces if piece.type == ModelProto.SentencePiece.NORMAL}


def _learn_bpe(texts: Iterable[str], size: int) -> Vocabulary:
    written = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=(text if is_han(text) else f" {text}" for text in texts),
            model_writer=written,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=0.9999,
            max_sentencepiece_length=12,
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            minloglevel=2,
        )
    except RuntimeError:
        raise GagastError(f"A vocabulary of {size} is too small for the characters in this text.") from None
    model = ModelProto.FromString(written.getvalue())
    return _ordered(model, _scores(model))


def _cut_down(texts: Iterable[str], encoder: str, size: int, characters: int) -> Vocabulary:
    """Single Chinese characters, and the encoder's commonest English pieces."""
    serialised = encoder_file(encoder, "sentencepiece.bpe.model").read_bytes()
    processor, model = SentencePieceProcessor(model_proto=serialised), ModelProto.FromString(serialised)
    chinese: Counter[str] = Counter()
    english: Counter[str] = Counter()
    for text in texts:
        if is_han(text):
            chinese.update(text)
        else:
            english.update(processor.encode(text, out_type=str))
    scores = _scores(model)
    wanted = [character for character, _ in chinese.most_common(characters)]
    wanted += ["▁", *string.ascii_letters, *string.digits, *",.;:!?'-"]
    wanted += [piece for piece, _ in english.most_common() if piece in scores]
    kept = list(dict.fromkeys(wanted))[: size - len(SPECIALS)]
    return _ordered(model, {piece: scores.get(piece, -20.0) for piece in kept})


def make_vocabulary(recipe: VocabularyRecipe, texts: Iterable[str]) -> Vocabulary:
    if recipe.model:
        return Vocabulary((model_folder(recipe.model) / vocabularies.FILE_NAME).read_bytes())
    if recipe.encoder:
        return _cut_down(texts, recipe.encoder, recipe.size, recipe.characters)
    return _learn_bpe(texts, recipe.size)
