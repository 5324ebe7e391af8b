"""Numbers as people type them. A value that could be read in two ways is refused, never guessed."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable

MISSING = frozenset({"", ".", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "<na>"})

SAS_ZERO = 16.0**-65
"""What pandas makes of a 0 in a SAS transport file."""
UNCALCULATED = "#FORMULA"
"""Stands for a workbook's formula that has no stored result."""

_SAS_ZERO = re.compile(r"5[.,](40*|39[78]\d*)e-79")
_OTHER_MARK = {".": ",", ",": "."}
_UNGROUPED = re.compile(r"[+-]?(?:\d+|\d+([.,])\d*|([.,])\d+)(?:e[+-]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d*)?", re.ASCII)
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)
_PLAIN = re.compile(rf"(?!{_AMBIGUOUS.pattern}$)-?\d{{1,30}}(?:\.\d+)?", re.ASCII)


def tidy(text: str) -> str:
    """Lower case, with full-width digits, odd spaces and typographic minus signs made plain."""
    if not text.isascii():
        # Superscripts and vulgar fractions are kept, or 10² would become 102.
        plain = (c if unicodedata.category(c) == "No" else unicodedata.normalize("NFKC", c) for c in text)
        text = "".join(plain).replace("−", "-").replace("–", "-")
    text = text.strip().lower()
    return "0" if text.endswith("e-79") and _SAS_ZERO.fullmatch(text) else text


def marks_shown(texts: Iterable[str]) -> tuple[set[str], set[str]]:
    """The decimal marks and the thousands marks that these tidy texts use beyond doubt."""
    decimal, thousands = set(), set()
    for text in texts:
        if _AMBIGUOUS.fullmatch(text):
            continue
        if match := _UNGROUPED.fullmatch(text):
            decimal.add(match[1] or match[2])
        elif match := _GROUPED.fullmatch(text):
            thousands.add(match[1])
            decimal.add(match[2])
    return decimal & _OTHER_MARK.keys(), thousands & _OTHER_MARK.keys()


def parse_texts(
    texts: Collection[str], is_decimal_elsewhere: Callable[[str], bool], fractions: bool
) -> dict[str, float | str]:
    """Each of one column's texts as a number, NaN if it is missing, or the words for what is wrong.

    A value such as 1,234 is settled by its column. The rest of the file may only show that its mark
    is a decimal one, which is what `is_decimal_elsewhere` tells.
    """
    plain = {text: float(text) for text in filter(_PLAIN.fullmatch, texts)}
    tidied = {text: tidy(text) for text in texts if text not in plain}
    meaning: dict[str, str | None] = {}
    if doubtful := {match[1] for text in tidied.values() if (match := _AMBIGUOUS.fullmatch(text))}:
        decimal, thousands = marks_shown([*plain, *tidied.values()])
        for mark in doubtful:
            if (mark in decimal) != (mark in thousands):
                meaning[mark] = "." if mark in decimal else ""
            elif not decimal and not thousands and is_decimal_elsewhere(mark):
                meaning[mark] = "."

    def parse(text: str) -> float | str:
        if match := _AMBIGUOUS.fullmatch(text):
            if (replacement := meaning.get(match[1])) is not None:
                return float(text.replace(match[1], replacement))
            whole, fraction = text.replace(match[1], ""), text.replace(match[1], ".")
            return f"could be {whole} or {fraction}; write {whole} or {text}0"
        if _UNGROUPED.fullmatch(text):
            value = float(text.replace(",", "."))
            return value if math.isfinite(value) else "is too large; write a smaller number"
        if match := _GROUPED.fullmatch(text):
            return float(text.replace(match[1], "").replace(",", "."))
        if text in MISSING:
            return math.nan
        if fractions and (match := re.fullmatch(r"([^/%]+)(?:%|/([^/%]+))", text)):
            top, bottom = parse(match[1].strip()), parse((match[2] or "100").strip())
            if isinstance(top, float) and isinstance(bottom, float) and bottom > 0:
                return top / bottom
        if text == UNCALCULATED.lower():
            return "is a formula with no stored result; open the workbook in Excel and save it"
        if match := re.fullmatch(r"\(([\d.,]+)\)|([\d.,]+)-", text):
            return f"may be a negative number; if so, write -{match[1] or match[2]}"
        return "is not a number; write one as in 12.5 or -3"

    return plain | {text: parse(tidy_text) for text, tidy_text in tidied.items()}


def looks_numeric(text: str) -> bool:
    return _UNGROUPED.fullmatch(tidy(text)) is not None
