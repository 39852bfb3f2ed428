"""Which moves and melismas suit which tones, after Guo et al. (2022)."""

from gagast.fit.tune import Contour

_FALL, _RISE = (-2, -1), (1, 2)
# [first tone][second tone], for tones 1 to 4 and the neutral tone.
_SUITED_MOVES = (
    ((-1, 0, 1), (-1, 0), _FALL, (1,), (-1, 0)),
    ((0, 1), (0, 1), _FALL, (1,), (-1, 0)),
    (_RISE, _RISE, _FALL, (2,), _RISE),
    ((2,), (2,), _FALL, _FALL, _FALL),
    ((0, 1), (0, 1), _FALL, _RISE, (-1, 0, 1)),
)
_SUITED_TONES: dict[Contour, tuple[int, ...]] = {
    "level": (1, 2, 3, 4, 5),
    "rise": (2, 3),
    "dip": (3,),
    "fall": (4,),
    "peak": (),
}


def suited_moves(first: int, second: int) -> tuple[int, ...]:
    return _SUITED_MOVES[first - 1][second - 1]


def is_contrary(move: int, first: int, second: int) -> bool:
    """The move goes against every suited direction, which is when a word is misheard."""
    return all(move * suited < 0 for suited in suited_moves(first, second))


def is_stray_leap(move: int, first: int, second: int) -> bool:
    """A leap that no suited move even leans toward. It misleads too, as 归来 sung up a fifth becomes 鬼来."""
    return abs(move) == 2 and all(move * suited <= 0 for suited in suited_moves(first, second))


def move_score(move: int, first: int, second: int) -> float:
    """The paper's soft fit: 1 for a suited move, less a quarter for each class that it is off."""
    return 1 - min(abs(move - suited) for suited in suited_moves(first, second)) / 4


def melisma_suits(contour: Contour, tone: int) -> bool:
    return tone in _SUITED_TONES[contour]
