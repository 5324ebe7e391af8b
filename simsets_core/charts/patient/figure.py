"""A patient's figure, in which each row is a prescription; and the paper's profiles side by side."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from simsets_core.charts.figure.columns import Caption, Column, Panel
from simsets_core.charts.figure.frames import Frames
from simsets_core.charts.figure.looks import looks, share_looks
from simsets_core.charts.figure.tables import MOST_ROWS, Figure, Text, figure
from simsets_core.charts.patient.cells import STAR, cell_texts, guideline_key, patient_frames, patient_words
from simsets_core.charts.theme import INK, LOOKS, SHADES, Look
from simsets_core.checks import Floats, Ints
from simsets_core.hypertension.analysis import PatientSets
from simsets_core.hypertension.models.model import Model
from simsets_core.hypertension.plans.outcomes import kept_throughout
from simsets_core.hypertension.report.numbers import pressure, span
from simsets_core.hypertension.robustness import scenarios
from simsets_core.sets.result import NOT_ALLOWED

_ALL = slice(None)


def shown_rows(model: Model, frames: Frames) -> Ints:
    """The actions that get a row, from the lightest: those ever allowed, and what is taken now."""
    shown = frames.rows_to_show(MOST_ROWS, always=[model.now, *model.guideline_plan])
    return np.array([action for action in model.by_strength if shown[action]])


def patient_figure(result: PatientSets) -> Figure:
    """The sets of each year, with the curve if they come from a run that compared something."""
    model, frames = result.model, patient_frames(result, by_batches=result.model.has_choice)
    rows = shown_rows(model, frames)
    texts = {name: cells[:, rows] for name, cells in cell_texts(model).items()}
    drawn = figure(frames.take(_ALL, rows), _text(model, rows), **texts)
    return drawn._replace(key=guideline_key(frames.kind) + drawn.key)


def robustness_figure(result: PatientSets, table: pd.DataFrame) -> Figure:
    """In how many scenarios each cell is in the set. `table` is `robustness(result)`."""
    model, frames, names = result.model, patient_frames(result), np.array(list(scenarios(result.model)))
    rows = shown_rows(model, frames)
    frames = frames.take(_ALL, rows)
    held = table[names].to_numpy().reshape(model.years, -1, names.size)[:, rows]
    counts = held.sum(axis=-1)
    texts = {name: cells[:, rows] for name, cells in cell_texts(model).items()}
    certain = (texts["sign"] == STAR) & (counts == names.size)
    texts["sign"] = np.select([certain, frames.allowed], [STAR, counts.astype(str)], "")
    in_words = [_scenarios_in_words(cell, names) for cell in held.reshape(-1, names.size)]
    own = looks(frames.verdict, frames.difference, frames.kind, frames.margin, frames.largest_gap)
    shown = np.where(frames.allowed, share_looks(counts / names.size), own)
    key = [
        (Look(SHADES[1], INK, STAR), "guideline"),
        (Look(SHADES[1], INK, str(names.size)), f"in the set in all {names.size} scenarios"),
        (Look(SHADES[0], INK, "0"), "in none"),
        (LOOKS[NOT_ALLOWED], NOT_ALLOWED),
    ]
    return figure(frames, _text(model, rows), shown, scenarios=in_words, **texts)._replace(key=key)


def _scenarios_in_words(held: np.ndarray, names: np.ndarray) -> str:
    if held.all() or not held.any():
        return "in the set in all" if held.all() else "in the set in none"
    return f"out with {', '.join(names[~held])}"


def profiles_figure(results: Mapping[Caption, PatientSets]) -> Figure:
    """A panel for each of `results`, which share their regimens and settings, and the largest of their curves."""
    models = [result.model for result in results.values()]
    model, (first, *others) = (
        models[0],
        (patient_frames(result, by_batches=True) for result in results.values()),
    )
    rows, years = np.array(model.by_strength), range(1, model.years + 1)
    each = [cell_texts(model) for model in models]
    texts = {name: np.concatenate([cells[name] for cells in each])[:, rows] for name in each[0]}
    text = Text(
        patient_words(model),
        _dose_columns(model, rows),
        [Panel(title, list(map(str, years))) for title in results],
        [model.names[row] for row in rows],
        [f"{title.text}, year {year}" for title in results for year in years],
    )
    return figure(first.beside(others).take(_ALL, rows), text, **texts)


def _text(model: Model, rows: Ints) -> Text:
    now, guideline = model.now, int(model.guideline_plan[0])
    tags = {now: Caption("now", "now"), guideline: Caption("guideline", STAR)}
    if now == guideline:
        tags[now] = Caption("now, guideline", "now")
    long, short = zip(*(tags.get(row, Caption()) for row in rows.tolist()), strict=True)
    on_goal = ~(model.over_goal | model.too_low)[0, rows]
    pressures = Column(
        "BP",
        [pressure(model.sbp[0, row], model.dbp[0, row]) for row in rows],
        np.where(on_goal, "good", "muted").tolist(),
    )
    ages = model.ages
    return Text(
        patient_words(model),
        [Column("", long, ["tag"] * rows.size, short=short), *_dose_columns(model, rows), pressures],
        [
            Panel(
                Caption(f"year, at ages {ages[0]} to {ages[-1]}", "year"),
                [str(t + 1) for t in range(ages.size)],
            )
        ],
        [model.names[row] for row in rows],
        [f"Year {year}, age {age}" for year, age in enumerate(ages, 1)],
        _outcome_columns(model, rows),
        [place for place, row in enumerate(rows.tolist()) if row in tags],
    )


def _dose_columns(model: Model, rows: Ints) -> list[Column]:
    group = (
        Caption("daily dose, mg", "mg") if model.evidence.names_drugs else Caption("drugs, by dose", "drugs")
    )
    return [
        Column(
            heading,
            [f"{dose:g}" if dose else "·" for dose in doses],
            ["strong" if dose else "muted" for dose in doses],
            group,
        )
        for heading, doses in zip(model.dose_headings, model.doses[rows].T, strict=True)
        if doses.any()
    ]


def _outcome_columns(model: Model, rows: Ints) -> Sequence[Column]:
    events, harms = kept_throughout(model)
    outcomes: dict[str, Floats] = {"events": events[rows]} | (
        {"harms": harms[rows]} if model.counts_harms else {}
    )
    group = Caption(f"per 100, {span(model.years)}", "per 100")
    # Both on one scale, so that their bars can be compared.
    most = np.max(list(outcomes.values())) or 1
    return [
        Column(name, _per_100(shares), [name] * rows.size, group, bars=shares / most)
        for name, shares in outcomes.items()
    ]


def _per_100(shares: Floats) -> list[str]:
    return [f"{100 * share:.{int(shares.max() < 0.05)}f}" for share in shares]
