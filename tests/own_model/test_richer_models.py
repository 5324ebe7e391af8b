"""Files with no horizon, mixed policies, costs, tables of rewards, draws, counts and logs."""

import io
import math
import re

import numpy as np
import pandas as pd
import pytest

from simsets_core import (
    FiniteMDP,
    InputError,
    MixedPolicy,
    UncertainMDP,
    evaluate_policy,
    plausible_sets,
    solve,
)
from simsets_core.mdp.examples import sick_sicker, uncertain_sick_sicker
from simsets_core.tables import table_bytes
from simsets_core.tables.models import (
    end_states,
    matrix_template,
    model_template,
    open_model,
    read_model,
    read_policies,
    read_policy,
)
from simsets_core.tables.models.parsing.fields import MissingColumn
from simsets_core.tables.models.parsing.listing import Form
from simsets_core.tables.models.parsing.spelling import Misspelling
from simsets_core.tables.models.problem import Problem
from simsets_core.tables.models.templates import counts_template, draws_template, log_template

FOREST = b"""action,state,young,grown,old,reward
wait,young,0.1,0.9,,0
,grown,0.1,,0.9,0
,old,0.1,,0.9,4
cut,young,1,,,0
,grown,1,,,1
,old,1,,,2
"""


def test_the_forest_has_its_published_values_with_no_horizon():
    assert solve(read_model(FOREST, math.inf, 0.9)).values[0] == pytest.approx([26.244, 29.484, 33.484])


def test_an_npz_file_may_say_that_it_has_no_horizon():
    np.savez(file := io.BytesIO(), transitions=[[[1.0]]], rewards=[[1]], horizon=np.inf, discount=0.5)
    assert solve(read_model(file.getvalue(), name="m.npz")).values.tolist() == [[2]]


def test_a_policy_with_probabilities_is_worth_the_mean_of_its_actions():
    mdp = read_model(model_template(), 2)
    policy = read_policy(b"state,action,probability\ngood,run,1\nworn,run,25%\nworn,sell,3/4\n", mdp)
    assert isinstance(policy, MixedPolicy)
    # In the last epoch a worn machine earns 38 when run and 150 when sold.
    assert evaluate_policy(mdp, policy)[0, 0, 0] == pytest.approx(
        100 + 0.7 * 100 + 0.3 * (38 / 4 + 150 * 3 / 4)
    )


def test_a_table_may_name_several_policies():
    mdp = read_model(model_template(), 1)
    table = b"policy,state,action\nbold,good,run\nbold,worn,run\ncareful,good,service\ncareful,worn,sell\n"
    policies = read_policies(table, mdp)
    assert {name: policy.tolist() for name, policy in policies.items()} == {
        "bold": [[0, 0, 0]],
        "careful": [[1, 2, 0]],
    }
    with pytest.raises(InputError, match="holds the policies 'bold', 'careful'"):
        read_policy(table, mdp)
    assert read_policy(b"state,policy\ngood,run\nworn,sell\n", mdp).tolist() == [[0, 2, 0]]


@pytest.mark.parametrize(
    ("table", "horizon", "words"),
    [
        (b"state,action,p\ngood,run,1\nworn,run,0.5\n", 2, "sum to 0.5 in state 'worn'"),
        (b"state,action,p\ngood,run,0.5\ngood,sell,0.5\n", 2, "Row 3.*'sell' is not available"),
        (b"state,action,p\ngood,run,50\n", 2, "'50' is not a probability"),
        (b"name,state,action\nx,good,run\n", 2, "The policy 'x' has no action for state 'worn'"),
        (b"epoch,state,action\n1,good,run\n2,good,run\n", math.inf, "changes with the epoch needs a horizon"),
    ],
)
def test_a_faulty_mixed_or_named_policy_is_refused(table, horizon, words):
    with pytest.raises(InputError, match=words):
        read_policy(table, read_model(model_template(), horizon, 0.9))


def test_costs_and_qalys_each_have_their_discount():
    model = read_model(matrix_template(), 2, cost_discount=0.5, qaly_discount=0.9)
    row = model.compare({"watch": "watch"}, "well").iloc[0]
    assert row.cost == pytest.approx(200 + 0.5 * (0.85 * 200 + 0.12 * 3000))
    assert row.effect == pytest.approx(1 + 0.9 * (0.85 + 0.12 * 0.6))
    assert end_states(model).tolist() == [2]


