from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from simsets_core import evaluate_policy, solve
from simsets_core.charts.cohort import fewer_drugs, set_sizes
from simsets_core.hypertension import Assumptions, Patient, Settings, find_sets
from simsets_core.hypertension.cohort import Choices, read_cohort, run_cohort, running, synthetic_cohort
from simsets_core.hypertension.cohort.result import GROUPS
from simsets_core.hypertension.models import EVIDENCE, build_model
from simsets_core.hypertension.plans.outcomes import outcome_of
from simsets_core.hypertension.profiles import PROFILES
from simsets_core.hypertension.report.advice import next_step, safety_lines
from tests.hypertension.toy import TOY
from tests.reference import reference_file

QUICK = Settings(batches=20, seed=3)
EXACT = Settings(kind="budget")


@pytest.fixture(scope="module")
def frame():
    return synthetic_cohort(40).assign(weight=np.random.default_rng(0).uniform(500, 9000, 40))


@pytest.fixture(scope="module")
def result(frame):
    return run_cohort(frame, QUICK)


@pytest.mark.parametrize(
    "settings",
    [
        {"batches": 20, "seed": 3},
        {"kind": "plausible"},
        {"evidence": "toy", "batches": 10},
        {"kind": "near-optimal", "batches": 20, "evidence": "2017"},
        {"kind": "budget", "assumptions": Assumptions(dislike_days=60)},
    ],
    ids=lambda settings: settings.get("kind") or settings.get("evidence"),
)
def test_a_patients_rows_equal_their_own_sets(settings, monkeypatch):
    monkeypatch.setitem(EVIDENCE, "toy", TOY)
    settings = Settings(**settings)
    cohort = read_cohort(synthetic_cohort(6), settings.evidence)
    rows = run_cohort(cohort, settings).to_frame().set_index(["id", "year"])
    for name, patient in zip(cohort.ids, cohort.patients, strict=True):
        for year, cells in find_sets(patient, settings).to_frame().groupby("year"):
            row, inside, guideline = rows.loc[name, year], cells[cells.in_set], cells[cells.guideline].iloc[0]
            counts = [f"{cell.standard}+{cell.half}" for cell in inside.itertuples()]
            assert row["set"].split("; ") == (counts if settings.evidence == "2017" else list(inside.regimen))
            assert row.guideline_regimen == guideline.regimen
            assert row.fewest_regimen in set(inside.regimen)
            assert (row.set_size, row.age) == (len(inside), guideline.age)
            assert (row.guideline_standard, row.guideline_half) == (guideline.standard, guideline.half)
            if guideline.in_set:
                assert row.fewest_standard + row.fewest_half == (inside.standard + inside.half).min()
            assert row.resolution_days == pytest.approx(cells.half_width.max() * 365.25)


def test_a_model_of_three_years_and_200_actions_goes_through(monkeypatch):
    monkeypatch.setitem(EVIDENCE, "toy", TOY)
    result = run_cohort(synthetic_cohort(4), Settings(evidence="toy", kind="budget", budget_days=400))
    rows = result.to_frame(with_settings=True)
    assert (rows.year.tolist(), rows.set_size.max() > 127) == ([1, 2, 3] * 4, True)
    for patient, row in zip(result.patients, rows[::3].itertuples(), strict=True):
        model = build_model(patient, "toy")
        assert row.guideline_healthy_years == pytest.approx(
            evaluate_policy(model.mdp, model.guideline)[0, 0, model.guideline_plan[0]]
        )
        assert row.optimum_regimen == model.names[solve(model.mdp).policy[0, 0]]
    assert "guideline, three years" in repr(result)
    for chart in (set_sizes, fewer_drugs):
        assert chart(result.by_year("age")).to_dict()["layer"]


