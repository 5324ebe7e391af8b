"""A one-page summary to print. It is one HTML file with no scripts, and opens offline."""

from importlib.resources import files

from simsets_core.charts.patient.cells import patient_key
from simsets_core.charts.patient.plans import comparison_cells, plan_cells
from simsets_core.charts.theme import LOOKS
from simsets_core.hypertension.assumptions import ASSUMPTIONS
from simsets_core.hypertension.plans.review import PlanReview
from simsets_core.hypertension.report import advice, patient, plan, sets
from simsets_core.sets.result import NOT_ALLOWED


def printable_summary(review: PlanReview, units: str = "mg/dL") -> str:
    """The patient, the advice, the sets and the plan of `review` as HTML, with cholesterol in `units`."""
    from jinja2 import StrictUndefined, Template  # needed only on a download

    result, model = review.result, review.result.model
    provenance = result.provenance()
    safety = advice.safety_lines(model) + advice.safety_lines(model, review.model.regimens[review.plan[0]])
    source = (files(__package__) / "summary.html").read_text(encoding="utf-8")
    return Template(source, autoescape=True, undefined=StrictUndefined).render(
        patient=patient,
        sets=sets,
        plan=plan,
        review=review,
        result=result,
        model=model,
        units=units,
        safety=sorted(dict.fromkeys(safety), key=lambda line: -line.severity),
        harms_pass=advice.HARMS_PASS if model.counts_harms else "",
        rows=[
            row.to_dict("records")
            for _, row in plan_cells(review).groupby("rank")
            if row["planned"].any() or (row["status"] != NOT_ALLOWED).any()
        ],
        comparison=comparison_cells(review),
        looks=LOOKS,
        key=patient_key(result),
        assumptions=[
            f"{assumption.label}: {provenance[name]:g}"
            for name, assumption in ASSUMPTIONS.items()
            if name not in model.evidence.unused
        ],
    )
