"""Seeded patients and assumptions from the whole accepted range."""

import numpy as np
import pandas as pd

from simsets_core.hypertension import Assumptions, Patient
from simsets_core.hypertension.assumptions import ASSUMPTIONS
from simsets_core.hypertension.drugs.formulary import FORMULARY, REASONS
from simsets_core.hypertension.patient import FLAGS
from tests.reference import reference_file


def anywhere(rng, low, high):
    """Often at an end."""
    return float(rng.choice([low, high, *rng.uniform(low, high, 6)]))


def any_patient(rng):
    extreme = rng.random() < 0.4
    sbp = anywhere(rng, 70, 270) if extreme else rng.uniform(105, 175)
    total = anywhere(rng, 50, 700)
    drugs = {}
    for name in rng.choice(list(FORMULARY), rng.choice([0, 0, 1, 2, 3, 5, 12]), replace=False):
        drug = FORMULARY[name]
        mg = rng.choice([*drug.steps_mg, drug.most_mg, drug.standard_mg / 8, drug.standard_mg * 0.7])
        drugs[name if drug.slot is None else drug.slot] = (str(name), float(mg))
    return Patient(
        age=int(anywhere(rng, 30, 79)),
        sex=str(rng.choice(["female", "male"])),
        sbp=sbp,
        dbp=anywhere(rng, 15, min(sbp - 1, 160)) if extreme else rng.uniform(50, 104),
        total_cholesterol=total,
        hdl=anywhere(rng, 5, min(total - 1, 200)),
        egfr=anywhere(rng, 1, 200) if rng.random() < 0.5 else rng.uniform(20, 70),
        drugs=dict(drugs.values()),
        avoid=tuple(rng.choice(list(REASONS), rng.choice([0, 0, 1, 2, 6]))),
        may_become_pregnant=[None, None, False, True][rng.integers(4)],
        **{flag: rng.random() < 0.3 for flag in FLAGS},
    )


def any_assumptions(rng):
    if rng.random() < 0.5:
        return Assumptions()
    varied = [*rng.choice(["dislike_days", "drug_effect", "baseline_risk", "harms", "discount"], 3)]
    varied += [rng.choice(["lowest_sbp", "highest_sbp"]), rng.choice(["goal_sbp", "goal_dbp"])]
    return Assumptions(**{name: anywhere(rng, *ASSUMPTIONS[name][1:3]) for name in map(str, varied)})


def nhanes_adults():
    """Each of the 1,889, with their survey weight."""
    people = pd.concat(pd.read_csv(reference_file(f"nhanes_{ages}.csv")) for ages in ("50_54", "70_74"))
    flags = ["black", "smoker", "diabetes"]
    people[flags] = people[flags] == "yes"
    records = people[["age", "sex", "sbp", "dbp", "total_cholesterol", "hdl", *flags]].to_dict("records")
    return [Patient(**record) for record in records], np.array(people["weight"])