def test_costs_alone_are_minimised_and_that_is_said():
    file = open_model(b"state,action,next,p,cost\nok,cheap,ok,1,1\nok,dear,ok,1,500\n")
    assert solve(file.model(1)).action_values.tolist() == [[[-1, -500]]]
    assert "minus the cost" in file.notes[0]


def test_naming_the_qalys_puts_a_cost_to_use_beside_a_reward():
    table = b"state,action,next,p,reward,cost\nok,cheap,ok,1,10,1\nok,dear,ok,1,11,500\n"
    model = read_model(table, 1, columns={"qaly": "reward"})
    assert solve(model.at(100)).action_values.tolist() == [[[999, 600]]]


def test_sick_sickers_published_totals_come_from_fixed_transitions_and_rewards_by_epoch():
    plain = sick_sicker()
    mdp, outcomes = plain.costs, plain.costs.outcomes
    states, actions = np.array(mdp.state_labels), np.array(mdp.action_labels)
    s, a = np.divmod(outcomes.row, 4)
    transitions = pd.DataFrame(
        {
            "state": states[s],
            "action": actions[a],
            "next": states[outcomes.next_state],
            "p": outcomes.probability,
        }
    )
    weights = np.r_[1, np.tile([2, 4], 37), 1] / 3
    rewards = pd.DataFrame(
        [
            (
                t + 1,
                states[s],
                actions[a],
                *(weight * part.expected_rewards[0, s, a] for part in (mdp, plain.effects)),
            )
            for t, weight in enumerate(weights)
            for s, a in np.argwhere(mdp.allowed[0])
        ],
        columns=["cycle", "state", "action", "cost", "qaly"],
    )
    model = read_model(table_bytes(transitions), discount=1 / 1.03, rewards=table_bytes(rewards))
    table = (
        model.compare({name: name for name in actions.tolist()}, "healthy").set_index("policy").loc[actions]
    )
    assert table.cost.tolist() == pytest.approx([151_580, 284_805, 259_100, 378_875], abs=1)
    assert table.effect.tolist() == pytest.approx([20.711, 21.499, 22.184, 23.137], abs=1e-3)
    assert table.ratio.dropna().tolist() == pytest.approx([72_988, 125_764], abs=1)


