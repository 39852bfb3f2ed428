"""Intervals, paired tests and agreement. Each is seeded, and works on rows of counts that add up."""

from collections.abc import Callable, Sequence

import numpy as np

RESAMPLES, SEED = 1000, 0
SIGNATURE = f"resamples:{RESAMPLES}|seed:{SEED}"
Value = Callable[[np.ndarray], float]


def interval(rows: np.ndarray, value: Value) -> tuple[float, float]:
    """The middle 95% of the value over bootstrap resamples of the rows."""
    random, count = np.random.default_rng(SEED), len(rows)
    values = np.array(
        [value(np.bincount(random.integers(count, size=count), minlength=count) @ rows) for _ in range(RESAMPLES)]
    )
    known = values[~np.isnan(values)]
    low, high = np.percentile(known, [2.5, 97.5]) if len(known) else (np.nan, np.nan)
    return float(low), float(high)


def paired_p(first: np.ndarray, second: np.ndarray, value: Value) -> float:
    """Approximate randomisation: how often swapping the two systems' rows at random gives as large a difference."""
    random, totals, gaps = np.random.default_rng(SEED), (first.sum(0), second.sum(0)), second - first
    observed = abs(value(totals[0]) - value(totals[1]))
    moved = (random.integers(2, size=len(first)) @ gaps for _ in range(RESAMPLES))
    as_large = sum(abs(value(totals[0] + each) - value(totals[1] - each)) >= observed - 1e-12 for each in moved)
    return float("nan") if np.isnan(observed) else (as_large + 1) / (RESAMPLES + 1)


def agreement(units: Sequence[Sequence[float]]) -> float:
    """Krippendorff's alpha for interval data, from each rated thing's ratings. NaN with nothing to compare."""
    rated = [np.array(unit, float) for unit in units if len(unit) > 1]
    if not rated or (everything := np.concatenate(rated)).var() == 0:
        return float("nan")
    return float(1 - sum(len(unit) * unit.var(ddof=1) for unit in rated) / (len(everything) * everything.var(ddof=1)))


def rounded(value: float) -> float | None:
    """As JSON can hold it."""
    return None if np.isnan(value) else round(float(value), 4)
