"""A cohort's results in words."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from simsets_core.hypertension.cohort.record import FEWEST, GUIDELINE, NO_TREATMENT, NOW, OPTIMUM, Step
from simsets_core.hypertension.report.advice import HARMS_PASS, Tile
from simsets_core.hypertension.report.numbers import amount, signed, span
from simsets_core.hypertension.report.patient import events
from simsets_core.text import abridged

if TYPE_CHECKING:
    from simsets_core.hypertension.cohort.result import CohortSets

_ROWS_LISTED = 10


def headline(result: "CohortSets") -> str:
    words = _count(result.ran.size, "patient")
    if result.cohort.weights is not None:
        total = result.weights.sum()
        words += ", with survey weights that sum to "
        words += f"{total / 1e6:,.2f} million" if total >= 1e6 else f"{total:,.6g}"
    return words


def left_out(result: "CohortSets") -> str:
    rows = _rows_with(result, result.problems)
    count = len(result.cohort) - result.ran.size
    return rows and f"{_count(count, 'row')} with a problem, left out of the summaries: {rows}."


def urgent_care(result: "CohortSets") -> str:
    rows = _rows_with(result, result.urgent)
    return rows and f"BP needs prompt clinical care in {rows}. Do not wait on this model."


def tiles(result: "CohortSets") -> list[Tile]:
    """The answer for a cohort in which someone counts."""
    steps, outcomes, year = result.next_steps(), result.outcomes(), result.by_year().iloc[0]
    changes = [
        f"{_share(share)} {step}" for step, share in steps.items() if share and step != Step.NONE.value
    ]

    def change(column: str) -> str:
        return " → ".join(
            amount(outcomes[column][plan]) if outcomes[column][plan] else "0" for plan in (NOW, GUIDELINE)
        )

    compared = f"now → guideline, {span(result.years)}"
    found = [
        Tile(
            "The guideline changes treatment for",
            _share(1 - steps[Step.NONE.value]),
            ", ".join(changes),
            "At today's visit, by our reading of the guideline.",
        ),
        Tile(
            "Events per 1,000",
            change("events_per_1000"),
            compared,
            f"People with a first {events(result.first_model)}.",
        ),
    ]
    if result.first_model.counts_harms:
        found.append(Tile("Serious harms per 1,000", change("harms_per_1000"), compared, HARMS_PASS))
    if year.treated:
        found.append(
            Tile(
                "Could take fewer drugs",
                _share(year.could_take_fewer),
                f"{_share(year.could_take_fewer / year.treated)} of those whom the guideline treats",
                "This year's set holds a regimen with fewer drugs than the guideline's. It may miss the BP goal.",
            )
        )
    return found


def plan_rows(result: "CohortSets") -> list[tuple[str, ...]]:
    """`outcomes` as a person reads it, under a row of headings."""
    outcomes = result.outcomes().loc[[NOW, GUIDELINE, FEWEST, OPTIMUM, NO_TREATMENT]]
    shown = {
        "": outcomes["plan"],
        "Drugs a day": outcomes["mean_drugs"].map("{:.1f}".format),
        "Healthy days gained": outcomes["days_over_now"].map(signed),
        "Events per 1,000": outcomes["events_per_1000"].map("{:.1f}".format),
    }
    if result.first_model.counts_harms:
        shown["Serious harms per 1,000"] = outcomes["harms_per_1000"].map("{:.1f}".format)
    return [tuple(shown), *zip(*shown.values(), strict=True)]


def summary(result: "CohortSets") -> str:
    """All of it, as plain text."""
    lines = [urgent_care(result), f"{headline(result)}.", left_out(result)]
    if result.weights.any():
        lines += [
            f"{label}: {value}" + (f" ({detail})" if detail else "")
            for label, value, detail, _ in tiles(result)
        ]
        lines.append(f"This year the mean set holds {result.by_year().set_size[0]:.1f} regimens.\n")
        rows = plan_rows(result)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines += ["  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in rows]
    return "\n".join(filter(None, lines))


def _rows_with(result: "CohortSets", marks: Sequence[object]) -> str:
    rows = result.cohort.table.rows[list(map(bool, marks))].tolist()
    return (
        f"{'rows' if len(rows) > 1 else 'row'} {abridged(rows, _ROWS_LISTED, counted=True)}" if rows else ""
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else noun + 's'}"


def _share(share: float) -> str:
    return "<1%" if 1e-9 < share < 0.005 else f"{abs(share):.0%}"
