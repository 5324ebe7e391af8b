"""Small tables that show the forms."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from simsets_core.mdp.examples import sick_sicker, sick_sicker_arrays, sick_sicker_draws


def model_template() -> pd.DataFrame:
    """A machine that wears out. "scrapped" has no rows of its own, so it is an end state."""
    rows = [
        ("good", "run", "good", 0.7, 100),
        ("good", "run", "worn", 0.3, 100),
        ("good", "service", "good", 0.95, 75),
        ("good", "service", "worn", 0.05, 75),
        ("worn", "run", "worn", 0.8, 60),
        ("worn", "run", "scrapped", 0.2, -50),
        ("worn", "service", "good", 0.6, 20),
        ("worn", "service", "worn", 0.4, 20),
        ("worn", "sell", "scrapped", 1.0, 150),
    ]
    return pd.DataFrame(rows, columns=["state", "action", "next_state", "probability", "reward"])


def policy_template() -> pd.DataFrame:
    """A policy for `model_template`."""
    return pd.DataFrame({"state": ["good", "worn"], "action": ["run", "service"]})


def matrix_template() -> pd.DataFrame:
    """A matrix for each action, with a cost and QALYs for each row. "dead" has no row, so it is an end state."""
    rows = [
        ("watch", "well", 0.85, 0.12, 0.03, 200, 1.0),
        ("watch", "ill", 0.10, 0.70, 0.20, 3000, 0.6),
        ("treat", "well", 0.92, 0.06, 0.02, 5200, 0.97),
        ("treat", "ill", 0.30, 0.60, 0.10, 9000, 0.55),
    ]
    return pd.DataFrame(rows, columns=["action", "state", "well", "ill", "dead", "cost", "qaly"])


def draws_template(draws: int = 100, rng: int = 0) -> pd.DataFrame:
    """That many `draws` of the Sick-Sicker model, as from a probabilistic sensitivity analysis; `rng` is a seed."""
    transitions, costs, qalys = sick_sicker_arrays(sick_sicker_draws(draws, rng))
    labelled = sick_sicker().costs
    states, actions = np.array(labelled.state_labels), np.array(labelled.action_labels)
    # The last state, "dead", needs no rows.
    draw, state, action, next_state = np.nonzero(transitions[:, :-1])
    return pd.DataFrame(
        {
            "draw": draw + 1,
            "state": states[state],
            "action": actions[action],
            "next_state": states[next_state],
            "probability": transitions[draw, state, action, next_state],
            "cost": costs[draw, state, action],
            "qaly": qalys[draw, state, action],
        }
    )


def counts_template() -> pd.DataFrame:
    """How often each transition of `model_template`'s machine was seen."""
    table = model_template().rename(columns={"probability": "count"})
    return table.assign(count=[68, 32, 57, 3, 6, 1, 26, 14, 25])


def log_template(episodes: int = 40, rng: int = 0) -> pd.DataFrame:
    """The lives of that many of `model_template`'s machines, run at random: a row for each step."""
    generator, steps = np.random.default_rng(rng), []
    by_state = dict(iter(model_template().groupby("state")))
    for episode in range(1, episodes + 1):
        state = "good"
        while state in by_state:
            outcomes = by_state[state]
            chances = outcomes["probability"] / outcomes["probability"].sum()
            step = outcomes.iloc[generator.choice(len(outcomes), p=chances)]
            steps.append((episode, state, step["action"], step["reward"], state := step["next_state"]))
    return pd.DataFrame(steps, columns=["episode", "state", "action", "reward", "next_state"])


TEMPLATES: dict[str, tuple[str, Callable[[], pd.DataFrame]]] = {
    "model": ("Transitions", model_template),
    "matrix": ("Matrices with costs", matrix_template),
    "draws": ("Draws", draws_template),
    "counts": ("Counts", counts_template),
    "log": ("Logged steps", log_template),
    "policy": ("A policy", policy_template),
}
"""By name: a title, and what makes the table."""
