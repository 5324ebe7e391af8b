import numpy as np
import pytest

from simsets_core import FiniteMDP, InputError, Study, UncertainMDP, budget_sets, sbbi, sbmcc, sbpe
from simsets_core.sets.kinds import sets_of_kind
from tests.models import random_mdp


def coins(*means):
    """One decision, each action worth its mean plus or minus 1."""
    rewards = np.array(means)[None, :, None] + np.array([[[-1, 1]]] * 2)
    return FiniteMDP(np.full(rewards.shape, 0.5), rewards, horizon=1)


def test_a_margin_tells_as_good_from_too_close_to_call():
    sets = sbmcc(sbpe(coins(0, 0.05, -0.1, 0.2, -0.2), [0, 0]), margin=0.1)
    table = sets.to_frame(0)
    assert table["verdict"].tolist() == ["control", "as good", "too close to call", "higher", "lower"]
    assert table["status"].tolist() == ["control", "in set", "in set", "higher", "lower"]
    assert table["settled"].tolist() == [True, True, False, True, True]
    assert (sets.kind, sets.margin) == ("similar", 0.1)
    assert "margin 0.1" in sets.description


def test_after_sbbi_the_margin_is_one_sided():
    table = sbmcc(sbbi(coins(0, -0.05, -0.1, -0.2)), margin=0.1).to_frame(0)
    assert table["verdict"].tolist() == ["control", "as good", "too close to call", "lower"]


@pytest.mark.parametrize("margin", [0, 0.3])
def test_members_and_settled_follow_from_the_interval(margin):
    sets = sbmcc(sbpe(*random_mdp(1, awkward=True), 20, 20), margin=margin)
    for cell in np.ndindex(sets.members.shape):
        low, high = sets.low[cell], sets.high[cell]
        outside, inside = low > margin or high < -margin, -margin <= low and high <= margin
        assert sets.members[cell] == (sets.mdp.allowed[cell] and not outside)
        assert sets.settled[cell] == (outside or inside)


def test_with_a_margin_the_sets_converge_to_the_actions_truly_within_it():
    sets, _ = sets_of_kind(*random_mdp(2, horizon=4), margin=0.5, batches=100, batch_size=10**9)
    assert np.array_equal(sets.members, np.abs(sets.exact_difference) <= 0.5)
    assert sets.settled.all()


def test_exact_sets_are_settled():
    sets = budget_sets(*random_mdp(3, horizon=2, awkward=True), 1)
    assert sets.kind == "budget"
    assert np.array_equal(sets.settled, sets.mdp.allowed)


def test_a_summary_names_the_actions_that_are_out_because_they_are_higher():
    mdp = FiniteMDP(np.ones((1, 3, 1)), [[1, 2, 0]], 1, action_labels=["usual", "better", "worse"])
    sets = sbmcc(sbpe(mdp, "usual", 2, 2))
    assert sets.summary()[["set", "higher"]].values.tolist() == [["usual", "better"]]
    assert "better" in repr(sets)
    assert "higher" not in repr(sbmcc(sbpe(mdp, "better", 2, 2)))


@pytest.mark.parametrize("margin", [-1, np.nan, np.inf, "1"])
def test_a_bad_margin_is_refused(margin):
    with pytest.raises(InputError, match="margin must be"):
        sbmcc(sbpe(coins(0, 0), [0, 0], 2, 2), margin=margin)


@pytest.mark.parametrize("margin", [0.01, 0.001])
def test_the_size_for_a_margin_tells_a_tie_from_twice_the_margin(margin):
    study = Study(coins(0, 0, -2 * margin, 5), [0, 0])
    size = study.size_for(margin=margin)
    sets = sbmcc(sbpe(study.mdp, [0, 0], size.batches, size.batch_size), margin=margin)
    assert sets.to_frame(0)["verdict"].tolist() == ["control", "as good", "lower", "higher"]
    assert 0.3 * margin < size.half_width <= margin


def test_actions_far_from_the_margin_need_few_draws():
    size = Study(coins(0, 1), [0, 0]).size_for(margin=1e-6)
    assert size.batches * size.batch_size <= 10_000


def test_an_uncertain_model_gives_plausible_sets_or_its_means():
    model = UncertainMDP.from_models([coins(0, mean) for mean in np.linspace(0, 1, 50)])
    plausible, no_run = sets_of_kind(model, [0, 0], "plausible", margin=0.1)
    similar, _ = sets_of_kind(model, [0, 0], margin=0.1)
    assert (plausible.kind, plausible.margin, no_run) == ("plausible", 0.1, None)
    assert [sets.to_frame(0)["verdict"][1] for sets in (plausible, similar)] == [
        "too close to call",
        "higher",
    ]
