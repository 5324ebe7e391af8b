"""What free text, such as a list of diagnoses, allergies or medicines, says about a field."""

import re

from simsets_core.hypertension.cohort.columns.fields import (
    BP_DRUGS,
    DISEASE_WORDS,
    EXCLUDING,
    PREGNANCY_WORDS,
    words_of,
)
from simsets_core.hypertension.drugs.formulary import CLASSES, COMBINATIONS, REASONS
from simsets_core.tables import Column

_ACE = r"\bace(i|is| ?inhibitors?)?\b|(?<!\ba)pril\b"
_CLASS_WORDS = {
    "ace": _ACE,
    "arb": r"\barbs?\b|sartan|angiotensin (ii |2 )?(receptor|antagonist)",
    "ccb": r"\bccbs?\b|dipine|calcium.?(channel|antagonist)",
    "thiazide": "thiazide",
    "mra": r"\bmras?\b|aldosterone antagonist|mineralocorticoid",
}
_CLASSES = {
    name: "|".join(
        [_CLASS_WORDS[name], *(rf"\b{it}\b" for it in BP_DRUGS if BP_DRUGS[it].drug_class == name)]
    )
    for name in CLASSES
}
_REASONS = {
    "angioedema": r"angio.?(neurotic )?o?e?dema|quincke",
    "gout": r"\bgout",
    "low-sodium": "hyponatr|low.sodium",
    "high-potassium": "hyperkal|(high|raised).potassium",
}
# These are reasons only beside a drug of the class: most coughs have nothing to do with one.
_REACTIONS = {
    "cough": ("ace", "cough"),
    "angioedema": ("ace", r"swell|swollen|anaphyla|\blips?\b|tongue"),
    "ankle-swelling": ("ccb", "ankle|o?edema|swell|swollen"),
}
NOT_TOLERATED = r"avoid|allerg|intoleran|not tolerat|contraindic|adverse|reaction|side.?effect|\badrs?\b"

_WORDS = {
    "cvd": DISEASE_WORDS + r"|\b(hf|ccf|acs|pad|stia)\b|peripheral (arter|vascular)|claudication|angioplasty",
    "pregnant": PREGNANCY_WORDS + r"|antenatal|trimester|\bedd\b",
    "diabetes": r"(?<!pre)(?<!pre.)(?<!gestational )diabet(?!es insipidus)|\b(t ?[12] ?dm?|dm ?[12]?|n?iddm)\b"
    r"|metformin|insulin(?! resist)|gli(clazide|pizide|mepiride|ptin)",
    "statin": r"vastatin|\b(statin|lipitor|crestor|zocor|pravachol|livalo|lescol|vytorin|caduet)",
    "avoid": "|".join([*_REASONS.values(), NOT_TOLERATED, "cough", "swell"]),
    "albuminuria": "(albumin|protein)uria",
    "frail": r"(moderate|severe)(ly)? frail|(recurrent|repeated) falls",
    "smoker": "smok",
    "egfr": r"\bckd|dialysis",
}
_ICD_10 = {"cvd": r"i(2[0-5]|50|6\d|7[03])|g45", "pregnant": r"o\d\d|z3[34]", "diabetes": "e1[01]"}
_DIAGNOSES = re.compile(r"\b(dx|icd)|diagnos|problem|condition|morbid")
_ABOUT_A_PERSON = re.compile(
    r"^(?!.*(drug|medic|diagnos|problem|condition)).*(name|address|state|city|town|mail)\b"
)
# A bare FH may be familial hypercholesterolaemia.
_IN_THE_FAMILY = r"\b(family (history|hx)( of|:)?|fhx?( of|:)|risk of) *$"
_DENIED = rf"\b(no|not|non|never|without|denies)[ -]+$|{_IN_THE_FAMILY}"
_ONLY_A_RISK = re.compile(r"\w*( disease)?( 10.year)? (risk|screen|prevention|test negative)")

SOUGHT = tuple(_WORDS)
"""The fields whose mention in a column that is not read raises a doubt."""
READABLE = (*EXCLUDING, "diabetes", "statin", "albuminuria", "frail", "avoid")
"""Those that can be read from free text."""


def _pattern(field: str, column: Column) -> str:
    # Elsewhere, G45 may be a postcode.
    coded = _DIAGNOSES.search(words_of(column)) or re.search(r"\bi10\b", column.all_text)
    return _WORDS[field] + (rf"|\b({_ICD_10[field]})(\.?\d\d?)?\b" if coded and field in _ICD_10 else "")


def _affirms(pattern: str, text: str, unless_after: str = _DENIED) -> bool:
    return any(
        not (re.search(unless_after, text[: match.start()]) or _ONLY_A_RISK.match(text, match.end()))
        for match in re.finditer(pattern, text)
    )


def in_column(field: str, column: Column) -> bool:
    """Whether any cell mentions the field. Tia may be a first name, and MI a state."""
    if _ABOUT_A_PERSON.match(words_of(column)) or not re.search(_pattern(field, column), column.all_text):
        return False
    return field != "avoid" or any(reasons(text, False) for text in column.all_text.splitlines())


def lists_diagnoses(column: Column) -> bool:
    """By its heading, and by words that are known here: it can then rule out what it does not mention."""
    return bool(_DIAGNOSES.search(words_of(column))) and any(in_column(field, column) for field in SOUGHT)


def in_texts(field: str, column: Column, texts: list[str]) -> list[bool]:
    """Which of the column's `texts` mention the field. Of what excludes a patient, even a denial counts."""
    pattern, unless_after = _pattern(field, column), _IN_THE_FAMILY if field in EXCLUDING else _DENIED
    return [_affirms(pattern, text, unless_after) for text in texts]


def reasons(text: str, lists_bad_drugs: bool) -> tuple[str, ...]:
    """The keys of REASONS that `text` gives.

    lists_bad_drugs: whether naming a drug is enough, as under "Allergies". Elsewhere its entry must say so.
    """
    text = re.sub("|".join(COMBINATIONS), lambda brand: COMBINATIONS[brand[0]], text.lower())
    found = {reason for reason, pattern in _REASONS.items() if _affirms(pattern, text)}
    for entry in re.split(r"[;|\n]", text):
        named = {name for name, pattern in _CLASSES.items() if re.search(pattern, entry)}
        reactions = {
            reason: name
            for reason, (name, words) in _REACTIONS.items()
            if name in named and _affirms(words, entry)
        }
        found |= reactions.keys()
        if lists_bad_drugs or re.search(NOT_TOLERATED, entry):
            found |= named - set(reactions.values())
    return tuple(reason for reason in REASONS if reason in found)
