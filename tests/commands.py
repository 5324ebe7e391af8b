"""Reading a command's table, and comparing it with the library's."""

import io

import pandas as pd
import pytest


def table_from(simsets, *arguments):
    status, out, _ = simsets(*arguments, "--format", "csv")
    assert status == 0
    return pd.read_csv(io.StringIO(out))


def assert_same_numbers(table, expected):
    for column in ("in_set", "value", "difference", "half_width", "exact_difference"):
        assert table[column].tolist() == pytest.approx(expected[column].tolist(), nan_ok=True, rel=1e-12)