def test_the_next_step_safety_lines_and_outcomes_are_the_patients_own():
    patients = [profile.patient for profile in PROFILES.values() if not any(profile.patient.regimen)]
    frame = pd.DataFrame([vars(patient) | {"avoid": ", ".join(patient.avoid)} for patient in patients])
    frame = frame.drop(columns="regimen").assign(goal=["135/85"] + [""] * (len(patients) - 1))
    result = run_cohort(frame, EXACT)
    assert result.patients == patients
    for row, patient in zip(result.to_frame(years=1, with_settings=True).itertuples(), patients, strict=True):
        own = Assumptions(goal_sbp=135, goal_dbp=85) if row.row == 1 else Assumptions()
        model = build_model(patient, assumptions=own)
        assert (row.next_step, row.goal_sbp) == (str(next_step(model)), model.goal[0])
        assert row.safety == " ".join(line.text for line in safety_lines(model))
        for name, plan in {"now": [model.now] * 10, "guideline": model.guideline_plan}.items():
            outcome = outcome_of(model, plan)
            assert (getattr(row, f"{name}_events"), getattr(row, f"{name}_harms")) == (
                outcome.events,
                outcome.harms,
            )


def test_each_kind_of_step_is_counted_and_a_low_bp_on_drugs_is_urgent():
    frame = pd.DataFrame(
        {
            "sbp": [115, 165, 165, 97, 124],
            "drugs": ["", "", "amlodipine 5", "amlodipine 10", "lisinopril 10"],
            "avoid": ["", "", "", "", "cough"],
            "weight": [1000, 2000, 3000, 4000, 10000],
        }
    ).assign(age=60, sex="male", dbp=70, total_cholesterol=200, hdl=45)
    result = run_cohort(frame, EXACT)
    assert list(result.next_steps().values()) == pytest.approx([0.05, 0.1, 0.15, 0.2, 0.5])
    assert repr(result).startswith("BP needs prompt clinical care in row 4.")


def test_the_papers_guideline_matches_the_independent_implementation():
    evidence = "2017"
    expected = pd.read_csv("tests/fixtures/hypertension_expected.csv").query(f"evidence == {evidence}")
    first = expected[expected.year == 1]
    rows = run_cohort(first, Settings(kind="budget", evidence=evidence), Choices(others="ignore")).to_frame()
    for column in ("guideline_standard", "guideline_half"):
        assert rows[column].tolist() == expected[column].tolist()
    assert rows["id"].tolist() == expected["patient"].tolist()
    np.testing.assert_allclose(rows.guideline_healthy_years[::10], first.guideline_value, atol=1e-7)
    np.testing.assert_allclose(rows.start_risk[::10], first.threshold_risk, atol=1e-8)


@pytest.mark.parametrize(
    ("name", "rows", "millions"), [("nhanes_50_54.csv", 1113, 16.72), ("nhanes_70_74.csv", 776, 7.55)]
)
def test_nhanes_runs_whole(name, rows, millions):
    result = run_cohort(reference_file(name), EXACT, workers=1)
    assert (result.ran.size, round(result.weights.sum() / 1e6, 2)) == (rows, millions)
    assert all(read_cohort(reference_file(name), "2017").patients)


def test_order_and_workers_change_nothing(frame, result):
    shuffled = run_cohort(frame.sample(frac=1, random_state=0), QUICK, workers=2).to_frame()
    pd.testing.assert_frame_equal(
        shuffled.sort_values(["id", "year"], ignore_index=True).drop(columns="row"),
        result.to_frame().drop(columns="row"),
    )


def test_a_dask_cluster_gives_the_same(frame, result, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_port": 0,
        "local_directory": str(tmp_path),
    }
    with (
        distributed.LocalCluster(
            n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", **options
        ) as cluster,
        cluster.get_client() as client,
    ):
        shared = run_cohort(frame, QUICK, executor=client.get_executor())
        assert client.run(lambda dask_worker: dask_worker.state.executed_count).popitem()[1] == 2
    pd.testing.assert_frame_equal(shared.to_frame(), result.to_frame())


def test_progress_counts_up_and_a_stop_cancels_the_rest(monkeypatch):
    seen, begun, run_task = [], [], running._run_task
    run_cohort(synthetic_cohort(30), EXACT, progress=seen.append)
    assert seen == [25 / 30, 1]
    monkeypatch.setattr(running, "_run_task", lambda *task: begun.append(1) or run_task(*task))

    def stop(done):
        raise KeyboardInterrupt

    with ThreadPoolExecutor(1) as executor, pytest.raises(KeyboardInterrupt):
        run_cohort(synthetic_cohort(1000), EXACT, executor=executor, progress=stop)
    assert len(begun) < 20


