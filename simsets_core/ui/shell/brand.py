"""The product's name and mark: a staircase of cells, as a set looks over the years."""

import streamlit as st

from simsets_core.charts.theme import ACCENT, SUBJECT

_OPACITIES = ((1, 0.5, 0.18), (0.5, 1, 0.5), (0.18, 0.5, None))
_CELLS = "".join(
    f'<rect x="{11 * column}" y="{11 * row}" width="10" height="10" rx="2.4" '
    + (f'fill="{SUBJECT}" opacity="{opacity}"/>' if opacity else f'fill="{ACCENT}"/>')
    for row, opacities in enumerate(_OPACITIES)
    for column, opacity in enumerate(opacities)
)
_NAME = (
    '<text x="41" y="25" textLength="98" lengthAdjust="spacingAndGlyphs" font-size="25" font-weight="700" '
    f'font-family="system-ui, sans-serif" fill="{SUBJECT}">SimSets</text>'
)


def _picture(width: int, content: str) -> str:
    size = f'width="{width}" height="32" viewBox="0 0 {width} 32"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{content}</svg>'


MARK = _picture(32, _CELLS)
"""As SVG, for a page's icon."""


def show_brand() -> None:
    st.logo(_picture(140, _CELLS + _NAME), size="medium")
