"""What each clash between words and tune costs, in the same unit as the model's log-probabilities.

The search tabulates these methods, and `findings` calls them on a finished line.
"""

import math
from dataclasses import dataclass
from typing import ClassVar

from gagast.fit.tones import is_contrary, is_stray_leap, melisma_suits, move_score, suited_moves
from gagast.fit.tune import Contour, Slot


@dataclass(frozen=True)
class Rules:
    """Each field is the weight of one rule."""

    tone: float = 1.0
    melisma: float = 1.0
    rest: float = 1.0
    stress: float = 1.0
    vowel: float = 1.0

    sandhi: ClassVar[bool] = True

    def move_cost(self, move: int, first: int, second: int, content: bool) -> float:
        """`content` is whether either syllable carries meaning rather than grammar."""
        if is_contrary(move, first, second):
            return self.tone * (2.2 if content else 1.8)
        if is_stray_leap(move, first, second):
            return self.tone * (1.2 if content else 1.0)
        return self.tone * (move not in suited_moves(first, second))

    def melisma_cost(self, contour: Contour, tone: int) -> float:
        return self.melisma * (not melisma_suits(contour, tone))

    def split_cost(self, slot: Slot) -> float:
        """For a word that goes on after this slot."""
        return self.rest * (1.0 if slot.rest else 0.3 * slot.pause)

    def weak_cost(self, slot: Slot) -> float:
        """For an unstressed syllable here."""
        return self.stress * (slot.long + 0.5 * slot.strong)

    def closed_cost(self, slot: Slot) -> float:
        """For a closed vowel here."""
        return self.vowel * (slot.long and slot.high)


def _log_cost(score: float) -> float:
    return -math.log(max(score, 0.01))


@dataclass(frozen=True)
class PaperRules(Rules):
    """GagaST's own costs: λ·log(max(score, 0.01)) for each rule, on dictionary tones."""

    tone: float = 0.5
    rest: float = 1.5
    stress: float = 0.0
    vowel: float = 0.0

    sandhi: ClassVar[bool] = False

    def move_cost(self, move: int, first: int, second: int, content: bool) -> float:
        return self.tone * _log_cost(move_score(move, first, second))

    def melisma_cost(self, contour: Contour, tone: int) -> float:
        return self.melisma * _log_cost(melisma_suits(contour, tone))

    def split_cost(self, slot: Slot) -> float:
        return self.rest * _log_cost(1.0 if not slot.rest else 0.5 if slot.rest < 2 else 0.0)
