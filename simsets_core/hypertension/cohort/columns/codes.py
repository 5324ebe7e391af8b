"""The words and codes for sex and for yes and no. A bare number means nothing until something says what."""

import re
from collections import Counter
from collections.abc import Mapping

from simsets_core.hypertension.cohort.columns import mentions
from simsets_core.hypertension.cohort.columns.fields import (
    DISEASE_WORDS,
    EXCLUDING,
    FIELDS,
    LEGEND,
    heading_key,
    words_of,
)
from simsets_core.hypertension.patient import FLAGS, SEXES
from simsets_core.tables import Column, label_key
from simsets_core.tables.numbers import looks_numeric, tidy

Codes = Mapping[str, str | None]

YES, NO = "yes", "no"
MEANINGS = {"sex": SEXES} | dict.fromkeys(
    (*FLAGS, "may_become_pregnant", "on_bp_drugs", *EXCLUDING), (YES, NO)
)

_TICKS = {"0", "1", "2", "-1", "x", "✓", "✔"}
_MOST_CODES = 16
_YES_NO = {YES: "y|yes|t|true|ja|oui|s[ií]", NO: "n|no|f|false|none|nein|non"}
_DATE = r"([\d .]* )?(19|20)\d\d([ .t][\d .:]*)?|\d\d?[ .]\d\d?[ .]\d\d"
_WORDS = {
    "sex": {
        "female": "f|female|wom[ae]n|w|weiblich|femme|mujer",
        "male": "m|male|m[ae]n|männlich|homme|hombre",
    },
    "smoker": {
        YES: "(current |daily |cigarette |cigar |pipe |tobacco |trivial |light |moderate |(very )?heavy |occasional )*"
        r"(smoker|smokes)( daily| tobacco( daily)?| [<>]?\d[\d +]*cig(arette)?s( a| per)? day)?"
        "|(current|daily)( (every|some) day)?( smoker)?|every day|some days|occasionally",
        NO: "(current )?(non|not|ex|former|past|previous|never|stopped) ?((light|moderate|heavy|cigarette) )?"
        "(smoker|smoked|smoking)?( tobacco)?|quit|not at all",
    },
    "diabetes": {
        YES: "diabetes|diabetic|dm ?[12]?|t[12](dm?)?|type ?([12]|ii?)( diabetes( mellitus)?| dm)?|diabetes mellitus",
        NO: "pre ?diabet(es|ic)|borderline|non? ?diabet(es|ic)",
    },
    "black": {
        YES: "((non hispanic|nh) )?(black|african american)( .*)?",
        NO: "(non|not) ?black|((non hispanic|nh) )?(white|caucasian|asian|other|hispanic|latin[oax]|mexican"
        "|american indian|native (american|hawaiian)|pacific islander)(?!.*(black|african))( .*)?",
    },
    "on_bp_drugs": {YES: "treated", NO: "untreated|not treated|nil"},
    "statin": {YES: r"\w+vastatin( .*)?"},
    "frail": {YES: "frail|(moderate|severe)(ly)?( frail(ty)?)?", NO: "(not|non|pre) ?frail|fit|robust|mild"},
    "may_become_pregnant": {NO: "not applicable|post ?menopausal"},
    # A date or a diagnosis in such a column says that it happened.
    "cvd": {
        YES: rf"({DISEASE_WORDS})\w*( \d{{4}})?|present|x|{_DATE}",
        NO: "never|nil|negative|absent|no history|not applicable",
    },
    "pregnant": {
        YES: rf"(yes )?(currently )?pregnant|positive|x|\d+ weeks|yes positive .*|{_DATE}",
        NO: "(the participant was )?(not|non) ?pregnant( .*)?|never|nil|negative|not applicable",
    },
}
EMPTY = ""
"""The code of an empty cell, which has a meaning only if the user gives it one."""

_RACE = {"4": YES} | dict.fromkeys("123567", NO)
_NHANES = {
    "riagendr": {"1": "male", "2": "female"},
    "ridreth1": _RACE,
    "ridreth3": _RACE,
    "smq040": {"1": YES, "2": YES, "3": NO},
    "diq010": {"1": YES, "2": NO, "3": NO},
} | {
    name: {"1": YES, "2": NO}
    for name in (
        *("smq020", "bpq020", "bpq040a", "bpq050a", "bpq150", "ridexprg", "rhd143"),
        *(f"mcq160{letter}" for letter in "bcdefn"),
    )
}


def word_meaning(field: str, text: str) -> str | None:
    return _matched(_WORDS.get(field, {}), text) or (None if field == "sex" else _matched(_YES_NO, text))


