"""The case study of Marrero (2022): its method in words, and its claims beside our results."""

import numpy as np

from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.models.model import HEALTHY, Indication
from simsets_core.hypertension.report.advice import INDICATIONS
from simsets_core.sets.comparisons import REFERENCE_BATCHES, half_width_curve

PANELS = {
    "elevated": ("Elevated BP, age 40", "Elevated"),
    "stage1": ("Stage 1, age 40", "Stage 1"),
    "stage2": ("Stage 2, age 40", "Stage 2"),
    "stage2-age60": ("Stage 2, age 60", "2, at 60"),
}
"""The title of each of PAPER_PROFILES, and a shorter one."""
METHOD = {
    "The model.": "Each year, a healthy woman takes one of 21 regimens, and then stays healthy, has a heart attack or "
    "a stroke, or dies of something else. Such a chain of choices and chances is a Markov decision process.",
    "Simulation (SBPE).": "Working back from year 10, each regimen's year is simulated in B batches of K draws. A "
    "draw is worth that year's healthy life, plus what following the guideline afterwards was found to be worth.",
    "Comparison (SBMCC).": "Each regimen is compared with the guideline's choice. The scatter between batches shows "
    "how large a difference chance alone can make across all of a year's comparisons. A regimen whose difference is "
    "no larger stays in the set. The curve is the largest such half-width in year 1 of any profile.",
    "Our corrections.": "The published intervals miss the truth too often with few batches or rare events, and leave "
    "out the error that each year inherits from the next. These figures use corrected ones; Tuning measures both.",
}
WHY_THEY_DIFFER = (
    "The paper gives no numbers for its profiles. It says that its stage 1 profile, a 40-year-old with no other risk "
    "factor, passes 10% risk in year 8. Under its own risk equation nobody of that description can: at 47, with "
    "systolic BP 143, cholesterol 200 and HDL 40, the highest risk for any sex or race is 4.8%. So its profiles "
    "probably had a higher risk than described, which would also explain its smaller sets. We did not tune the model "
    "towards its text."
)
SOURCE = (
    "W. J. Marrero, “Simulation-based sets of similar-performing actions in finite Markov decision process models”, "
    "Winter Simulation Conference 2022. Our profiles fit its description: a non-smoking woman without diabetes, "
    "cholesterol 180, HDL 55 mg/dL, and BP 125/75, 136.5/85 or 145/85."
)


def mean_size(results: dict[str, PatientSets]) -> str:
    return f"{np.mean([result.members.sum(axis=1) for result in results.values()]):.1f} regimens a set"


def _reference_half_width(result: PatientSets) -> float:
    assert result.run
    curve = half_width_curve(result.run, HEALTHY, alpha=result.settings.alpha, batches=[REFERENCE_BATCHES])
    return float(curve["half_width"].item())


def claims(results: dict[str, PatientSets]) -> list[tuple[str, str, str]]:
    """What the paper says, what these results show, and whether they agree. Keys are PAPER_PROFILES'."""
    size = {name: result.members.sum(axis=1) for name, result in results.items()}
    mean = {name: sizes.mean() for name, sizes in size.items()}
    stage1 = results["stage1"].model
    assert stage1.course.start
    start, indication = stage1.course.start[0] - 1, stage1.course.start[1]
    before, after = size["stage1"][:start].mean(), size["stage1"][start:].mean()
    risk = stage1.risk.total[start]
    width = max(map(_reference_half_width, results.values()))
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
            f"{width:.{4 if width > 0.001 else 6}f} years.",
            round(width, 3) == 0.008,
        ),
    ]
    return [(claim, ours, "agrees" if agrees else "differs") for claim, ours, agrees in found]
