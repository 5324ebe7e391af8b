"""Long labels, shortened so that they still differ."""

from collections import Counter
from collections.abc import Sequence
from os.path import commonprefix


def shortened(labels: Sequence[str], longest: int) -> list[str]:
    """Each of `labels` in at most `longest` letters. Those whose beginnings look alike keep the part that differs."""
    short = [_cut(label, longest) for label in labels]
    for alike, count in Counter(short).items():
        if count > 1:
            at = [index for index, text in enumerate(short) if text == alike]
            shared, head = commonprefix([labels[index] for index in at]), longest // 3
            # From the start of the word in which they part, if that leaves room for the difference.
            word = shared.rfind(" ") + 1
            start = word if len(shared) - word < head else len(shared) - 2
            for index in at:
                short[index] = _cut(f"{shared[:head].rstrip()}…{labels[index][start:]}", longest)
    repeated = Counter(short)
    return [
        text if repeated[text] == 1 else f"{_cut(text, longest - len(f' #{place}'))} #{place}"
        for place, text in enumerate(short, 1)
    ]


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1].rstrip()}…"