def test_a_dead_worker_gets_a_plain_message():
    with (
        ThreadPoolExecutor(1, initializer=lambda: 1 / 0) as broken,
        pytest.raises(ValueError, match="A worker died"),
    ):
        run_cohort(synthetic_cohort(2), executor=broken)


def test_bad_rows_stay_in_the_output_and_out_of_the_summaries():
    frame = synthetic_cohort(4)
    frame.loc[1, "age"], frame.loc[2, "sbp"] = 85, 400
    result = run_cohort(frame, EXACT)
    rows = result.to_frame(with_settings=True)
    assert rows.groupby("row").size().tolist() == [10, 1, 1, 10]
    assert rows.problem[10:12].tolist() == [
        "Row 2: Age must be from 30 to 79 with the 2025 evidence, not 85.",
        "Row 3: Systolic BP must be from 70 to 270, not 400.",
    ]
    assert rows.loc[10:11, "year":"no_treatment_events"].isna().all(axis=None)
    pd.testing.assert_frame_equal(result.outcomes(), run_cohort(frame.iloc[[0, 3]], EXACT).outcomes())


def test_a_cohort_of_bad_rows_still_gives_its_table():
    result = run_cohort(synthetic_cohort(2).assign(sbp=10))
    assert len(result.to_frame(with_settings=True)) == 2
    assert result.by_year("age").empty
    assert "2 rows with a problem, left out of the summaries: rows 1, 2." in repr(result)


@pytest.mark.parametrize("by", GROUPS)
def test_summaries_equal_a_plain_loop(result, by):
    def group(row):
        return {
            "stage": row.start_stage,
            "sex": row.sex,
            "step": GROUPS["step"][result.records["step"][row.row - 1]],
            "age": "{0}0–{0}9".format((row.age - row.year + 1) // 10),
            "risk": GROUPS["risk"][sum(row.start_risk >= cut for cut in (0.05, 0.1, 0.2))],
        }[by]

    sums = {}
    for row in result.to_frame().itertuples():
        fewest = min(0 if regimen == "none" else regimen.count("+") + 1 for regimen in row.set.split("; "))
        values = np.array([1, row.set_size, fewest < row.guideline_standard + row.guideline_half])
        sums[group(row), row.year] = sums.get((group(row), row.year), 0) + row.weight * values
    summary = result.by_year(by).set_index(["group", "year"])
    assert set(summary.index) == set(sums)
    for key, (weight, size, fewer) in sums.items():
        assert summary.loc[key, ["weight", "set_size", "could_take_fewer"]].tolist() == pytest.approx(
            [weight, size / weight, fewer / weight]
        )


def test_a_weight_counts_as_that_many_patients():
    frame = synthetic_cohort(3)
    weighted, repeated = (
        run_cohort(frame.assign(weight=[1, 0, 3]), EXACT),
        run_cohort(frame.iloc[[0, 2, 2, 2]], EXACT),
    )
    pd.testing.assert_frame_equal(weighted.outcomes(), repeated.outcomes())


def test_events_as_now_are_prevents_own_risk_and_the_optimum_is_highest(result):
    rows = result.to_frame(years=1)
    # Frailty and drugs' harms add to other deaths, which leaves fewer to have an event.
    robust = [not (patient.frail or patient.treated) for patient in result.patients]
    np.testing.assert_allclose(rows.now_events[robust], rows.start_risk[robust], rtol=1e-6)
    now = result.outcomes().set_index("plan").loc["As now"]
    assert (now.events, now.harms) == pytest.approx(
        (rows.weight @ rows.now_events, rows.weight @ rows.now_harms)
    )
    assert (
        rows.optimum_healthy_years >= rows[["guideline_healthy_years", "fewest_healthy_years"]].max(axis=1)
    ).all()


def test_every_stage_is_named():
    patient = vars(Patient(age=50, sex="male", sbp=118, dbp=70, total_cholesterol=180, hdl=50)).copy()
    del patient["regimen"], patient["avoid"]
    frame = pd.DataFrame(
        patient | {"sbp": [118, 120, 130, 140, 100, 130], "regimen_half": [0, 0, 0, 0, 1, 1]}
    )
    assert tuple(run_cohort(frame, EXACT).to_frame(years=1).start_stage) == GROUPS["stage"]
