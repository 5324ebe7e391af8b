"""Logs as they are really kept: a row for each visit, and records that stop before the episode does."""

from math import inf

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from simsets_core import FiniteMDP, InputError, UncertainMDP, plausible_sets
from simsets_core.cli.mdp import command
from simsets_core.mdp.uncertain.episodes import UnclearEnding
from simsets_core.tables import table_bytes
from simsets_core.tables.models import open_model, read_model
from tests.dashboard.reading import control, text_of
from tests.mdp.logged import episodes, held
from tests.own_model.test_page import with_file

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
VISITS = pd.DataFrame(
    [
        ("ann", 1, "ill", "wait", 1),
        ("ann", 2, "ill", "treat", 2),
        ("ann", 10, "well", "wait", 3),
        ("bob", 1, "well", "wait", 4),
        ("bob", 2, "ill", "wait", 5),
    ],
    columns=["episode", "visit", "state", "action", "reward"],
)
SEEN = [("ill", "treat", "well", 2), ("ill", "wait", "ill", 1), ("well", "wait", "ill", 4)]
LAST = [("ill", "wait", "end", 5), ("well", "wait", "end", 3)]


@pytest.fixture(params=["library", "file"])
def read(request):
    if request.param == "library":
        return lambda log, **more: UncertainMDP.from_log(log, inf, 0.9, **more)
    return lambda log, **more: read_model(table_bytes(log), discount=0.9, **more)


def steps_in(model):
    states, actions = model.state_labels, model.action_labels
    return sorted(
        (states[pair // model.n_actions], actions[pair % model.n_actions], states[following], reward)
        for pair, following, _, reward in zip(*model.source.steps, strict=True)
    )


@pytest.mark.parametrize(
    "log",
    [
        VISITS,
        VISITS.iloc[[2, 4, 0, 3, 1]],
        VISITS.iloc[[0, 3, 1, 4, 2]].drop(columns="visit"),
        VISITS.assign(date=[f"2024-03-{day:02}" for day in VISITS.visit]).drop(columns="visit")[::-1],
    ],
    ids=["sorted", "shuffled", "interleaved", "dated"],
)
def test_a_row_leads_to_its_episodes_next_row(read, log):
    assert steps_in(read(log, last_step="cut off")) == SEEN
    assert steps_in(read(log, last_step="ends")) == sorted(SEEN + LAST)
    with pytest.raises(UnclearEnding, match="where 2 of its steps led"):
        read(log)


@pytest.mark.parametrize("more", [{}, {"next_state": ["ill", "well", None, "ill", None]}])
def test_done_tells_an_end_from_a_record_that_was_cut_off(read, more):
    assert steps_in(read(VISITS.assign(done=[0, 0, 1, 0, 0], **more))) == sorted([*SEEN, LAST[1]])


def test_a_last_row_with_no_action_names_the_last_state_and_its_reward_is_kept(read):
    log = VISITS.assign(
        state=["ill", "ill", "dead", "ill", "ill"],
        action=["wait", "treat", None, "wait", None],
        reward=[1, 2, -50, 4, None],
    )
    assert steps_in(read(log)) == [
        ("ill", "treat", "dead", -48),
        ("ill", "wait", "ill", 1),
        ("ill", "wait", "ill", 4),
    ]


def test_empty_next_states_beside_a_named_end_are_a_question(read):
    log = VISITS.assign(next_state=["ill", "well", "dead", "ill", None])
    with pytest.raises(UnclearEnding):
        read(log)
    assert len(steps_in(read(log, last_step="cut off"))) == 4


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"visit": [1, 1, 2, 1, 2]}, "at the same time"),
        ({"visit": ["1/2/24"] * 5}, "visit"),
        ({"action": ["wait", None, "wait", "wait", "wait"]}, "no action, and the episode goes on"),
        ({"reward": [None, 1, 1, 1, 1]}, "reward"),
        ({"done": ["perhaps"] * 5}, "true"),
        ({"episode": range(5)}, "No step in the log"),
    ],
)
def test_a_log_that_cannot_be_followed_is_refused(read, change, message):
    with pytest.raises(InputError, match=message):
        read(VISITS.assign(**change), last_step="cut off")


def stopping_in(state, times):
    """A hundred records of five steps in "home". Some of those that travel last arrive in `state`."""
    rows = [(person, "home", action, 1, "home") for person in range(100) for action in ["stay"] * 4 + ["go"]]
    log = pd.DataFrame(rows, columns=["episode", "state", "action", "reward", "next_state"])
    log.loc[(log.action == "go") & (log.episode < times), "next_state"] = state
    return log


def test_a_state_seen_only_as_a_record_stops_is_no_end_unless_it_is_seen_often(read):
    rare, common = read(stopping_in("abroad", 2)), read(stopping_in("dead", 5))
    assert (rare.ended.tolist(), rare.cut_off.tolist()) == ([False, False], [1])
    assert (common.ended.tolist(), common.cut_off.tolist()) == ([False, True], [])
    assert read(stopping_in("abroad", 5).assign(done=0)).cut_off.tolist() == [1]
    assert "cut off in 'abroad'" in open_model(stopping_in("abroad", 2)).notes[0]


@pytest.mark.parametrize("horizon", [inf, 60])
def test_the_interval_holds_whether_such_a_state_is_an_end_or_not(horizon):
    sets = plausible_sets(UncertainMDP.from_log(stopping_in("abroad", 2), horizon, 0.9), "stay")
    # If it is an end, going loses 2% of a value of 9; if it is like home, nothing.
    assert sets.low[0, 0, 1] < -0.18
    assert sets.members[0, 0, 1]
    assert sets.difference[0, 0, 1] == pytest.approx(-0.09, abs=0.02)


def test_coverage_from_short_records_of_a_process_with_many_rare_states():
    results = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        p = rng.dirichlet(np.r_[[8.0] * 4, [0.02] * 150], (154, 2))
        r = np.broadcast_to(10 + rng.normal(size=(154, 2, 1)), p.shape)
        log = episodes(p, r, np.full((154, 2), 0.5), np.eye(154)[0], 400, rng, longest=3)
        model = UncertainMDP.from_log(log, inf, 0.95, state_labels=range(154))
        assert not model.ended[log.next_state].any()
        results.append(held(plausible_sets(model, draws=200), FiniteMDP(p, r, inf, 0.95)))
    assert np.concatenate(results).mean() >= 0.93


def test_the_command_asks_about_last_steps_and_takes_the_answer(tmp_path):
    VISITS.to_csv(path := tmp_path / "visits.csv", index=False)
    asked = CliRunner().invoke(command, [str(path)])
    assert "--last-step cut-off" in str(asked.exception)
    answered = CliRunner().invoke(command, [str(path), "--last-step", "cut-off", "--discount", "0.9"])
    assert "from 3 logged steps" in answered.output
    assert "in the order of 'visit'" in answered.output


def test_the_page_asks_about_last_steps_and_the_answer_can_be_changed(open_page):
    page = open_page("model", with_file(VISITS, discount="0.9"))
    control(page, "The episode ended").click().run()
    assert "from 5 logged steps" in text_of(page)
    control(page, "After a last step").select("The record was cut off").run()
    assert "from 3 logged steps" in text_of(page)


def test_labels_that_were_joined_are_named():
    file = open_model(VISITS.assign(state=["ill", "Ill", "well", "well", "ill "]), last_step="ends")
    assert any(note.startswith("Read as one label: 'ill' = 'Ill'.") for note in file.notes)
