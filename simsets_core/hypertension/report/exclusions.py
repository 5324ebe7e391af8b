"""Why a regimen is not allowed."""

from simsets_core.hypertension.models.model import Exclusion, Model

_REASONS = {
    Exclusion.NONE: "",
    Exclusion.NO_DRUG_NEEDED: "would treat BP that is under {goal[0]:g}/{goal[1]:g} without it",
    Exclusion.TOO_LOW: "would take BP under {lowest[0]:g} systolic or {lowest[1]:g} diastolic",
    Exclusion.TOO_HIGH: "would leave BP over {highest[0]:g} systolic or {highest[1]:g} diastolic",
    Exclusion.AVOIDED_CLASS: "would hold a drug to be avoided",
    Exclusion.CLOSED_CLASS: "would start or raise a drug that is not safe for this patient",
    Exclusion.TOO_FEW_DRUGS: "would miss the goal with two drugs fewer than the guideline",
    Exclusion.TOO_MANY_DRUGS: "would have two drugs more than the goal needs",
    Exclusion.NEW_MRA: "would add a fourth-line drug that the guideline does not",
    Exclusion.KIDNEYS_UNPROTECTED: "would leave albuminuria without an ACE inhibitor or ARB",
}


def why_not_as_now(model: Model, days_gained: float) -> str:
    """A loss against staying as now must not read as advice to stay, where that is not allowed."""
    excluded = model.exclusions[:, model.now]
    if days_gained >= 0 or not excluded.any():
        return ""
    year = int(excluded.astype(bool).argmax())
    when = f" from year {year + 1}" if year else ""
    words = f"Staying as now is not allowed{when}, as it {exclusion_reason(model, excluded[year])}"
    if excluded[year] in (Exclusion.TOO_HIGH, Exclusion.TOO_FEW_DRUGS):
        words += "; the model counts no lasting damage from raised BP"
    return f"{words}."


def exclusion_reason(model: Model, exclusion: int) -> str:
    """What the regimen does, to follow "it"."""
    return _REASONS[Exclusion(exclusion)].format(goal=model.goal, lowest=model.lowest, highest=model.highest)
