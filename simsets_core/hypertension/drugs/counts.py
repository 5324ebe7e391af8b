"""Unnamed drugs, as numbers of standard and of half doses."""

from typing import NamedTuple

import numpy as np

from simsets_core.checks import InputError
from simsets_core.hypertension.drugs.formulary import Doses

MAX_DRUGS = 5


class Counts(NamedTuple):
    standard: int
    half: int

    @property
    def drugs(self) -> int:
        return self.standard + self.half

    @property
    def name(self) -> str:
        if not self.drugs:
            return "no drugs"
        count = "1 drug" if self.drugs == 1 else f"{self.drugs} drugs"
        if self.standard and self.half:
            return f"{count} ({self.standard} standard, {self.half} half)"
        return f"{count} at {'standard' if self.standard else 'half'} dose"

    @property
    def code(self) -> str:
        """For narrow tables: "2S 1H" is two standard doses and one half dose."""
        return (
            " ".join(f"{count}{letter}" for count, letter in zip(self, "SH", strict=True) if count) or "none"
        )


REGIMENS = tuple(
    sorted(
        (
            Counts(standard, half)
            for standard in range(MAX_DRUGS + 1)
            for half in range(MAX_DRUGS + 1 - standard)
        ),
        key=lambda counts: (3 * counts.standard + 2 * counts.half, counts.standard),
    )
)
"""All 21, in the order of the paper's actions."""
NO_DRUGS = REGIMENS[0]


def counts_of(doses: Doses) -> Counts:
    """A drug under its standard dose counts as a half dose, and any other as a standard one."""
    half = sum(dose.mg < dose.drug.standard_mg for dose in doses)
    return Counts(len(doses) - half, half)


def checked_counts(value: object) -> Counts:
    """From any pair (standard, half)."""
    pair = tuple(value) if isinstance(value, tuple | list | np.ndarray) else None
    if pair not in REGIMENS:
        raise InputError(
            f"must be whole numbers of standard and of half doses, {MAX_DRUGS} or fewer in all, not {value!r}."
        )
    return REGIMENS[REGIMENS.index(pair)]
