import io
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from simsets_core import FiniteMDP, InputError, evaluate_policy, solve
from simsets_core.tables import FORMATS, files, table_bytes
from simsets_core.tables.models import end_states, model_template, policy_template, read_model, read_policy

HEADER = "state,action,next state,probability,reward\n"
TEMPLATE = table_bytes(model_template()).decode()
# pymdptoolbox's forest, whose optimal values at horizon 3 and discount 0.9 that package gives.
FOREST = {
    "transitions": np.array([[[0.1, 0.9, 0], [1, 0, 0]], *[[[0.1, 0, 0.9], [1, 0, 0]]] * 2]),
    "rewards": np.array([[0, 0], [0, 1], [4, 2]]),
}
FOREST_VALUES = [2.6973, 5.9373, 9.9373]


def npz(**arrays):
    np.savez_compressed(file := io.BytesIO(), **arrays)
    return file.getvalue()


def forest_lists():
    s, a, n = np.nonzero(FOREST["transitions"])
    p, r = FOREST["transitions"][s, a, n], FOREST["rewards"][s, a]
    return {"state": s, "action": a, "next_state": n, "probability": p, "reward": r}


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (npz(**FOREST), "m.npz"),
        (npz(**forest_lists()), "m.NPZ"),
        (pd.DataFrame(forest_lists())[::-1], None),
        *((table_bytes(pd.DataFrame(forest_lists()), format), f"m.{format}") for format in FORMATS),
    ],
    ids=lambda value: str(value)[:8],
)
def test_the_forest_has_its_published_values_in_every_format(source, name):
    assert solve(read_model(source, 3, 0.9, name=name)).values[0] == pytest.approx(FOREST_VALUES)


@pytest.mark.parametrize(
    "text",
    [
        TEMPLATE,
        "Machine, model 2\n\n" + TEMPLATE.replace(",", ";").replace(".", ","),
        TEMPLATE.replace("next_state", " Next State").replace("run,worn,0.3", "Run , WORN.,30%"),
        TEMPLATE.replace("0.8", "4/5").replace("-50", "−50") + "good,sell,scrapped,0,0\n",
    ],
)
def test_the_templates_give_the_values_worked_out_on_paper(text):
    mdp = read_model(text.encode(), 2)
    assert mdp.state_labels == ("good", "worn", "scrapped")
    assert end_states(mdp).tolist() == [2]
    q = evaluate_policy(mdp, read_policy(policy_template(), mdp))
    expected = [[176, 171, np.nan], [54, 88, 150], [0, np.nan, np.nan]]
    np.testing.assert_allclose(q[0], expected)


def test_random_tables_with_epochs_equal_the_dense_model():
    rng = np.random.default_rng(0)
    for _ in range(10):
        p, r = rng.dirichlet(np.ones(4), (3, 4, 2)), rng.normal(size=(3, 4, 2, 4))
        t, s, a, n = np.nonzero(p)
        frame = pd.DataFrame(
            {"Epoch": t + 1, "from": s, "action": a, "to": n, "p": p.ravel(), "r": r.ravel()}
        )
        data, policy = table_bytes(frame.sample(frac=1, random_state=rng)), rng.integers(2, size=(3, 4))
        t, s = np.indices(policy.shape).reshape(2, -1)
        rules = pd.DataFrame({"epoch": t + 1, "state": s, "action": policy.ravel()})
        for horizon, end in ((None, 3), (2, 2)):
            mdp = read_model(data, horizon)
            expected = evaluate_policy(FiniteMDP(p[:end], r[:end], end), policy[:end])
            np.testing.assert_allclose(evaluate_policy(mdp, read_policy(rules, mdp)), expected)


def test_labels_that_differ_in_case_stay_apart_where_the_probabilities_say_so():
    mdp = read_model((HEADER + "AA,x,Aa,1,1\nAa,x,aa,1,2\n").encode(), 2)
    assert (mdp.state_labels, solve(mdp).values[0].tolist()) == (("AA", "Aa", "aa"), [3, 2, 0])


