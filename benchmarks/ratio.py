"""Estimates the ratio of two totals from a seeded sample, with its confidence interval.

The items are cut into bands, and each round draws one from each band, with a chance in proportion to its size. The
variance is that within the bands, of the ratio's linearisation: Cochran, Sampling Techniques, chapters 6 and 9A.
"""

import math
import random
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

CONFIDENCE = 0.9

Band = Mapping[str, float]  # the size of each item
Pair = tuple[float, float]  # the numerator's and the denominator's part


@dataclass(frozen=True)
class Ratio:
    numerator: float
    denominator: float
    low: float
    high: float

    @property
    def value(self) -> float:
        return self.numerator / self.denominator

    @property
    def reach(self) -> float:
        """How far the interval's further end lies from the estimate, as a share of that."""
        return self.high / self.value - 1


def cut_into_bands(sizes: Band, count: int) -> list[Band]:
    """Cut the items, in their order, into at most this many bands of about equal size."""
    total = sum(sizes.values())
    bands: list[dict[str, float]] = [{} for _ in range(count)]
    before = 0.0
    for name, size in sizes.items():
        bands[int(count * (before + size / 2) / total)][name] = size
        before += size
    return [band for band in bands if band]


def draw_one(band: Band, chance: random.Random) -> tuple[str, float]:
    """Return an item, and how many times itself it stands for."""
    (name,) = chance.choices(list(band), list(band.values()))
    return name, sum(band.values()) / band[name]


def estimate(bands: Sequence[Sequence[Pair]]) -> Ratio:
    """Each band has two or more estimates of its own totals, one from each round."""
    numerator = sum(statistics.fmean(above for above, _ in band) for band in bands)
    denominator = sum(statistics.fmean(below for _, below in band) for band in bands)
    variances = []  # of the ratio's logarithm, from each band
    for band in bands:
        residuals = [above / numerator - below / denominator for above, below in band]
        variances.append(statistics.variance(residuals) / len(band))
    variance = sum(variances)
    factor = 1.0
    if variance:
        # Satterthwaite's degrees of freedom, which are few if one band has most of the variance.
        freedom = variance**2 / sum(each**2 / (len(band) - 1) for each, band in zip(variances, bands, strict=True))
        factor = math.exp(student_quantile((1 + CONFIDENCE) / 2, freedom) * math.sqrt(variance))
    ratio = numerator / denominator
    return Ratio(numerator, denominator, ratio / factor, ratio * factor)


def student_quantile(share: float, freedom: float) -> float:
    """By the series of Abramowitz and Stegun, 26.7.5."""
    z = statistics.NormalDist().inv_cdf(share)
    terms = [
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    ]
    return sum(term / freedom**power for power, term in enumerate(terms))
