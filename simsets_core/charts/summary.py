"""A one-page summary to print. It is one HTML file with no scripts, and opens offline."""

from importlib.resources import files

from simsets_core.charts.cells import patient_cells, patient_key
from simsets_core.charts.theme import LOOKS
from simsets_core.hypertension import wording
from simsets_core.hypertension.assumptions import ASSUMPTIONS
from simsets_core.hypertension.note import comparison_rows, plan_cautions
from simsets_core.hypertension.plans import PlanReview, describe
from simsets_core.hypertension.regimens import NAMES


def printable_summary(review: PlanReview, units: str = "mg/dL") -> str:
    from jinja2 import StrictUndefined, Template  # needed only on a download

    result, model = review.result, review.result.model
    cells, provenance = patient_cells(result), result.provenance()
    cells["planned"] = cells["action"] == [NAMES[review.plan[year - 1]] for year in cells["epoch"]]
    source = (files("simsets_core.charts") / "summary.html").read_text(encoding="utf-8")
    return Template(source, autoescape=True, undefined=StrictUndefined).render(
        wording=wording,
        result=result,
        model=model,
        units=units,
        rows=[row.to_dict("records") for _, row in cells.groupby("rank")],
        looks=LOOKS,
        key=patient_key(result.settings.kind),
        plan=describe(review.plan),
        cautions=plan_cautions(review),
        comparison=comparison_rows(review),
        assumptions=[f"{assumption.label}: {provenance[name]:g}" for name, assumption in ASSUMPTIONS.items()],
    )
