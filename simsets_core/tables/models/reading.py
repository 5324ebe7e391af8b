"""Opening a model's file. What it holds is known before a horizon or a discount is chosen."""

import math
import warnings
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

from simsets_core.checks import InputError
from simsets_core.mdp.cost_effect import CostEffectModel
from simsets_core.tables.models import archives
from simsets_core.tables.models.building import Builder
from simsets_core.tables.models.parsing import matrix
from simsets_core.tables.models.parsing.fields import Fields, MissingColumn, table_of
from simsets_core.tables.models.parsing.forms import listing_from
from simsets_core.tables.models.parsing.listing import Form, Listing
from simsets_core.tables.models.parsing.rewards import Rewards, rewards_from, terminal_from
from simsets_core.tables.models.views import Model
from simsets_core.tables.reading import READ_SUFFIXES, Source
from simsets_core.tables.table import Table
from simsets_core.text import abridged, quoted

MODEL_SUFFIXES = (*READ_SUFFIXES, "npz")
_COSTS = {"cost", "qaly"}


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A model's file, read and checked, with any tables of rewards. `open_model` makes one."""

    content: Listing | archives.Arrays
    fields: Fields | None = None
    rewards: Rewards | None = None
    terminal: Rewards | None = None

    @property
    def form(self) -> Form:
        return self.content.form if isinstance(self.content, Listing) else Form.PROBABILITIES

    @property
    def notes(self) -> list[str]:
        """What the user should know about how the files were read, such as the columns that were not used."""
        if not isinstance(self.content, Listing):
            unused = abridged(map(quoted, self.content.unused), 50, counted=True)
            return [f"Arrays not used: {unused}."] if unused else []
        notes = list(self.fields.notes) if self.fields else []
        for name, table in (("Rewards", self.rewards), ("Terminal rewards", self.terminal)):
            notes += [f"{name}: {note}" for note in (table.notes if table else ())]
        if unreached := self.content.unreached_beside_ends():
            notes.append(
                f"Nothing leads to {abridged(map(quoted, unreached), 6, counted=True)}. "
                "Check that no end state is the same state by another name."
            )
        notes += [*self._joined_labels(), *self._log_notes(self.content)]
        if self.amounts == {"cost"}:
            notes.append("There are costs and no QALYs, so the reward is minus the cost.")
        return notes

    def _joined_labels(self) -> Iterator[str]:
        """Counts and logs have no sums to show that "Aa" and "aa" are two labels."""
        if not self.fields or self.form not in (Form.COUNTS, Form.LOG):
            return
        for fields in (("state", "next_state"), ("action",)):
            spellings: dict[str, list[str]] = {}
            columns = (self.fields.used[field].labels for field in fields if field in self.fields.used)
            for label in dict.fromkeys(chain.from_iterable(columns)):
                spellings.setdefault(label.casefold(), []).append(quoted(label))
            if joined := [" = ".join(alike) for alike in spellings.values() if len(alike) > 1]:
                yield f"Read as one label: {abridged(joined, 6, counted=True)}. If they differ, rename one."

    def _log_notes(self, listing: Listing) -> Iterator[str]:
        if not (listing.logged and self.fields):
            return
        if "next_state" not in self.fields.used:
            order = self.fields.used.get("epoch")
            by = quoted(order.heading) if order else "the table"
            yield f"Each row leads to its episode's next row, in the order of {by}."
        if listing.cut_off.size:
            states = (quoted(str(listing.state_labels[state])) for state in listing.cut_off.tolist())
            yield (
                f"The log may only have been cut off in {abridged(states, 6, counted=True)}, so the sets allow for "
                "an end there and for none."
            )

    @property
    def last_step(self) -> str | None:
        """What was made of a log's actions that have no next state and no `done`, if it has any."""
        logged = self.content.logged if isinstance(self.content, Listing) else None
        return logged.last_step if logged and logged.open_steps else None

    @property
    def amounts(self) -> set[str]:
        """Which of reward, cost and qaly the tables hold."""
        if not isinstance(self.content, Listing):
            return {"reward"}
        return {
            field for table in (self.content, self.rewards, self.terminal) if table for field in table.amounts
        }

    @property
    def has_costs(self) -> bool:
        """Whether it has costs and QALYs in place of rewards."""
        return self.amounts == _COSTS

    @property
    def horizon(self) -> float | None:
        """The horizon that the files tell, if they do. A log's episodes end by themselves, so it has none."""
        if not isinstance(self.content, Listing):
            return archives.own_horizon(self.content)
        epochs = [table.epoch for table in (self.content, self.rewards) if table and table.epoch is not None]
        if epochs:
            return min(int(epoch.max()) + 1 for epoch in epochs)
        return math.inf if self.form is Form.LOG else None

    @property
    def discount(self) -> float:
        return 1.0 if isinstance(self.content, Listing) else archives.own_discount(self.content)

    def with_rewards(self, source: Source, *, name: str | None = None, encoding: str | None = None) -> Self:
        """The file, with a table of state, optionally action and epoch, and rewards that add to its own."""
        return replace(self, rewards=rewards_from(table_of(source, name, encoding), self._listing()))

    def with_terminal(self, source: Source, *, name: str | None = None, encoding: str | None = None) -> Self:
        """The file, with a table of what each state is worth after the last epoch."""
        return replace(self, terminal=terminal_from(table_of(source, name, encoding), self._listing()))

    def require_amounts(self) -> None:
        if self.fields and not self.amounts:
            raise MissingColumn("reward", self.fields.table, " (or 'cost' and 'qaly')")

    def _listing(self) -> Listing:
        if not isinstance(self.content, Listing):
            raise InputError(
                "An .npz model holds its own `rewards` and `terminal`, and takes no table of them."
            )
        return self.content

    def model(
        self,
        horizon: float | None = None,
        discount: float | None = None,
        *,
        cost_discount: float | None = None,
        qaly_discount: float | None = None,
    ) -> Model:
        """The model. The parameters and the result are those of `read_model`."""
        if (horizon := self.horizon if horizon is None else horizon) is None:
            raise InputError(
                "The file does not tell the horizon, so give the horizon: the number of decisions, or inf for none."
            )
        discount = self.discount if discount is None else discount
        if not self.has_costs and (cost_discount, qaly_discount) != (None, None):
            raise InputError("Discounts of their own for costs and QALYs need the columns 'cost' and 'qaly'.")
        if not isinstance(self.content, Listing):
            return archives.model_from(self.content, horizon, discount)
        self.require_amounts()
        if len(self.amounts) > 1 and not self.has_costs:
            raise InputError(
                "One table has rewards, and another costs or QALYs. Give them all a column 'reward', "
                "or all 'cost' and 'qaly'."
            )
        builder = Builder(self.content, horizon, self.rewards, self.terminal)
        if self.has_costs:
            return CostEffectModel(
                builder.model("cost", discount if cost_discount is None else cost_discount),
                builder.model("qaly", discount if qaly_discount is None else qaly_discount),
            )
        (field,) = self.amounts
        return builder.model(field, discount, -1 if field == "cost" else 1)