def _matched(vocabulary: dict[str, str], text: str) -> str | None:
    words = re.sub(r"[\s_/,()-]+", " ", label_key(text)).strip()
    return next((meaning for meaning, pattern in vocabulary.items() if re.fullmatch(pattern, words)), None)


def counted(field: str, column: Column) -> Counter[str]:
    """How often each code stands in the column. Marks for no value are left out."""
    counts: Counter[str] = Counter()
    for (text, missing), count in Counter(zip(column.labels, column.missing, strict=True)).items():
        if not missing or word_meaning(field, text):
            counts[label_key(text)] += count
    return counts


def is_free_text(field: str, column: Column) -> bool:
    """Whether it is a column such as "Diagnoses", in which `field` is one thing among others."""
    return (
        field in mentions.READABLE
        and not re.search(FIELDS[field].resembles or "$^", words_of(column))
        and not is_yes_or_no(column)
        and (mentions.in_column(field, column) or (field in EXCLUDING and mentions.lists_diagnoses(column)))
    )


def _mentioned(field: str, column: Column, texts: list[str]) -> dict[str, str]:
    found = zip(texts, mentions.in_texts(field, column, texts), strict=True)
    own_words = {} if field in EXCLUDING else _WORDS.get(field, {})
    return {EMPTY: NO} | {text: _matched(own_words, text) or (YES if said else NO) for text, said in found}


def meanings(field: str, column: Column, given: Codes | None = None) -> dict[str, str | None]:
    """What each code in the column means for `field`, or None if that is unknown."""
    key, codes, given = heading_key(column.heading), counted(field, column), given or {}
    if is_free_text(field, column):
        return {**_mentioned(field, column, sorted(codes)), **given}
    legend = dict(LEGEND.findall(tidy(column.heading))) | dict(column.legend)
    stated = _NHANES.get(key, {}) | {
        code: _word(field, key, word) or _NHANES.get(key, {}).get(code) for code, word in legend.items()
    }
    stated |= given
    # 1 is yes beside 0, but beside 2 it could be either; and a race's number is nobody's convention.
    is_binary = "2" not in codes and (field != "black" or bool(re.search("black|african", key)))
    binary = {"1": YES, "0": NO} if is_binary and not any(map(looks_numeric, stated)) else {}
    if field == "on_bp_drugs" and "0" in codes and not stated:
        binary = {"0": NO} | dict.fromkeys("12345", YES)
    if field == "pregnant" and re.search(r"\b(weeks|wks)\b", words_of(column)) and not stated:
        binary = {"0": NO} | dict.fromkeys(map(str, range(1, 43)), YES)

    def meaning(code: str) -> str | None:
        if code in stated:
            return stated[code]
        # Beside H (hombre), M is a woman.
        if field == "sex" and code == "m" and "h" in codes and "f" not in codes:
            return None
        return _word(field, key, binary.get(code, code))

    return {code: meaning(code) for code in sorted({*codes, *given.keys() & {EMPTY}})}


def _word(field: str, key: str, word: str) -> str | None:
    """As `word_meaning`, and a yes or no under the heading "male" or "female" is a sex."""
    if field == "sex" and key.endswith("male") and (answer := _matched(_YES_NO, word)):
        return SEXES[(answer == YES) != key.endswith("female")]
    return word_meaning(field, word)


def is_unclear(field: str, column: Column, found: Codes, given: Codes) -> bool:
    """Whether the user must be asked. A few stray codes among known ones are only their rows' problems."""
    counts = counted(field, column)
    unknown = [code for code in counts if found[code] is None and code not in given]
    understood = [found[code] for code in counts if found[code]]
    if field == "sex" and given and len(understood) > 1 and all(map(looks_numeric, counts)):
        return len(set(understood)) == 1
    if given:
        return bool(unknown) and len(set(understood)) < 2
    if heading_key(column.heading) in _NHANES:
        return False
    return 2 * sum(counts[code] for code in unknown) > counts.total()


def by_row(column: Column, found: Codes) -> list[str | None]:
    """Each cell's meaning."""
    known = {text: found.get(label_key(text)) for text in set(column.labels)}
    return [known[text] for text in column.labels]


def is_yes_or_no(column: Column) -> bool:
    """Whether most cells are a yes, a no, a tick, or one of the numbers that stand for them."""
    if len(set(column.cells)) > _MOST_CODES:
        return False
    counts = counted("", column)
    if column.legend and all(word_meaning("sex", label) for label in column.legend.values()):
        return False
    fitting = sum(count for code, count in counts.items() if code in _TICKS or word_meaning("", code))
    return 2 * fitting > counts.total()
