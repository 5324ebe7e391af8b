"""The 21 regimens: up to five drugs, each at a standard or a half dose."""

from typing import NamedTuple

import numpy as np

from simsets_core.checks import InputError

MAX_DRUGS = 5
FIRST_LINE_CLASSES = 3


class Regimen(NamedTuple):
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

    def stronger(self) -> "Regimen":
        """Raise a half dose to standard or, if there is none, add a drug at half dose."""
        return Regimen(self.standard + 1, self.half - 1) if self.half else Regimen(self.standard, 1)

    def lighter(self) -> "Regimen":
        """Drop a half dose or, if there is none, halve a standard dose."""
        return Regimen(self.standard, self.half - 1) if self.half else Regimen(self.standard - 1, 1)


REGIMENS = tuple(
    sorted(
        (
            Regimen(standard, half)
            for standard in range(MAX_DRUGS + 1)
            for half in range(MAX_DRUGS + 1 - standard)
        ),
        key=lambda regimen: (3 * regimen.standard + 2 * regimen.half, regimen.standard),
    )
)
NO_DRUGS = REGIMENS[0]
ACTION_OF = {regimen: action for action, regimen in enumerate(REGIMENS)}
NAMES = tuple(regimen.name for regimen in REGIMENS)
CODES = tuple(regimen.code for regimen in REGIMENS)
STANDARD, HALF = np.array(REGIMENS).T
DRUGS = STANDARD + HALF
DOSE = STANDARD + HALF / 2


def checked_regimen(value: object) -> Regimen:
    """From any pair (standard, half)."""
    pair = tuple(value) if isinstance(value, tuple | list | np.ndarray) else None
    if pair not in REGIMENS:
        raise InputError(
            f"must be whole numbers of standard and of half doses, {MAX_DRUGS} or fewer in all, not {value!r}."
        )
    return REGIMENS[REGIMENS.index(pair)]
