"""Small tables that show the forms."""

import pandas as pd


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
