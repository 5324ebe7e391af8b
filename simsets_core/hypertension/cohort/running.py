"""Everyone's sets, on this machine's cores or on any executor."""

from collections.abc import Generator
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import closing
from dataclasses import replace

import numpy as np

from simsets_core import checks
from simsets_core.checks import InputError
from simsets_core.hypertension.analysis import find_sets
from simsets_core.hypertension.cohort.columns.choices import AS_RECOGNISED, Choices
from simsets_core.hypertension.cohort.reading import Cohort, read_cohort, row_problem
from simsets_core.hypertension.cohort.record import record_of, record_type, share_texts
from simsets_core.hypertension.cohort.result import CohortSets
from simsets_core.hypertension.cohort.sources import Sources
from simsets_core.hypertension.cohort.workers import processes
from simsets_core.hypertension.models import EVIDENCE
from simsets_core.hypertension.models.model import Pressure
from simsets_core.hypertension.patient import Patient, PatientError
from simsets_core.hypertension.settings import DEFAULTS, Settings
from simsets_core.sets.simulation import DEFAULT_BATCHES

MAX_WORKERS = 1024
# Patients at the default B. A task is short, so that progress moves and a stop is prompt.
_PATIENTS_A_TASK = 25
# Below this many patients, starting processes costs more than it saves.
_WORTH_SHARING = 250

Task = dict[int, tuple[Patient, Pressure | None]]
Done = tuple[list[int], np.ndarray, dict[int, PatientError]]


def run_cohort(
    source: "Sources | Cohort",
    settings: Settings = DEFAULTS,
    choices: Choices = AS_RECOGNISED,
    *,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: checks.Progress | None = None,
) -> CohortSets:
    """The sets of every patient in a DataFrame, one or more files, or a `Cohort` that has been read.

    Each patient gets what `find_sets(patient, settings)` gives, whatever the order and the workers.
    source, choices: as for `read_cohort`.
    workers: processes on this machine; by default one for each core, if the cohort is large enough.
    executor: any `concurrent.futures` executor, to use in their place. It is left running.
    progress: called with the fraction done.
    """
    if workers is not None:
        workers = checks.whole_number("workers", workers, 1, MAX_WORKERS)
    cohort = source if isinstance(source, Cohort) else read_cohort(source, settings.evidence, choices)
    if cohort.evidence != settings.evidence:
        raise InputError(
            f"The cohort was read for the {cohort.evidence} evidence. Read it for {settings.evidence}."
        )
    patients = [
        (position, (patient, cohort.goals[position]))
        for position, patient in enumerate(cohort.patients)
        if patient
    ]
    effort = max(1, settings.batches / DEFAULT_BATCHES)
    size = max(1, int(_PATIENTS_A_TASK / effort))
    tasks = [dict(patients[start : start + size]) for start in range(0, len(patients), size)]
    if executor is None and len(tasks) > 1 and (workers or len(patients) * effort >= _WORTH_SHARING):
        executor = processes(workers)
    records, problems, done = _records(len(cohort), settings), list(cohort.problems), 0
    with closing(_completed(tasks, settings, executor)) as results:
        for positions, found, refused in results:
            share_texts(found)
            records[positions] = found
            for position, error in refused.items():
                problems[position] = row_problem(cohort.table.rows[position], error)
            done += len(positions)
            if progress:
                progress(done / len(patients))
    return CohortSets(cohort, settings, records[[not problem for problem in problems]], problems)


def _records(count: int, settings: Settings) -> np.ndarray:
    return np.zeros(count, record_type(EVIDENCE[settings.evidence].years))


def with_goal(settings: Settings, goal: Pressure | None) -> Settings:
    """The settings for a patient who may have a goal of their own."""
    if goal is None:
        return settings
    return replace(settings, assumptions=replace(settings.assumptions, goal_sbp=goal[0], goal_dbp=goal[1]))


def _run_task(task: Task, settings: Settings) -> Done:
    records, refused = _records(len(task), settings), {}
    for index, (position, (patient, goal)) in enumerate(task.items()):
        try:
            records[index] = record_of(find_sets(patient, with_goal(settings, goal)))
        except PatientError as error:
            refused[position] = error.with_traceback(None)
    return list(task), records, refused


def _completed(
    tasks: list[Task], settings: Settings, executor: Executor | None
) -> Generator[Done, None, None]:
    if executor is None:
        yield from (_run_task(task, settings) for task in tasks)
        return
    futures = []
    try:
        for task in tasks:
            futures.append(executor.submit(_run_task, task, settings))
        for future in as_completed(futures):
            yield future.result()
    except BrokenExecutor as error:
        processes.cache_clear()
        raise InputError(
            "A worker died, perhaps for lack of memory. Use fewer workers or a smaller B."
        ) from error
    finally:
        for future in futures:
            future.cancel()
