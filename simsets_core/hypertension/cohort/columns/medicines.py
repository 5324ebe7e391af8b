"""The BP drugs in a list of all that a patient takes.

Only an entry that plainly is another medicine is passed over. Whatever might be a BP drug, or might speak of the
one before it, goes on to the reader of drug text, which refuses what it does not understand.
"""

import difflib
import re
from functools import lru_cache

from simsets_core.hypertension.cohort.columns.fields import BP_DRUGS, DRUG_NAMES

_BETWEEN = re.compile(r"([;|\n]|(?<!\d),|,(?!\d)| \+ | & | and )")
_WORD = re.compile(r"[^\W\d_]{3,}")
# The stems of BP drugs' generic names, and drugs and brands that the formulary may lack.
_LIKE_A_BP_DRUG = re.compile(
    r"((?<!\ba)pril|sartan|dipine?|[oia]lol|thiazide?|azosin|onidine?|semide?|pamide?|(?<!drospi)renone?|tidone|retic|zide)\b"
    r"(?<!clazide)(?<!pizide)"
    r"|\b(bumetanide|bumex|metolazone|aliskiren|minoxidil|guanfacine|rilmenidine|indoramin|sacubitril|entresto"
    r"|co.?(amilo|zidocapt)|tribenzor|twynsta|caduet|ziac|tarka"
    r"|sevikar|coveram|triplixam|tildiem|adizem|slozem|cartia|securon|coracten|concor|betaloc"
    r"|ace ?i?|arb|ccb|diuretic|blocker|antihypertensive|bp|blood pressure|water (tablet|pill))"
    r"s?\b"
)
_ON_THE_BODY = re.compile(r"\b(eye|ophthalmic|cream|ointment|topical|gel|foam)\b")
_ABOUT_THE_LAST = re.compile(
    r"\W*(\d|½|(take[ns]?|taking|one|two|three|four|half|once|twice|daily|every|each|at|in|on|as|when|if|to|for|by|per"
    r"|then|now|not|no|but|only|until|since|from|alt(ernate)?|weekly|prn|held|hold|withheld|off|mg|mcg|oral(ly)?|po"
    r"|(stop|discontinu|ceas|paus|suspend|increas|reduc|decreas|chang|switch|refus|declin|allerg|intoleran)\w*"
    r"|morning|evening|night(ly)?|bedtime|mane|nocte|[ap]m|q[ap]m|q?hs|o[dm]|qd|bi?d|t(id|ds)|q(id|ds)|q\d+h"
    r"|[bqto]\.[id]|tab(let)?s?|cap(sule)?s?|[emsx]r|xl)\b)"
)
_ON_THE_LABEL = re.compile(
    r"\b(to be taken|(?<![\d/.-])(?<!and )1 (tab(let)?|cap(sule)?)(?!.*\b1 (tab|cap))"
    r"|for (high )?(blood pressure|bp|hypertension|htn))\b"
)
# After a strength in mg, "28 tablets" is the pack. "2 tablets" is a dose, and stays to be refused.
_PACK = re.compile(r"(mg\b[^\d;]*?)\b([1-9]\d+|7) (tab(let)?|cap(sule)?)s?\b")
_NOT_TAKEN = re.compile(r"stopped|discontinued|ceased|on hold|not tak|n.t tak|no longer")
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u024fμ]")
_UNKNOWN = re.compile(r"\W*(\?|(un|not )known|not (recorded|stated|available)|unsure|see|various|others?)\b")


@lru_cache(maxsize=4096)
def _may_be_bp_drug(word: str) -> bool:
    return bool(len(word) > 5 and difflib.get_close_matches(word, BP_DRUGS, 1, 0.82))


@lru_cache(maxsize=4096)
def is_other_medicine(entry: str) -> bool:
    """Whether `entry`, in lower case, plainly names something that is not taken for BP."""
    words = _WORD.findall(entry)
    if not words or _UNKNOWN.match(entry) or _OTHER_SCRIPT.search(entry) or re.search(DRUG_NAMES, entry):
        return False
    if _LIKE_A_BP_DRUG.search(entry):
        return bool(_ON_THE_BODY.search(entry))
    return not any(map(_may_be_bp_drug, words))


def sort_medicines(text: str) -> tuple[str, list[str]]:
    """The part of `text` that may be BP drugs, and the first word of each other entry."""
    pieces = _BETWEEN.split(text.lower())
    others: list[str] = []
    kept, passing = "", False
    for between, entry in zip(["", *pieces[1::2]], pieces[::2], strict=True):
        if not entry.strip():
            continue
        goes_on = (kept or others) and (_ABOUT_THE_LAST.match(entry) or _NOT_TAKEN.search(entry))
        if goes_on and passing and (is_other_medicine(entry) or not _WORD.search(entry)):
            continue
        if goes_on and not passing:
            # A cell of its own may hold the dose of the drug in the cell before.
            kept += between.replace("|", " ") + entry
        elif passing := is_other_medicine(entry):
            others.append(_WORD.findall(entry)[0])
        else:
            kept += re.sub("[|\n]", ";", between) + entry if kept else entry
    return kept.strip(), others


def without_labelling(text: str) -> str:
    """`text` without the words of a pharmacy's label that change no dose."""
    return _PACK.sub(r"\1", _ON_THE_LABEL.sub(" ", text.lower()))


def is_unknown_bp_drug(entry: str) -> bool:
    """Whether `entry` looks like a BP drug, or a misspelling of one, and names none that is known."""
    entry = entry.lower()
    suspect = _LIKE_A_BP_DRUG.search(entry) or any(map(_may_be_bp_drug, _WORD.findall(entry)))
    return bool(suspect) and not re.search(rf"{DRUG_NAMES}|beta.?blocker|olol", entry)
