"""The case study of Marrero (2022): its convergence figure, and its claims beside our results."""

import numpy as np
import pandas as pd

from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.models.model import HEALTHY, Indication
from simsets_core.hypertension.report.advice import INDICATIONS
from simsets_core.sets.comparisons import REFERENCE_BATCHES, half_width_curve


def largest_half_widths(results: dict[str, PatientSets]) -> pd.DataFrame:
    """Figure 3: the largest first-year half-width of any profile, against B."""
    curves = [
        half_width_curve(result.run, HEALTHY, alpha=result.settings.alpha)
        for result in results.values()
        if result.run
    ]
    return curves[0].assign(half_width=np.max([curve["half_width"] for curve in curves], axis=0))


def claims(results: dict[str, PatientSets], curve: pd.DataFrame) -> list[tuple[str, str, str]]:
    """What the paper says, what these results show, and whether they agree. Keys are PAPER_PROFILES'."""
    size = {name: result.members.sum(axis=1) for name, result in results.items()}
    mean = {name: sizes.mean() for name, sizes in size.items()}
    stage1 = results["stage1"].model
    assert stage1.course.start
    start, indication = stage1.course.start[0] - 1, stage1.course.start[1]
    before, after = size["stage1"][:start].mean(), size["stage1"][start:].mean()
    risk = stage1.risk.total[start]
    width = curve["half_width"][curve["batches"] == REFERENCE_BATCHES].item()
    found = [
        (
            "Elevated BP: no drugs, and sets of 2 to 5 regimens.",
            f"Sets of {size['elevated'].min()} to {size['elevated'].max()}. "
            "The profile was chosen to fit, and the lower BP limit sets the size.",
            (size["elevated"].min(), size["elevated"].max()) == (2, 5)
            and not results["elevated"].guideline.any(),
        ),
        (
            "Stage 1 has much larger sets.",
            f"{mean['stage1']:.1f} regimens on average, against {mean['elevated']:.1f}.",
            mean["stage1"] > 1.5 * mean["elevated"],
        ),
        (
            "Stage 1 is treated from year 8, as the risk passes 10%.",
            f"From year {start + 1}, but for {INDICATIONS[indication]} BP: the risk is {risk:.1%}.",
            indication is Indication.RISK,
        ),
        (
            "Stage 1's sets then shrink sharply.",
            f"{before:.1f} regimens before, {after:.1f} after.",
            after < 0.67 * before,
        ),
        (
            "Stage 2 has substantially smaller sets than stage 1.",
            f"{mean['stage2']:.1f} against {mean['stage1']:.1f}.",
            mean["stage2"] < 0.8 * mean["stage1"],
        ),
        (
            "Sets are smaller at age 60 than at 40.",
            f"{mean['stage2-age60']:.1f} against {mean['stage2']:.1f}.",
            mean["stage2-age60"] < mean["stage2"],
        ),
        (
            "The largest half-width at 500 batches is 0.008 years.",
            f"{width:.2g} years.",
            round(width, 3) == 0.008,
        ),
    ]
    return [(claim, ours, "agrees" if agrees else "differs") for claim, ours, agrees in found]
