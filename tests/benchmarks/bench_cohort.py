"""Cohorts: the cost of a patient, the gain from a second core, and time and memory at three times the size."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from simsets_core.hypertension import find_sets
from simsets_core.hypertension.cohort import read_cohort, run_cohort, synthetic_cohort
from simsets_core.tables import table_bytes, write_table
from tests.benchmarks.measure import Row, ratio, side_by_side
from tests.reference import REFERENCE_DATA


def command(source, out, workers, *options):
    """The command's seconds, and the most megabytes that it and its workers held together."""
    arguments = [
        sys.executable,
        "-m",
        "simsets_core",
        "cohort",
        source,
        "--out",
        out,
        "--workers",
        str(workers),
        *options,
    ]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, sum(member.memory_info().rss for member in (process, *process.children())))
        time.sleep(0.1)
    assert process.returncode == 0
    return time.perf_counter() - start, peak / 1e6


def rows():
    frame = synthetic_cohort(100)
    patients = read_cohort(frame).patients
    together, tables, bare = side_by_side(
        lambda: run_cohort(frame, workers=1).to_frame(),
        lambda: [len(find_sets(patient).to_frame()) for patient in patients],
        lambda: [find_sets(patient).members.size for patient in patients],
        repeats=3,
    )
    yield ratio("A patient in a cohort / find_sets, both to a table", together / 100, tables / 100, at_most=1)
    yield ratio("A patient in a cohort / find_sets with no table", together / 100, bare / 100)
    table = run_cohort(synthetic_cohort(300), workers=1).to_frame(with_settings=True)
    excel, text = side_by_side(lambda: table_bytes(table, "xlsx"), lambda: table_bytes(table), repeats=1)
    yield ratio("Writing ten years of 300 patients, Excel / CSV", excel, text)
    with tempfile.TemporaryDirectory() as folder:
        small, large, out = (Path(folder, name) for name in ("small.csv", "large.csv", "out.csv"))
        if (nhanes := REFERENCE_DATA / "nhanes_50_54.csv").exists():
            today, paper = (command(nhanes, out, 2, "--evidence", name)[0] for name in ("2025", "2017"))
            name = "simsets cohort, 1,113 NHANES adults, today's model / the paper's"
            yield ratio(name, today, paper, at_most=1.5)
        write_table(synthetic_cohort(3_000), small)
        write_table(synthetic_cohort(9_000), large)
        (one, _), (two, _) = (command(small, out, workers) for workers in (1, 2))
        yield ratio("simsets cohort, 3,000 patients, one core / two", one, two, at_least=1.6)
        threefold, peak = command(large, out, 2)
        yield ratio("simsets cohort, 9,000 patients / 3,000", threefold, two, at_most=3.3)
        yield Row("simsets cohort, 9,000 patients, memory with its two workers", peak, "MB", at_most=1000)
