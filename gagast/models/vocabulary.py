"""The tokens of a model: five special ones, then the Mandarin pieces, then the rest.

The order lets the decoder score Mandarin over a short prefix of the vocabulary.
"""

import re

from sentencepiece import SentencePieceProcessor

from gagast.mandarin.characters import is_han

SPECIALS = ("<pad>", "<s>", "</s>", "<unk>", "<mask>")
PAD, START, END, UNKNOWN, MASK = range(len(SPECIALS))
FILE_NAME = "vocabulary.model"


class Vocabulary:
    def __init__(self, serialised: bytes) -> None:
        self.serialised = serialised
        self._processor = SentencePieceProcessor(model_proto=serialised)
        self.pieces: list[str] = self._processor.id_to_piece(list(range(len(self._processor))))
        self.mandarin: list[str] = [""] * len(SPECIALS) + [piece for piece in self.pieces if is_han(piece)]
        """The characters that each token writes, for the tokens that Mandarin may use."""

    def __len__(self) -> int:
        return len(self.pieces)

    def encode_mandarin(self, text: str) -> list[int]:
        return list(self._processor.encode(text))

    def encode_english(self, line: str) -> list[int]:
        """A line's first capital says nothing, so its first word takes whichever case is fewer pieces."""
        first = re.match(r"[A-Za-z]*", line)
        assert first is not None
        word, rest = first[0], line[first.end() :]
        cases = ["I"] if word in ("i", "I") else [word.lower(), word.capitalize()]
        return min((self._processor.encode(f" {case}{rest}") for case in cases), key=len)

    def decode(self, tokens: list[int]) -> str:
        return str(self._processor.decode(tokens)).strip()


def source_tokens(*segments: list[int]) -> list[int]:
    """What the encoder reads: a line, or an English line and then Mandarin to work from."""
    return [START, *(token for segment in segments if segment for token in (*segment, END))]
