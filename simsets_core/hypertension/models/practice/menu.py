"""The regimens on offer to a patient, and all about them that no pressure or year changes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from simsets_core.checks import Flags, Ints
from simsets_core.hypertension.drugs.counts import counts_of
from simsets_core.hypertension.drugs.formulary import (
    KIDNEY_SLOT,
    MRA_SLOT,
    Dose,
    Doses,
    classes_of,
    formulary_order,
    name_of,
)
from simsets_core.hypertension.models.model import Regimen
from simsets_core.hypertension.models.practice.effects import Effects, effects_of, shares_left
from simsets_core.hypertension.models.practice.figures import Figures
from simsets_core.hypertension.models.practice.slots import Mgs, Slots


class Menu(NamedTuple):
    """Each holds one entry for each regimen, but for the headings."""

    lists: tuple[Doses, ...]
    regimens: tuple[Regimen, ...]
    dose_headings: tuple[str, ...]
    effects: Effects
    drugs: Ints
    has_mra: Flags
    protects_kidneys: Flags
    holds_avoided: Flags
    raises_closed: Flags
    """Only a plan's own regimen can."""


@lru_cache(maxsize=512)
def menu_around(slots: Slots, first: Mgs, later: frozenset[Mgs], figures: Figures) -> Menu:
    """From the guideline's `first` and `later` regimens. The one that lowers BP least comes first."""
    found = {(), slots.current, *map(slots.doses, (first, *later, *slots.around(first)))}
    return menu_of(
        tuple(sorted(found, key=lambda doses: (-shares_left(doses, figures)[0], doses))), slots, figures
    )


def menu_of(lists: tuple[Doses, ...], slots: Slots, figures: Figures) -> Menu:
    filled = [{dose.drug.slot for dose in doses} for doses in lists]
    most = dict(slots.current + slots.doses(slots.without_avoided()))
    raised = [{dose.drug.slot for dose in doses if dose.mg > most.get(dose.name, 0)} for doses in lists]
    return Menu(
        lists,
        tuple(map(as_regimen, lists)),
        tuple(sorted({dose.name for doses in lists for dose in doses}, key=formulary_order)),
        effects_of([doses + slots.kept for doses in lists], figures),
        np.array([len(doses) for doses in lists]),
        np.array([MRA_SLOT in held for held in filled]),
        np.array([KIDNEY_SLOT in held for held in filled]),
        np.array([bool(classes_of(doses) & slots.avoided) for doses in lists]),
        np.array([bool(held & slots.closed) for held in raised]),
    )


@lru_cache(maxsize=4096)
def as_regimen(doses: Doses) -> Regimen:
    name, total = name_of(doses) or "none", sum(dose.mg / dose.drug.standard_mg for dose in doses)
    return Regimen(name, name, *counts_of(doses), total, doses)


def as_doses(regimen: Regimen) -> Doses:
    return tuple(Dose(*amount) for amount in regimen.amounts)