@pytest.mark.parametrize("timed_transitions", [False, True])
@pytest.mark.parametrize("axes", ["s", "sa", "ts", "tsa"])
def test_tables_of_rewards_equal_the_dense_model(axes, timed_transitions):
    rng = np.random.default_rng(len(axes))
    p = rng.dirichlet(np.ones(4), (3 if timed_transitions else 1, 4, 2))
    own, terminal = rng.normal(size=p.shape), rng.normal(size=4)
    added = rng.normal(
        size=[size if axis in axes else 1 for axis, size in zip("tsa", (3, 4, 2), strict=True)]
    )
    t, s, a, n = np.nonzero(p)
    model = pd.DataFrame({"t": t + 1, "s": s, "a": a, "to": n, "p": p.ravel(), "r": own.ravel()})
    t, s, a = np.nonzero(added)
    rewards = pd.DataFrame({"t": t + 1, "s": s, "a": a, "r": added.ravel()})[[*axes, "r"]]
    mdp = read_model(
        model if timed_transitions else model.drop(columns="t"),
        3,
        0.9,
        rewards=rewards.sample(frac=1, random_state=rng),
        terminal=pd.DataFrame({"state": range(4), "terminal reward": terminal}),
    )
    dense = FiniteMDP(
        *(np.broadcast_to(x, (3, 4, 2, 4)) for x in (p, own + added[..., None])), 3, 0.9, terminal
    )
    np.testing.assert_allclose(solve(mdp).action_values, solve(dense).action_values)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rewards": b"state,reward\nnew,1\n"}, "Row 2.*'new' is not a state"),
        ({"rewards": b"state,action,reward\ngood,fly,1\n"}, "'fly' is not an action"),
        ({"rewards": b"state,age,reward\ngood,50,1\ngood,51,2\n"}, "Row 3.*repeats.*not used: 'age'"),
        ({"rewards": b"state,reward\nscrapped,1\n"}, "'scrapped' is an end state"),
        ({"rewards": b"epoch,state,reward\n1,good,1\n"}, "among the rewards no row has epoch 2"),
        ({"rewards": b"state,cost\ngood,1\n"}, "One table has rewards, and another costs"),
        ({"rewards": b"epoch,state,reward\n1,good,1\n", "horizon": math.inf}, "by epoch needs a horizon"),
        ({"terminal": b"state,reward\ngood,1\n", "horizon": math.inf}, "terminal rewards needs a horizon"),
        ({"terminal": b"state,worth\ngood,1\n"}, "no column 'reward'"),
        ({"cost_discount": 0.9}, "need the columns 'cost' and 'qaly'"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_faulty_table_of_rewards_is_refused(options, words):
    with pytest.raises(InputError, match=words):
        read_model(model_template(), **{"horizon": 2} | options)


@pytest.mark.parametrize(
    ("table", "form"),
    [
        (model_template(), Form.PROBABILITIES),
        (model_template().assign(draw=1), Form.PROBABILITIES),
        (model_template().assign(count=5), Form.PROBABILITIES),
        (draws_template(3), Form.DRAWS),
        (counts_template(), Form.COUNTS),
        (log_template(5), Form.LOG),
        (log_template(20).drop(columns="episode"), Form.LOG),
    ],
)
def test_each_form_is_recognised(table, form):
    assert open_model(table_bytes(table)).form is form


@pytest.mark.parametrize(
    "table",
    [
        model_template().drop(columns="probability"),
        model_template().rename(columns={"probability": "odds"}).assign(id=range(9)),
        pd.concat(model_template().assign(year=year) for year in range(1, 20)).rename(
            columns={"probability": "x"}
        ),
        counts_template().rename(columns={"count": "times"}),
    ],
)
def test_a_table_whose_probabilities_are_not_found_is_not_taken_for_a_log(table):
    with pytest.raises(MissingColumn, match="no column 'probability'"):
        open_model(table)


def assert_same_sets(one, other):
    for name in ("difference", "half_width", "chance_best", "expected_loss"):
        np.testing.assert_allclose(getattr(one, name), getattr(other, name), rtol=1e-7, atol=1e-6)


def test_a_table_of_draws_gives_sick_sickers_43_per_cent():
    model = read_model(draws_template(1000), 75, 1 / 1.03).at(55_000)
    sets = plausible_sets(model)
    assert_same_sets(sets, plausible_sets(uncertain_sick_sicker().at(55_000)))
    assert sets.chance_best[0, 1, 3] == pytest.approx(0.43, abs=3 * (0.43 * 0.57 / 1000) ** 0.5)


@pytest.mark.parametrize("epochs", [(), (3,)])
def test_shuffled_draws_that_differ_in_their_outcomes_equal_the_dense_ones(epochs):
    rng = np.random.default_rng(0)
    p = rng.random((6, *epochs, 4, 2, 4)) * (rng.random((6, *epochs, 4, 2, 4)) < 0.5) + np.eye(4)[:, None]
    p, r = p / p.sum(axis=-1, keepdims=True), rng.normal(size=p.shape)
    at = np.nonzero(p)
    table = pd.DataFrame(dict(zip(["draw", *["t" for _ in epochs], "s", "a", "to"], at, strict=True)))
    table = table.assign(p=p[at] / 2, r=r[at], **({"t": at[1] + 1} if epochs else {}))
    # Each outcome comes twice, with rewards on either side of its own.
    table = pd.concat([table.assign(r=table.r - 1), table.assign(r=table.r + 1)]).sample(
        frac=1, random_state=rng
    )
    dense = UncertainMDP.from_draws(p, r, 3)
    assert_same_sets(plausible_sets(read_model(table, 3)), plausible_sets(dense))


def test_a_draw_that_lacks_an_action_or_does_not_sum_is_named():
    table = draws_template(3)
    with pytest.raises(InputError, match=r"Only 2 of the 3 draws have .* 'sick', action 'B'"):
        read_model(table.query("not (draw == 2 and state == 'sick' and action == 'B')"), 5)
    with pytest.raises(InputError, match="state 'sicker', action 'A and B', draw '3' sum to"):
        read_model(table[:-1], 5)


def test_counts_and_their_log_agree_with_the_librarys_own_reading():
    log = log_template(60)
    from_file = read_model(table_bytes(log), discount=0.9)
    assert from_file.endless
    assert from_file.from_log_data
    assert_same_sets(plausible_sets(from_file), plausible_sets(UncertainMDP.from_log(log, math.inf, 0.9)))
    counted = read_model(log.drop(columns="episode").value_counts(sort=False).reset_index(), math.inf, 0.9)
    assert not counted.from_log_data
    seen = log.groupby(["state", "action"]).size()
    for model in (from_file, counted):
        for (state, action), count in seen.items():
            assert model.counts[model.state_index(state), model.action_index(action)] == count


@pytest.mark.parametrize(
    "ending",
    [
        lambda log: log.replace({"next_state": {"scrapped": ""}}),
        lambda log: log.replace({"next_state": {"scrapped": "NA"}}),
        lambda log: log.assign(done=log.next_state == "scrapped").replace(
            {"next_state": {"scrapped": "good"}}
        ),
    ],
)
def test_a_logged_episode_may_end_with_no_next_state_or_with_done(ending):
    log = log_template(20)
    model = read_model(table_bytes(ending(log)))
    assert model.state_labels == ("good", "worn", "end")
    assert_same_sets(plausible_sets(model), plausible_sets(read_model(log)))


@pytest.mark.parametrize("table", [counts_template(), log_template(20)], ids=["counts", "log"])
@pytest.mark.parametrize(
    ("column", "slip"),
    [("state", "godo"), ("next_state", "godo"), ("state", "<b>good</b>&nbsp;"), ("state", "**good**")],
)
def test_a_rare_lookalike_among_counts_or_in_a_log_is_refused(table, column, slip):
    table = table.copy()
    table.loc[(table[column] == "good").idxmax(), column] = slip
    with pytest.raises(Misspelling, match=re.escape(slip)):
        open_model(table)


@pytest.mark.parametrize("count", [-1, 0.5])
def test_what_is_not_a_count_is_refused(count):
    with pytest.raises(InputError, match=r"Row 1, column 'count'.* is not a count"):
        open_model(counts_template().replace({"count": {68: count}}))


@pytest.mark.parametrize(
    "table", [counts_template(), pd.concat(model_template().assign(draw=d) for d in (1, 2))]
)
def test_an_uncertain_model_takes_rewards_by_epoch(table):
    rewards = b"epoch,state,action,reward\n1,good,run,7\n2,good,run,0\n"
    with_them, without = (read_model(table, 2, rewards=each).mean for each in (rewards, None))
    assert (with_them.expected_rewards - without.expected_rewards)[:, 0, 0] == pytest.approx([7, 0])


def test_a_count_beside_episodes_is_a_question():
    table = log_template(5).assign(n=2)
    with pytest.raises(InputError, match="'n' could count steps"):
        open_model(table)
    assert open_model(table, columns={"count": ""}).form is Form.LOG
    assert open_model(table, columns={"count": "n"}).form is Form.COUNTS


def test_a_matrix_may_have_rows_for_its_end_state():
    dead = pd.DataFrame({"action": ["watch", "treat"], "state": "dead", "dead": 1, "cost": 0, "qaly": 0})
    model = read_model(pd.concat([matrix_template(), dead]), math.inf)
    assert end_states(model).tolist() == [2]
    assert read_policy(b"state,action\nwell,treat\nill,treat\n", model).tolist() == [[1, 1, 0]]
    mixed = read_policy(b"state,action,p\nwell,treat,1\nill,treat,1\n", model)
    assert mixed.probabilities.tolist() == [[[0, 1], [0, 1], [1, 0]]]


@pytest.mark.parametrize(("cost", "qaly"), [(5, 0), (0, 5)])
def test_always_taking_an_action_holds_where_only_its_cost_or_only_its_effect_differs(cost, qaly):
    table = f"state,action,next,p,cost,qaly\ndying,none,dead,1,0,0\ndying,care,dead,1,{cost},{qaly}\n"
    problem = Problem(read_model(table.encode(), 1), 1, against="always care")
    assert problem.control[0, 0] == 1
    assert problem.compare(["always care"], 0).loc[0, ["cost", "effect"]].tolist() == [cost, qaly]
