"""A cohort's one table, from one file or from several."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from simsets_core.checks import InputError
from simsets_core.hypertension.cohort.columns import fields
from simsets_core.hypertension.cohort.columns.choices import AS_RECOGNISED, Choices
from simsets_core.tables import Source, Table, join_tables, read_table

MAX_PATIENTS = 200_000

Sources: TypeAlias = "Source | Sequence[Source] | Mapping[str, Source]"


def cohort_table(source: Sources, choices: Choices = AS_RECOGNISED, name: str | None = None) -> Table:
    """The table in `source`, which is called `name`. Several, in a list or by name, are joined."""
    if isinstance(source, list | tuple):
        source = {_name(it, number, source): it for number, it in enumerate(source, 1)}
    if isinstance(source, Mapping):
        tables = {name: cohort_table(it, choices, name) for name, it in source.items()}
        table = next(iter(tables.values())) if len(tables) == 1 else _joined(tables, choices)
    else:
        table = read_table(
            source,  # type: ignore[arg-type]
            name,
            expected=fields.is_known,
            sheet=choices.sheet,
            encoding=choices.encoding,
            keep_faulty_rows=True,
        )
    if len(table) > MAX_PATIENTS:
        raise InputError(
            f"The table has {len(table):,} rows, and the limit is {MAX_PATIENTS:,} patients. Split it."
        )
    return table


def _name(source: Source, number: int, every: Sequence[Source]) -> str:
    if not isinstance(source, str | Path):
        return f"table {number}"
    alike = [it for it in every if isinstance(it, str | Path) and Path(it).name == Path(source).name]
    return Path(source).name if len(alike) == 1 else str(source)


def _joined(tables: dict[str, Table], choices: Choices) -> Table:
    """Only a heading that every file has is joined on: an "ID" in one need not be the "MRN" in another."""
    if not tables:
        raise InputError("Give at least one file of patients.")
    ranks = {heading: fields.rank("id", heading) for heading in next(iter(tables.values())).headings}
    known = sorted((rank, heading) for heading, rank in ranks.items() if rank is not None)
    for heading in choices.headings_of("id") if choices.columns.get("id") else [it for _, it in known]:
        if all(heading in table for table in tables.values()):
            return join_tables({name: table[heading] for name, table in tables.items()})
    raise InputError(
        "The files share no identifier to join on. Give it one heading in each, such as ID, MRN or SEQN."
    )
