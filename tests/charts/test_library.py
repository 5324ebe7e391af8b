import math

import numpy as np
import pytest

from simsets_core import FiniteMDP, budget_sets, half_width_curve, sbmcc, sbpe
from simsets_core.charts import convergence, heatmap, intervals, model_cells, patient_cells
from simsets_core.hypertension import PROFILES, Settings, find_sets


def model(horizon, actions=12, **options):
    rng = np.random.default_rng(0)
    transitions = rng.dirichlet(np.ones(2), (2, actions))
    return FiniteMDP(transitions, rng.normal(0, 0.1, (2, actions)), horizon=horizon, discount=0.9, **options)


def test_a_heatmap_of_over_5000_cells_is_drawn_whole():
    spec = heatmap(model_cells(budget_sets(model(520), [0, 0], 0.1)), across="Epoch").to_dict()
    assert [len(rows) for rows in spec["datasets"].values()] == [520 * 12]


def test_the_released_charts_can_be_saved_as_pictures(tmp_path):
    pytest.importorskip("vl_convert")
    labels = [f"Replace the whole compressor assembly with the {kit} kit" for kit in ("cheap", "dear")]
    run = sbpe(model(3, 2, action_labels=labels), [0, 0], 20, 10, 0)
    cells = model_cells(sbmcc(run))
    charts = {
        "dear kit": heatmap(cells, across="Epoch"),
        "cheap kit": intervals(cells[cells.epoch == 1], title="Value"),
        "Batches (B)": convergence(half_width_curve(run)),
        "★": heatmap(patient_cells(find_sets(PROFILES["stage2"].patient, Settings(batches=10)))),
    }
    for words, chart in charts.items():
        chart.save(tmp_path / "chart.svg")
        assert f"{words}</text>" in (tmp_path / "chart.svg").read_text(encoding="utf-8")


def test_cells_tell_as_good_from_too_close_only_with_a_margin():
    run = sbpe(model(6), [0, 0], 20, 10, 0)
    sets = sbmcc(run, margin=0.1)
    cells = model_cells(sets)
    assert cells.status.tolist() == sets.to_frame(0).status.tolist()
    assert (cells.look == "too close to call").tolist() == (sets.members & ~sets.settled)[
        :, 0
    ].ravel().tolist()
    assert {"in set", "too close to call"} < set(cells.look)
    assert "too close to call" not in set(model_cells(sbmcc(run)).look)


def test_without_a_horizon_the_cells_have_states_across():
    cells = model_cells(budget_sets(model(math.inf, state_labels=["new", "worn"]), [0, 0], 0.1))
    assert cells.heading.tolist() == ["new"] * 12 + ["worn"] * 12
