"""Which column of a user's table holds what."""

from collections.abc import Collection, Mapping

import numpy as np

from simsets_core import checks
from simsets_core.checks import ROW_SUM_TOLERANCE, Flags, Floats, InputError, Ints
from simsets_core.tables.reading import Source, read_table
from simsets_core.tables.table import Column, Table
from simsets_core.text import abridged, quoted

HEADINGS = {
    "state": ("state", "current state", "from state", "state from", "from", "s"),
    "action": ("action", "decision", "strategy", "treatment", "a"),
    "next_state": ("next state", "to state", "state to", "new state", "next", "to", "s next", "next s"),
    "probability": ("probability", "transition probability", "prob", "p"),
    "reward": ("reward", "rewards", "payoff", "r"),
    "cost": ("cost", "costs"),
    "qaly": ("qaly", "qalys", "effect", "utility"),
    "epoch": ("epoch", "decision epoch", "period", "stage", "step", "year", "time", "t", "cycle"),
    "draw": ("draw", "sample", "psa", "iteration", "simulation"),
    "count": ("count", "counts", "frequency", "n"),
    "episode": ("episode", "episode id", "trajectory", "patient", "patient id", "subject"),
    "done": ("done", "terminated"),
}
Headings = Mapping[str, tuple[str, ...]]


class MissingColumn(InputError):
    """No column holds `field`. Naming one mends it."""

    def __init__(self, field: str, table: Table, alternatives: str = "") -> None:
        super().__init__(
            f"The table has no column {quoted(field.replace('_', ' '))}{alternatives}. {table.listing()} "
            "Add it, or say which of them holds it."
        )
        self.field = field


class Fields:
    """Finds a table's columns by what they hold, and remembers which were asked for.

    named: the user's heading for a field, or "" for none. Other fields go by the usual `headings`.
    """

    def __init__(
        self, table: Table, named: Mapping[str, str] | None = None, headings: Headings = HEADINGS
    ) -> None:
        self.table, self.headings = table, headings
        self.named = {
            checks.one_of("A column's field", field, headings): table.column(heading) if heading else None
            for field, heading in (named or {}).items()
        }
        given = [column for column in self.named.values() if column]
        if twice := next((column for column in given if given.count(column) > 1), None):
            raise InputError(f"Column {quoted(twice.heading)} is given for two fields. Choose one.")
        self.used: dict[str, Column] = {}
        self.set_aside: list[Column] = []
        """Columns with another use, such as a matrix's next states."""

    def peek(self, field: str) -> Column | None:
        """The field's column, which does not yet count as used."""
        if field in self.named:
            return self.named[field]
        taken = [*self.named.values(), *self.set_aside]
        found = (self.table.find(heading) for heading in self.headings[field])
        return next((column for column in found if column and column not in taken), None)

    def find(self, field: str) -> Column | None:
        if column := self.peek(field):
            self.used[field] = column
        return column

    def column(self, field: str) -> Column:
        if (column := self.find(field)) is None:
            raise MissingColumn(field, self.table)
        return column

    def labels(self, field: str) -> Column:
        """The field's column, which must have no empty cell."""
        column = self.column(field)
        if "" in column.labels:
            raise column.error(column.labels.index(""), "has no value; fill it in")
        return column

    def epochs(self) -> Ints | None:
        """Each row's epoch counted from 0, if the table has the column."""
        if (column := self.find("epoch")) is None:
            return None
        epoch, last = column.numbers(), checks.MAX_HORIZON
        good = (epoch >= 1) & (epoch <= last) & (epoch % 1 == 0)
        require(column, good, f"is not an epoch; count them in whole numbers from 1 to {last:,}")
        return epoch.astype(int) - 1

    def amount_columns(self) -> dict[str, Column]:
        """By field, the column of the reward, or else those of cost and QALYs, where the table has them."""
        wants_costs = self.named.get("cost") or self.named.get("qaly")
        if wants_costs and self.named.get("reward"):
            raise InputError("Give a column for the reward, or for cost and QALYs, but not both.")
        fields = ["reward"] if self.peek("reward") and not wants_costs else ["cost", "qaly"]
        return {field: column for field in fields if (column := self.find(field))}

    def amounts(self, needed: Flags | None = None) -> dict[str, Floats]:
        """By field, what each row earns. Rows that are not `needed` may be empty, and then earn 0."""
        amounts, limit = {}, checks.MAX_REWARD
        for field, column in self.amount_columns().items():
            values = column.numbers(allow_missing=needed is not None)
            if needed is not None:
                require(column, ~(np.isnan(values) & needed), "has no value; fill it in")
            amounts[field] = np.nan_to_num(values)
            require(column, abs(amounts[field]) <= limit, f"is too large; keep within ±{limit:g}")
        return amounts

    @property
    def unused(self) -> list[Column]:
        taken = [*self.used.values(), *self.set_aside]
        return [column for column in self.table.columns if column not in taken]

    @property
    def notes(self) -> list[str]:
        """What the user should know about how the table was read."""
        unused = [quoted(column.heading) for column in self.unused]
        words = (
            f"{'Columns' if len(unused) > 1 else 'Column'} not used: {abridged(unused, 50, counted=True)}."
        )
        return [*self.table.notes, *([words] if unused else [])]


def table_of(
    source: Source,
    name: str | None,
    encoding: str | None,
    also_expected: Collection[str] = (),
    sheet: str | None = None,
) -> Table:
    expected = [*filter(None, also_expected), *(heading for names in HEADINGS.values() for heading in names)]
    return read_table(source, name, expected=expected, encoding=encoding, sheet=sheet)


def require(column: Column, good: Flags, fault: str) -> None:
    if not good.all():
        raise column.error(int(good.argmin()), fault)


def probabilities(column: Column, *, empty_is_zero: bool = False) -> Floats:
    values = np.nan_to_num(column.numbers(allow_missing=empty_is_zero, fractions=True))
    in_range = (values >= 0) & (values <= 1 + ROW_SUM_TOLERANCE)
    require(column, in_range, "is not a probability; use 0 to 1, or add a % sign")
    return values