def model_table(source: Source, name: str | None, columns: Mapping[str, str], encoding: str | None) -> Table:
    """The file's table. Where no column names the action, each has a matrix or a sheet of its own."""
    table = table_of(source, name, encoding, columns.values())
    fields = Fields(table, columns)
    if table is source or fields.peek("action"):
        return table
    if not fields.peek("next_state") and (whole := matrix.unstacked(table)) is not table:
        return whole
    if len(table.sheets) < 2:
        return table
    return matrix.stacked_sheets(
        table, lambda sheet: table_of(source, name, encoding, columns.values(), sheet)
    )


def open_model(
    source: Source,
    *,
    name: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    meant: Collection[str] = (),
    last_step: str | None = None,
) -> ModelFile:
    """Read and check a model's file once, to see what it holds or to build it with several horizons.

    source, name, columns, encoding, meant, last_step: as in `read_model`.

    Returns a ModelFile, whose `model` builds the model.
    """
    if (arrays := archives.arrays_in(source, name)) is not None:
        if columns:
            raise InputError("An .npz file has no columns to name.")
        return ModelFile(arrays)
    fields = Fields(model_table(source, name, columns or {}, encoding), columns)
    return ModelFile(listing_from(fields, meant, last_step), fields)


def read_model(
    source: Source,
    horizon: float | None = None,
    discount: float | None = None,
    *,
    name: str | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    meant: Collection[str] = (),
    last_step: str | None = None,
    rewards: "Source | None" = None,
    terminal: "Source | None" = None,
    cost_discount: float | None = None,
    qaly_discount: float | None = None,
) -> Any:
    """A model from a table or an .npz file.

    source: a path, bytes with their `name`, or a DataFrame.
    horizon: the number of decisions, or math.inf. It may be left out where the file tells it.
    discount: a factor from 0 to 1. By default the .npz file's, or 1.
    columns: the heading that holds a field, as in {"state": "From"}; "" for none.
    encoding: of a text file that is not UTF-8.
    meant: labels that look like misspellings, and are not.
    last_step: in a log with no `done`, whether an action with no next state "ends" the episode or was "cut off".
    rewards: a table of state, optionally action and epoch, and rewards that add to the model's own.
    terminal: a table of state, and its reward after the last epoch.
    cost_discount, qaly_discount: in place of `discount`, for a table with costs and QALYs.

    Returns a FiniteMDP; an UncertainMDP for a table of draws, counts or logged steps; or, for one with
    costs and QALYs, a CostEffectModel of either. Columns that are not used are named in a warning.
    """
    file = open_model(source, name=name, columns=columns, encoding=encoding, meant=meant, last_step=last_step)
    if rewards is not None:
        file = file.with_rewards(rewards, encoding=encoding)
    if terminal is not None:
        file = file.with_terminal(terminal, encoding=encoding)
    for note in file.notes:
        warnings.warn(note, stacklevel=2)
    return file.model(horizon, discount, cost_discount=cost_discount, qaly_discount=qaly_discount)
