"""Drugs and doses as prescribers write them."""

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations
from numbers import Real

from simsets_core.checks import InputError
from simsets_core.hypertension.drugs.formulary import (
    CLASSES,
    COMBINATIONS,
    FORMULARY,
    Dose,
    Doses,
    Drug,
    in_order,
)
from simsets_core.text import listed, quoted

MAX_LENGTH = 1000
_BY_NAME = {name.lower(): drug for drug in FORMULARY.values() for name in (drug.name, *drug.other_names)}
_COMBINATION = re.compile(rf"\b(?:{'|'.join(COMBINATIONS)})\b")
_NOTHING = {"", "none", "no", "nil", "no drugs"}
_TIMES_A_DAY = (
    r"[oq]\.?d\b|once",
    r"b\.?i?\.?d\b|twice|(?:two|2) ?times|2 ?x(?= ?(?:da|a d|per|/))|q ?12 ?h|every 12 hours",
    r"t\.?i\.?d\b|t\.?d\.?s\b|(?:three|3) ?times|3 ?x(?= ?(?:da|a d|per|/))|q ?8 ?h|every 8 hours",
    r"q\.?i\.?d\b|q\.?d\.?s\b|(?:four|4) ?times|q ?6 ?h|every 6 hours",
)
# The number of the group that matches is the times a day. Then a number, a word, or any other sign.
_TOKEN = re.compile("".join(f"({words})|" for words in _TIMES_A_DAY) + r"\d*\.\d+|\d+(?:,\d+)?|[^\W\d_]+|\S")
_MG_PER_UNIT = {"mg": 1.0, "mgs": 1.0, "g": 1000.0, "mcg": 0.001, "µg": 0.001, "μg": 0.001, "ug": 0.001}
_TIMES_OF_DAY = {
    "morning",
    "mane",
    "am",
    "qam",
    "om",
    "evening",
    "night",
    "nightly",
    "bedtime",
    "nocte",
    "pm",
}
_TIMES_OF_DAY |= {"qpm", "hs", "qhs"}
_SALTS = "besylate besilate maleate mesylate mesilate succinate succ tartrate fumarate potassium sodium"
_SALTS += " hydrochloride hcl cilexetil medoxomil kamedoxomil erbumine arginine phosphate"
_FORMS = "er xr xl sr mr la cr cd cc retard extended modified release tab tabs tablet tablets cap caps capsule capsules"
_FILLERS = "take one daily a per day each every po oral orally by mouth at in the and with"
_IGNORED = {*f"{_SALTS} {_FORMS} {_FILLERS}".split(), *",;+&()[].:|"}
_JOINERS, _SEPARATORS = set("/-–"), set(",;")


class MissingDoseError(InputError):
    """A drug is named without its dose."""


@dataclass
class _Item:
    """A drug, or the drugs of one combined tablet, and what was written after them."""

    drugs: list[Drug]
    amounts: list[str] = field(default_factory=list)
    mg_per_unit: float = 1.0
    times: int = 0
    times_of_day: int = 0
    joined_to_last: bool = False


def read_drugs(drugs: str | Mapping[str, float], *, assume_standard: bool = False) -> Doses:
    """Daily doses, in slot order.

    drugs: text such as "Lisinopril/HCTZ 20/12.5 mg, metoprolol tartrate 50 bid", or a mapping of name to mg a day.
    assume_standard: give a drug without a dose its standard one, instead of refusing it.
    """
    if isinstance(drugs, str):
        return _read_text(drugs, assume_standard)
    if not isinstance(drugs, Mapping):
        raise InputError(f"must be text such as 'lisinopril 20', or a mapping of name to mg, not {drugs!r}.")
    for name, mg in drugs.items():
        if not isinstance(mg, Real) or isinstance(mg, bool):
            raise MissingDoseError(f"has no dose in mg for {quoted(str(name))}.")
    return _checked([Dose(drug_named(str(name)).name, float(mg)) for name, mg in drugs.items()])


def drug_named(name: str) -> Drug:
    """By any of its names, with or without a salt or a release form."""
    word = " ".join(word for word in name.lower().split() if word not in _IGNORED)
    if word in _BY_NAME:
        return _BY_NAME[word]
    # Strict, since different drugs' names are alike too.
    near = difflib.get_close_matches(word, _BY_NAME, 1, 0.83)
    mend = (
        f"Did you mean {_BY_NAME[near[0]].name}?"
        if near
        else "Leave out other drugs; for a rare BP drug, give the nearest of its class."
    )
    raise InputError(f"has {quoted(name)}, which is not a BP drug that SimSets knows. {mend}")


