"""The words and codes for sex and for yes and no. A bare number means nothing until something says what."""

import re
from collections.abc import Mapping

from simsets_core.hypertension.cohort.fields import LEGEND, heading_key
from simsets_core.hypertension.patient import FLAGS, SEXES
from simsets_core.tables import Column, label_key
from simsets_core.tables.numbers import looks_numeric, tidy

YES, NO = "yes", "no"
MEANINGS = {"sex": SEXES} | dict.fromkeys((*FLAGS, "on_bp_drugs"), (YES, NO))

_YES_NO = {YES: "y|yes|t|true|ja|oui|s[ií]", NO: "n|no|f|false|none|nein|non"}
_WORDS = {
    "sex": {"female": "f|female|woman|w|weiblich|femme|mujer", "male": "m|male|man|männlich|homme|hombre"},
    "smoker": {
        YES: "smoker|smokes|(current|daily)( (every|some) day)?( smoker)?",
        NO: "(non|not|ex|former|past|previous|never) ?(smoker|smoked|smoking)?|quit",
    },
    "diabetes": {
        YES: "diabetes|diabetic|dm ?[12]?|t[12](dm?)?|type ?([12]|ii?)( diabetes| dm)?",
        NO: "pre ?diabet(es|ic)|borderline|non? ?diabet(es|ic)",
    },
    "black": {
        YES: "((non hispanic|nh) )?(black|african american)( .*)?",
        NO: "(non|not) ?black|((non hispanic|nh) )?(white|caucasian|asian|other|hispanic|latin[oax]|mexican"
        "|american indian|native (american|hawaiian)|pacific islander)(?!.*(black|african))( .*)?",
    },
    "on_bp_drugs": {YES: "treated", NO: "untreated|not treated|nil"},
}
_RACE = {"4": YES} | dict.fromkeys("123567", NO)
_NHANES = {
    "riagendr": {"1": "male", "2": "female"},
    "ridreth1": _RACE,
    "ridreth3": _RACE,
    "smq040": {"1": YES, "2": YES, "3": NO},
    "diq010": {"1": YES, "2": NO, "3": NO},
    "bpq050a": {"1": YES, "2": NO},
    "bpq150": {"1": YES, "2": NO},
}
# NHANES leaves a question blank for those who answered no (2) to an earlier one.
_SKIPPED_AFTER = {"smq040": ("SMQ020",), "bpq050a": ("BPQ020", "BPQ040A"), "bpq150": ("BPQ020",)}


def word_meaning(field: str, text: str) -> str | None:
    return _matched(_WORDS.get(field, {}), text) or (None if field == "sex" else _matched(_YES_NO, text))


def _matched(vocabulary: dict[str, str], text: str) -> str | None:
    words = re.sub(r"[\s_/,()-]+", " ", label_key(text)).strip()
    return next((meaning for meaning, pattern in vocabulary.items() if re.fullmatch(pattern, words)), None)


def meanings(
    field: str, column: Column, given: Mapping[str, str | None]
) -> tuple[dict[str, str | None], bool]:
    """What each code in the column means (None if unknown), and whether the user must be asked."""
    key = heading_key(column.heading)
    texts = set(zip(column.labels, column.missing, strict=True))
    codes = {label_key(text) for text, missing in texts if not missing or word_meaning(field, text)}
    legend = {code: word_meaning(field, word) for code, word in LEGEND.findall(tidy(column.heading))}
    stated = _NHANES.get(key, {}) | legend | dict(given)
    # 1 is yes beside 0, but beside 2 it could be either; and a race's number is nobody's convention.
    is_binary = "2" not in codes and (field != "black" or bool(re.search("black|african", key)))
    binary = {"1": YES, "0": NO} if is_binary and not any(map(looks_numeric, stated)) else {}
    if field == "on_bp_drugs" and "0" in codes and not stated:
        binary = {"0": NO} | dict.fromkeys("12345", YES)

    def meaning(code: str) -> str | None:
        if code in stated:
            return stated[code]
        if field != "sex":
            return word_meaning(field, code) or binary.get(code)
        if key.endswith("male"):
            answer = binary.get(code) or _matched(_YES_NO, code)
            return answer and SEXES[(answer == YES) != key.endswith("female")]
        # Beside H (hombre), M is a woman.
        return None if code == "m" and "h" in codes and "f" not in codes else word_meaning(field, code)

    found = {code: meaning(code) for code in sorted(codes)}
    if given or key in _NHANES:
        return found, False
    unknown = [code for code, value in found.items() if value is None]
    cells = [label_key(text) for text in column.labels] if unknown else []
    mostly_unknown = 2 * sum(found.get(code, "") is None for code in cells) > sum(
        code in found for code in cells
    )
    # Drugs written by name are no puzzle: those rows lack their doses.
    return found, mostly_unknown and (field != "on_bp_drugs" or all(map(looks_numeric, unknown)))


def skipped_as_no(column: Column) -> list[bool]:
    """The rows in which a survey's own rules say that a blank is a no."""
    earlier = [column.table.find(name) for name in _SKIPPED_AFTER.get(heading_key(column.heading), ())]
    answers = [[label_key(text) == "2" for text in question.text] for question in earlier if question]
    return [missing and any(said_no) for missing, *said_no in zip(column.missing, *answers, strict=True)]
