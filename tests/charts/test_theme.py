import itertools
import re
import tomllib
from pathlib import Path

import numpy as np
import pytest

from simsets_core.charts import theme
from simsets_core.charts.figure.looks import MEANINGS, PALETTE
from simsets_core.sets.result import AS_GOOD, CONTROL, HIGHER, IN_SET, LOWER, NOT_ALLOWED, TOO_CLOSE

THEME = tomllib.loads((Path(__file__).parents[2] / ".streamlit/config.toml").read_text())["theme"]
PAGES = [THEME["light"], THEME["dark"]]
# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISIONS = {
    "normal": np.eye(3),
    "protanopia": [
        [0.152286, 1.052583, -0.204868],
        [0.114503, 0.786281, 0.099216],
        [-0.003882, -0.048116, 1.051998],
    ],
    "deuteranopia": [
        [0.367322, 0.860646, -0.227968],
        [0.280085, 0.672501, 0.047413],
        [-0.01182, 0.04294, 0.968881],
    ],
    "tritanopia": [
        [1.255528, -0.076749, -0.178779],
        [-0.078411, 0.930809, 0.147602],
        [0.004733, 0.691367, 0.3039],
    ],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def srgb(colour, page):
    colour = page["textColor"] if colour == theme.INK else colour
    if colour.startswith("#"):
        return np.array(list(bytes.fromhex(colour[1:]))) / 255
    *channels, opacity = map(float, re.findall(r"[\d.]+", colour))
    return opacity * np.array(channels) / 255 + (1 - opacity) * srgb(page["backgroundColor"], page)


def linear(colour, page):
    values = srgb(colour, page)
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def contrast(one, other, page):
    dim, bright = sorted(TO_XYZ[1] @ linear(colour, page) for colour in (one, other))
    return (bright + 0.05) / (dim + 0.05)


def lab(colour, page, vision):
    xyz = TO_XYZ @ np.clip(VISIONS[vision] @ linear(colour, page), 0, 1) / TO_XYZ.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("page", PAGES, ids=["light", "dark"])
@pytest.mark.parametrize("vision", VISIONS)
def test_colours_that_stand_side_by_side_differ(page, vision):
    cells = [theme.LOOKS[name].fill for name in (CONTROL, IN_SET, TOO_CLOSE, LOWER, NOT_ALLOWED)]
    pairs = [
        *itertools.combinations(cells, 2),
        (theme.LOOKS[HIGHER].fill, theme.LOOKS[LOWER].fill),
        (theme.EVENTS, theme.HARMS),
        (theme.SUBJECT, theme.ACCENT),
    ]
    for pair in pairs:
        assert np.linalg.norm(np.subtract(*(lab(colour, page, vision) for colour in pair))) > 10, pair


@pytest.mark.parametrize("page", PAGES, ids=["light", "dark"])
def test_signs_and_lines_have_the_contrast_that_wcag_asks_of_graphics(page):
    for look in (*PALETTE, *theme.LOOKS.values()):
        assert contrast(look.ink, look.fill, page) >= 3, look
    for colour in theme.SERIES:
        assert contrast(colour, page["backgroundColor"], page) >= 3, colour


@pytest.mark.parametrize("page", PAGES, ids=["light", "dark"])
def test_the_surer_a_cell_the_more_it_stands_out(page):
    fills = [PALETTE[MEANINGS.index(name)].fill for name in (CONTROL, AS_GOOD, TOO_CLOSE, NOT_ALLOWED)]
    contrasts = [contrast(fill, page["backgroundColor"], page) for fill in fills]
    assert contrasts == sorted(contrasts, reverse=True)


def test_every_look_has_its_own_sign_and_the_page_has_the_charts_colours():
    assert len({look.sign for look in theme.LOOKS.values()}) == len(theme.LOOKS)
    assert THEME["chartCategoricalColors"] == list(theme.SERIES)
