"""Published figures, kept in data/ with their sources."""

from functools import cache
from importlib.resources import files

import pandas as pd


@cache
def published_table(name: str) -> pd.DataFrame:
    with (files("simsets_core.hypertension") / "data" / f"{name}.csv").open() as file:
        return pd.read_csv(file, comment="#", index_col=0)