@lru_cache(maxsize=256)
def _read_text(text: str, assume_standard: bool) -> Doses:
    if len(text) > MAX_LENGTH:
        raise InputError(f"is over {MAX_LENGTH:,} characters long. List BP drugs only.")
    text = " ".join(text.lower().split())
    text = _COMBINATION.sub(lambda brand: COMBINATIONS[brand[0]], text)
    if text in _NOTHING:
        return ()
    return _checked([dose for item in _items(text) for dose in _daily_doses(item, assume_standard)])


def _items(text: str) -> list[_Item]:
    items: list[_Item] = []
    joined = separated = False
    for match in _TOKEN.finditer(text):
        token, times = match[0], match.lastindex
        if token in _JOINERS or token in _IGNORED:
            joined = token in _JOINERS or (joined and token.isalpha())
            separated |= token in _SEPARATORS
            continue
        item = items[-1] if items else None
        if item is None:
            items.append(_Item([_leading_drug(token)]))
        elif times:
            item.times = max(item.times, times)
        elif token in _TIMES_OF_DAY:
            item.times_of_day += 1
        elif token in _MG_PER_UNIT:
            item.mg_per_unit = _MG_PER_UNIT[token]
        elif token[-1].isdecimal():
            item.amounts.append(token)
        elif item.amounts or separated:
            items.append(_Item([drug_named(token)], joined_to_last=joined))
        elif (drug := drug_named(token)) not in item.drugs:
            item.drugs.append(drug)
        joined = separated = False
    if not items:
        raise InputError(f"names no drug in {quoted(text)}. Write it as in 'lisinopril 20'.")
    return items


def _leading_drug(token: str) -> Drug:
    if token[-1].isdecimal():
        raise InputError(f"begins with {token}. Put each drug's name before its dose, as in 'lisinopril 20'.")
    return drug_named(token)


def _daily_doses(item: _Item, assume_standard: bool) -> Iterator[Dose]:
    names = listed([drug.name for drug in item.drugs])
    times = max(item.times, item.times_of_day, 1)
    if not item.amounts and assume_standard:
        yield from (Dose(drug.name, drug.standard_mg) for drug in item.drugs)
        return
    if not item.amounts:
        first = item.drugs[0]
        raise MissingDoseError(
            f"has no dose for {names}. Give mg a day, as in '{first.name} {first.standard_mg:g}'."
        )
    if len(item.amounts) != len(item.drugs):
        fault = "is missing a dose" if len(item.amounts) < len(item.drugs) else "has more numbers than drugs"
        raise InputError(
            f"{fault}: {names} with {listed(item.amounts)}. Give each drug one dose, in mg a day."
        )
    if item.joined_to_last and times > 1:
        raise InputError(f"does not say whether the drug before {names} is taken as often. Give mg a day.")
    for drug, amount in zip(item.drugs, item.amounts, strict=True):
        # "1,000" of methyldopa is a thousand, but "3,125" of carvedilol is not.
        thousands = drug.most_mg >= 1000 and item.mg_per_unit == 1 and re.fullmatch(r"[1-9][.,]\d{3}", amount)
        number = float(re.sub("[.,]", "" if thousands else ".", amount))
        yield Dose(drug.name, number * item.mg_per_unit * times)


def _checked(doses: list[Dose]) -> Doses:
    # As they are printed, so that a regimen's name gives the regimen back.
    doses = [Dose(name, float(f"{mg:g}")) for name, mg in doses]
    for dose in doses:
        if not 0.001 <= dose.mg <= dose.drug.most_mg:
            raise InputError(
                f"has {dose} mg a day. Its daily dose must be above 0 and at most {dose.drug.most_mg:g} mg."
            )
    for first, second in combinations((dose.drug for dose in doses), 2):
        if first == second:
            raise InputError(f"has {first.name} twice. Give it once, with its total daily dose.")
        if first.slot is not None and first.slot == second.slot:
            kinds = listed(list(dict.fromkeys(CLASSES[drug.drug_class] for drug in (first, second))), "or")
            raise InputError(f"has both {first.name} and {second.name}. The model takes only one {kinds}.")
    return in_order(doses)
