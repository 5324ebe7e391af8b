"""Long labels, shortened so that they still differ."""

from collections import Counter
from collections.abc import Sequence


def shortened(labels: Sequence[str], longest: int) -> list[str]:
    """Each of `labels` in at most `longest` letters. Those whose beginnings look alike keep the part that differs."""
    short = [_cut(label, longest) for label in labels]
    for alike, count in Counter(short).items():
        if count > 1:
            places = [place for place, text in enumerate(short) if text == alike]
            start = _parting([labels[place] for place in places], longest // 3)
            for place in places:
                tail = labels[place][start:]
                head = _cut(labels[place], max(longest // 3, longest - len(tail)))
                short[place] = _cut(head + tail, longest)
    repeated = Counter(short)
    return [
        text if repeated[text] == 1 else f"{_cut(text, longest - len(f' #{place}'))} #{place}"
        for place, text in enumerate(short, 1)
    ]


def _parting(labels: list[str], reach: int) -> int:
    """The start of the word in which `labels` first differ, but at most `reach` letters before they do."""
    first = min(labels, key=len)
    shared = next(
        (at for at in range(len(first)) if any(label[at] != first[at] for label in labels)), len(first)
    )
    return max(first.rfind(" ", 0, shared) + 1, shared - reach)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1].rstrip()}…"
