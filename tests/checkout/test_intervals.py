"""The benchmarks' estimate of a ratio, on made-up builds whose true ratio is known."""

import random

import pytest

from benchmarks.ratio import cut_into_bands, draw_one, estimate, student_quantile


@pytest.mark.parametrize(("freedom", "tabled"), [(2, 2.920), (5, 2.015), (30, 1.697)])
def test_students_quantile(freedom, tabled):
    assert student_quantile(0.95, freedom) == pytest.approx(tabled, rel=0.005)


def test_the_interval_holds_the_true_ratio_about_nine_times_in_ten():
    chance = random.Random(0)
    ours = {str(number): chance.lognormvariate(3, 1) for number in range(300)}
    plain = {name: seconds * chance.uniform(1, 4) for name, seconds in ours.items()}
    guessed = {name: seconds * chance.uniform(0.5, 2) for name, seconds in ours.items()}
    truth = sum(plain.values()) / sum(ours.values())
    bands = cut_into_bands(guessed, 12)
    assert sorted(name for band in bands for name in band) == sorted(ours)
    hits = 0
    for _ in range(400):
        draws = [[draw_one(band, chance) for _ in range(2)] for band in bands]
        ratio = estimate([[(weight * plain[name], weight * ours[name]) for name, weight in band] for band in draws])
        hits += ratio.low <= truth <= ratio.high
    assert 0.86 <= hits / 400 <= 0.96
