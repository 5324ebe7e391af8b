"""Text, legends and small tables as HTML, with every word escaped.

The browser's time goes by the number of Streamlit elements, and Markdown and st.dataframe are the slow ones.
Pages that must repaint at once join their text into few HTML elements.
"""

from collections.abc import Iterable, Sequence
from html import escape

import streamlit as st

from simsets_core.charts.theme import Look


def show_html(*parts: str) -> None:
    st.html(f'<div class="prose">{"".join(parts)}</div>')


def tag(name: str, text: object, style: str = "") -> str:
    """Nothing, if `text` is empty. `style` is a class of style.css."""
    opening = f'{name} class="{style}"' if style else name
    return f"<{opening}>{escape(str(text), quote=False)}</{name}>" if text != "" else ""


def help_html(text: str) -> str:
    """A question mark that shows `text` to a pointer, a finger or the keyboard."""
    return f'<span class="help" role="note" tabindex="0" aria-label="{escape(text)}"></span>'


def heading_html(title: str, chip: str, *more: str) -> str:
    """A page's title, a few words beside it, and `more` HTML on the same line."""
    return f'<div class="heading">{tag("h2", title)}{tag("span", chip, "chip")}{"".join(more)}</div>'


def folded_html(summary: str, parts: Sequence[str]) -> str:
    """`parts`, which are HTML, behind a click on `summary`; nothing if there are none."""
    return f"<details>{tag('summary', summary)}{''.join(parts)}</details>" if parts else ""


def labelled(heading: str, text: str) -> str:
    return f"<p>{tag('b', heading)} {escape(text, quote=False)}</p>"


def key_html(entries: Iterable[tuple[Look, str]], more: str = "") -> str:
    """A legend that wraps on a narrow screen, as a chart's own cannot. `more` is HTML to end it with."""
    items = "".join(
        f'<span><b style="background:{look.fill};color:{look.ink}">{look.sign or "&nbsp;"}</b>{escape(words)}</span>'
        for look, words in entries
    )
    return f'<div class="key">{items}{more}</div>'


def table_html(rows: Sequence[Sequence[object]]) -> str:
    """The first row is the header."""
    head, *body = ([escape(str(cell)) for cell in row] for row in rows)
    lines = "".join(
        f'<tr><th scope="row">{first}</th><td>{"</td><td>".join(rest)}</td></tr>' for first, *rest in body
    )
    return f'<div class="table"><table><thead><tr><th>{"</th><th>".join(head)}</th></tr></thead>{lines}</table></div>'
