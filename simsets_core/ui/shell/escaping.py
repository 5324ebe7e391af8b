"""Users' text in Streamlit's Markdown."""

import re


def plain(text: object) -> str:
    """`text` as Markdown that shows it to the letter. Use it on anything from a user or a file."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(str(text).split()))
    # Bare addresses and :shortcodes: are found after escapes are undone; a word joiner hides them.
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped)
