import re

import numpy as np
import pytest

from simsets_core.charts.labels import shortened
from simsets_core.charts.numbers import amount, signed_to


@pytest.mark.parametrize(
    ("value", "written"),
    [
        (280, "280"),
        (12345.6, "12,346"),
        (0.4, "0.4"),
        (0.00031, "0.00031"),
        (9.96, "10"),
        (-2.54, "−2.5"),
        (0, "0"),
    ],
)
def test_amounts_are_plain_digits(value, written):
    assert amount(value) == written


def test_no_amount_has_an_exponent_or_rounds_to_nothing():
    for value in 10 ** np.random.default_rng(0).uniform(-9, 9, 500):
        assert re.fullmatch(r"[\d,]+(\.\d*[1-9])?", amount(value))
        assert float(amount(value).replace(",", "")) == pytest.approx(value, rel=0.05)


def test_differences_have_the_digits_that_their_half_widths_can_tell():
    differences = np.array([-1234.5678, 0.25])
    assert signed_to(np.array([370.0, np.inf]), differences)(-1234.5678) == "−1,235"
    assert signed_to(np.array([0.004]), differences)(0.25) == "+0.2500"
    assert signed_to(np.zeros(2), np.array([0.0123, 0]))(0.0123) == "+0.0123"


def test_long_labels_keep_the_part_that_differs():
    labels = [f"Replace the whole compressor assembly with the {kit} kit" for kit in ("cheap", "dear")]
    assert shortened([*labels, "Wait"], 24) == [
        "Replace the wh…cheap kit",
        "Replace the who…dear kit",
        "Wait",
    ]


def test_shortened_labels_always_fit_and_differ():
    rng = np.random.default_rng(0)
    for _ in range(300):
        words = ["a", "b", "long-winded-word", "x" * 30]
        labels = list({" ".join(rng.choice(words, rng.integers(1, 7))) for _ in range(12)})
        short = shortened(labels, longest := int(rng.integers(12, 40)))
        assert len(set(short)) == len(labels)
        assert max(map(len, short)) <= longest