def test_a_large_sparse_table_is_never_made_dense():
    state = np.arange(20_000)
    frame = pd.DataFrame({"state": state, "action": "go", "next": state + 1, "p": 1, "reward": 1})
    tracemalloc.start()
    mdp = read_model(frame, 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert solve(mdp).values[0, [0, 19_998, 20_000]].tolist() == [5, 2, 0]


@pytest.mark.parametrize(
    ("text", "horizon", "words"),
    [
        (TEMPLATE.replace("0.7", "0.6"), 2, r"state 'good', action 'run' sum to 0.9 \(rows 2, 3\)"),
        (TEMPLATE.replace("0.7", "70"), 2, "Row 2, column 'probability': '70' is not a probability"),
        (TEMPLATE.replace("-50", ""), 2, "Row 7, column 'reward' has no value"),
        (TEMPLATE.replace("worn,sell", ",sell"), 2, "Row 10, column 'state' has no value"),
        (TEMPLATE, None, "give the horizon"),
        (TEMPLATE, 0, "horizon must be"),
        ("done," + HEADER + "1,a,x,a,1,0\n", 1, "Column 'done' cannot be used"),
        ("epoch," + HEADER + "0,a,x,a,1,0\n", 1, "Row 2, column 'epoch': '0' is not an epoch"),
        ("epoch," + HEADER + "1,a,x,a,1,0\n", 2, "no row has epoch 2"),
        ("epoch," + HEADER + "1,a,x,a,1,0\n2,b,x,b,1,0\n", 2, "Row 2.*none in the next one"),
    ],
)
def test_a_faulty_table_is_refused_by_row(text, horizon, words):
    with pytest.raises(InputError, match=words):
        read_model(text.encode(), horizon)


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        ("good,run", "no action for state 'worn'"),
        ("good,run\nnew,run", "Row 3.*'new' is not a state"),
        ("good,fly\nworn,run", "Row 2.*'fly' is not an action"),
        ("good,sell\nworn,run", "Row 2.*'sell' is not available"),
        ("good,run\nworn,run\ngood,service", "Row 4.*differs from an earlier row"),
    ],
)
def test_a_faulty_policy_is_refused_by_row(rows, words):
    with pytest.raises(InputError, match=words):
        read_policy(f"state,action\n{rows}\n".encode(), read_model(model_template(), 2))


def test_a_policy_may_vary_in_case_name_end_states_and_come_from_our_own_csv():
    mdp = read_model(model_template().replace("sell", "-sell"), 1)
    rules = pd.DataFrame({"State": ["GOOD", "worn", "scrapped"], "Action": ["Service", "-sell", "none"]})
    assert read_policy(table_bytes(rules), mdp).tolist() == [[1, 2, 0]]


def test_an_npz_file_can_hold_everything(tmp_path):
    labels = {"state_labels": ["young", "grown", "old"], "action_labels": [b"wait", b"cut"]}
    (path := tmp_path / "m.npz").write_bytes(
        npz(**FOREST, **labels, horizon=3, discount=0.9, policy=[0, 1, 0])
    )
    mdp = read_model(path)
    assert solve(mdp).values[0] == pytest.approx(FOREST_VALUES)
    assert (mdp.state_labels[2], mdp.action_labels) == ("old", ("wait", "cut"))
    assert read_policy(path, mdp).tolist() == [[0, 1, 0]] * 3


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (npz(**FOREST, state_labels=np.array([1, "a", None], object)), "never unpickled"),
        (npz(**FOREST)[:200], "cut short"),
        (npz(rewards=np.eye(2)), "no array 'transitions'"),
        (npz(**FOREST, version=2), "version 2"),
        (npz(**FOREST, terminal=np.ones(3, complex)), "terminal has dtype complex"),
        (npz(transitions=np.zeros(200_000)), "unpacks to 2 MB"),
        (npz(transitions=np.zeros(200_000, bool)), "unpacks to 2 MB"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_faulty_npz_file_gets_a_plain_message(data, words, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10**6)
    with pytest.raises(InputError, match=words):
        read_model(data, 3, name="m.npz")
