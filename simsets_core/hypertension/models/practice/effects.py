"""What drugs do to pressure, and how often they give symptoms (Law et al., BMJ 2003)."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from simsets_core.checks import Floats
from simsets_core.hypertension.drugs.formulary import CCB, RATE_LIMITING, Dose, Doses
from simsets_core.hypertension.models.practice.figures import Figures
from simsets_core.hypertension.models.published import published_table

_ANY_OTHER = "other"


class Effects(NamedTuple):
    """Of each of A lists of drugs."""

    shares_left: Floats
    """[2, A]: the share of systolic and of diastolic pressure above the floor that remains."""
    load: Floats
    """[A], in average standard doses."""
    symptoms: Floats
    """[A]: the summed shares of patients with symptoms."""


@lru_cache(maxsize=1024)
def dose_effect(dose: Dose) -> tuple[float, ...]:
    """The systolic and diastolic falls at the reference BP, and the percent with symptoms."""
    table, drug = published_table("drug_effects"), dose.drug
    row = CCB if drug.drug_class == RATE_LIMITING else drug.drug_class
    effects = []
    for half, standard, twice in (
        table.loc[row if row in table.index else _ANY_OTHER].to_numpy().reshape(3, 3)
    ):
        # The trials stop at half and twice the standard dose; the two ends are our assumption.
        curve = [max(2 * half - standard, 0), half, standard, twice, twice + 0.75 * (twice - standard)]
        effects.append(float(np.interp(np.log2(dose.mg / drug.standard_mg), range(-2, 3), curve)))
    return tuple(effects)


@cache
def _average_fall() -> float:
    return float(published_table("drug_effects")["sbp_standard"][_ANY_OTHER])


@lru_cache(maxsize=4096)
def shares_left(doses: Doses, figures: Figures) -> tuple[float, float]:
    sbp_span, dbp_span = (figures.reference_bp - figures.floor_bp).tolist()
    systolic = diastolic = 1.0
    for dose in doses:
        sbp_fall, dbp_fall, _ = dose_effect(dose)
        systolic *= 1 - sbp_fall / sbp_span
        diastolic *= 1 - dbp_fall / dbp_span
    return systolic, diastolic


def effects_of(lists: Sequence[Doses], figures: Figures) -> Effects:
    each = [[dose_effect(dose) for dose in doses] for doses in lists]
    return Effects(
        np.array([shares_left(doses, figures) for doses in lists]).T,
        np.array([sum(effect[0] for effect in effects) for effects in each]) / _average_fall(),
        np.array([sum(effect[2] for effect in effects) for effects in each]) / 100,
    )


def treated(untreated: Floats, share_left: Floats, floor: Floats | float) -> Floats:
    """Rounded, so that equal pressures compare as equal."""
    return (untreated - np.maximum(untreated - floor, 0) * (1 - share_left)).round(6)


def untreated(measured: float, share_left: float, floor: float) -> float:
    return measured + max(measured - floor, 0) * (1 / share_left - 1)
