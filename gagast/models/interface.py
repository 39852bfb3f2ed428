"""What the rest of gagast needs from a model that writes Mandarin."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from gagast.mandarin.rhymes import NO_RHYME

if TYPE_CHECKING:
    import torch

    from gagast.decoding.search import Decoder


@dataclass(frozen=True)
class Prompt:
    english: str
    """Empty to fill in a Mandarin line with no English beside it."""
    length: int
    pattern: str = ""
    """The line so far, with BLANK for each character to write."""
    draft: str = ""
    """Another wording, of any length, to work from."""
    rhyme: int = NO_RHYME


class Writer(Protocol):
    @property
    def texts(self) -> list[str]:
        """The characters that each token writes."""
        ...

    @property
    def device(self) -> "torch.device": ...

    @property
    def rows(self) -> int:
        """How many hypotheses to decode at once."""
        ...

    def decoder(self, prompts: Sequence[Prompt]) -> "Decoder": ...
