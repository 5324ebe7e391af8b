"""Published figures, kept in data/ with their sources."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd

from simsets_core.checks import Floats, Ints

_DATA = files(__package__) / "data"


@cache
def published_table(name: str) -> pd.DataFrame:
    with (_DATA / f"{name}.csv").open(encoding="utf-8") as file:
        return pd.read_csv(file, comment="#", index_col=0)


@cache
def sourced_figures(name: str) -> dict[str, dict[str, Any]]:
    """Each figure's `value` and `source`, and perhaps the `factor` that spans its 95% range."""
    return tomllib.loads((_DATA / f"{name}.toml").read_text(encoding="utf-8"))


def figure_values(name: str) -> dict[str, Any]:
    return {
        figure: np.array(entry["value"], float) if isinstance(entry["value"], list) else entry["value"]
        for figure, entry in sourced_figures(name).items()
    }


@cache
def life_table(year: int, sex: str) -> tuple[Floats, Floats]:
    """The chance of dying within a year and the life expectancy, indexed by age."""
    table = published_table("life_tables")
    by_age = table.reindex(range(table.index.max() + 1))
    return by_age[f"qx_{sex}_{year}"].to_numpy(), by_age[f"ex_{sex}_{year}"].to_numpy()


def drifted(ages: Ints, **at_start: float) -> dict[str, Floats]:
    """Untreated `sbp`, `dbp`, `total_cholesterol` and `hdl` at each age, from their values at the first."""
    years, squares = ages - ages[0], ages**2 - ages[0] ** 2
    drift = {name: entry["value"] for name, entry in sourced_figures("drift").items()}
    return {
        name: start + drift[name][0] * years + drift[name][1] * squares for name, start in at_start.items()
    }
